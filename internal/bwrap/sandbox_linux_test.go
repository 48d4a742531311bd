package bwrap

import (
	"context"
	"os/exec"
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/testkit"
	"github.com/sbx-ls/sbx-ls/policy"
)

// command returns a shell script to run under a policy, with a plan made now.
func command(t testing.TB, tree *testkit.Tree, p *policy.Policy, script string) Command {
	t.Helper()
	plan, err := NewPlan(context.Background(), p, files.NewSnapshot())
	if err != nil {
		t.Fatal(err)
	}
	return Command{
		Program: testkit.Need(t, "bwrap"), Policy: p, Plan: plan, StateDir: tree.Path("state"),
		Argv: []string{"/bin/sh", "-c", script}, Env: tree.Environ(),
	}
}

// execute runs a command to its end and returns all that it printed.
func execute(t testing.TB, c Command) (output string, code int) {
	t.Helper()
	var printed strings.Builder
	c.Stdout, c.Stderr = &printed, &printed
	process, err := Start(c)
	if err == nil {
		code, err = process.Wait()
		process.Proxy.Close()
	}
	if err != nil {
		t.Fatalf("%v\n%s\n%.2000s", err, printed.String(), c.Plan)
	}
	return printed.String(), code
}

// padded makes a plan long enough for the helper to mount it, without changing its effect.
func padded(c Command) Command {
	plan := *c.Plan
	plan.Steps = nil
	for _, step := range c.Plan.Steps {
		plan.Steps = append(plan.Steps, step)
		for i := 0; step.Action == Proc && i <= maxBubblewrapSteps; i++ {
			plan.Steps = append(plan.Steps, Step{Action: Folder, Path: "/proc"})
		}
	}
	c.Plan = &plan
	return c
}

// viaHelper is padded, once the helper has shown that it can mount the plan. Start would hide its
// failure by turning to bubblewrap.
func viaHelper(t *testing.T, c Command) Command {
	t.Helper()
	if err := tryHelperMounts(c); err != nil {
		t.Errorf("%v\n%s", err, c.Plan)
	}
	return padded(c)
}

// withBothMounters runs a test once for bubblewrap's mounts and once for the helper's.
func withBothMounters(t *testing.T, test func(t *testing.T, adapt func(Command) Command)) {
	t.Run("bubblewrap", func(t *testing.T) { test(t, func(c Command) Command { return c }) })
	t.Run("helper", func(t *testing.T) {
		needHelperMounts(t)
		test(t, func(c Command) Command { return viaHelper(t, c) })
	})
}

// needHelperMounts skips a test where bubblewrap's children get no capabilities, as under AppArmor.
func needHelperMounts(t *testing.T) {
	trial := exec.Command(testkit.Need(t, "bwrap"), "--unshare-user", "--bind", "/", "/", "--cap-add", "CAP_SYS_ADMIN", "unshare", "--mount", "true")
	if said, err := trial.CombinedOutput(); err != nil {
		t.Skipf("only bubblewrap can mount here: %s", said)
	}
}

func tryHelperMounts(c Command) error {
	held, plan, err := acquire(c.Plan, c.StateDir)
	if err != nil {
		return err
	}
	defer held.release()
	c.Plan, c.Argv = plan, []string{noProgram}
	process, err := start(c, true)
	if err == nil {
		process.reap()
	}
	return err
}
