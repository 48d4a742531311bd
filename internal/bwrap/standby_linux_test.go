package bwrap

import (
	"os"
	"testing"

	"github.com/sbx-ls/sbx-ls/internal/testkit"
)

func TestStandbyRunsOnlyTheCommandThatIsStarted(t *testing.T) {
	for name, c := range map[string]struct {
		started string
		runs    []string
	}{
		"a right guess": {"echo >guessed", []string{"guessed"}},
		"a wrong guess": {"echo >other", []string{"other"}},
		"no start":      {},
	} {
		t.Run(name, func(t *testing.T) {
			tree := testkit.NewTree(t, nil)
			p := workspacePolicy(tree)
			standby := NewStandby(command(t, tree, p, "echo >guessed"))
			idle := standby.process.cmd
			if c.started != "" {
				started := command(t, tree, p, c.started)
				started.Standby = standby
				process, err := Start(started)
				if err != nil {
					t.Fatal(err)
				}
				if code, err := process.Wait(); code != 0 || err != nil || (process.cmd == idle) != (c.runs[0] == "guessed") {
					t.Errorf("exit code %d, error %v, standby used: %t", code, err, process.cmd == idle)
				}
			}
			standby.Close()
			if idle.ProcessState == nil {
				t.Error("the idle bubblewrap is still there")
			}
			if made, _ := os.ReadDir(tree.Workspace); len(made) != len(c.runs) || c.runs != nil && made[0].Name() != c.runs[0] {
				t.Errorf("made %v, want %v", made, c.runs)
			}
		})
	}
}

// Our death closes both of its pipes, and the signal that goes with it may come later.
func TestIdleBubblewrapRunsNothingIfItsPipesClose(t *testing.T) {
	tree := testkit.NewTree(t, nil)
	p := NewStandby(command(t, tree, workspacePolicy(tree), "echo >"+tree.Path("ws/ran"))).process
	closeAll(p.trigger, p.gate)
	if _, forked := p.readStatus("child-pid"); forked {
		t.Error("it began on a sandbox")
	}
	p.collect()
	if _, err := os.Stat(tree.Path("ws/ran")); err == nil {
		t.Error("it ran")
	}
}
