package run

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/sbx-ls/sbx-ls/internal/testkit"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

func jobIn(t *testing.T, tree *testkit.Tree, script string, readable ...string) Job {
	testkit.Need(t, "bwrap")
	testkit.Need(t, "strace")
	m := format.NewMachine(tree.Environ())
	p := &policy.Policy{OS: policy.Linux, Home: tree.Home, Workspace: tree.Workspace}
	for _, dir := range readable {
		p.Files = append(p.Files, policy.FileRule{Ops: policy.Read, Verdict: policy.Allow, Pattern: policy.Tree(m.Resolve(dir))})
	}
	return Job{Policy: Guard(m, p), Machine: m, Argv: []string{"/bin/sh", "-c", script}}
}

func TestCancellingKillsTheWholeTree(t *testing.T) {
	for _, traced := range []bool{false, true} {
		output, outputEnd, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		defer output.Close()
		ctx, cancel := context.WithCancel(context.Background())
		go func() { _, _ = output.Read(make([]byte, 3)); cancel() }()
		job := jobIn(t, testkit.NewTree(t, nil), `trap '' TERM; setsid sh -c 'echo up; sleep 600' & sleep 600`, "/")
		job.Stdout, job.Trace = outputEnd, traced
		if outcome, err := Launch(ctx, job); err != nil || outcome.ExitCode != 137 {
			t.Errorf("got %+v, %v", outcome, err)
		}
		_, _ = outputEnd.Close(), output.SetReadDeadline(time.Now().Add(time.Minute))
		if _, err := io.ReadAll(output); err != nil {
			t.Error("a process survives")
		}
	}
}

func TestDenialsWhereReadsAreRestricted(t *testing.T) {
	tree := testkit.NewTree(t, map[string]string{"home/notes": "", "home/.toolrc": "", "home/only-listed/": ""})
	for script, want := range map[string]string{
		"cat ~/.toolrc ~/absent ~/notes; test -e ~/only-listed; true": "/home/notes",
		"test -e ~/only-listed; true":                                 "",
		"test -e ~/only-listed":                                       "/home/only-listed",
	} {
		job := jobIn(t, tree, script, "/usr", "/bin", "/lib", "/lib64", "/etc", tree.Workspace)
		job.Trace = true
		outcome, err := Launch(context.Background(), job)
		var denied []string
		for _, denial := range outcome.Denials {
			denied = append(denied, strings.TrimPrefix(denial.Path, tree.Root))
		}
		if err != nil || strings.Join(denied, " ") != want {
			t.Errorf("%s: denied %v, %v", script, denied, err)
		}
	}
}
