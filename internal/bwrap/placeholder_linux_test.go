package bwrap

import (
	"context"
	"os"
	"sync"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/testkit"
	"github.com/sbx-ls/sbx-ls/policy"
)

func leaseFor(t *testing.T, tree *testkit.Tree, stateDir string, protected ...string) *lease {
	t.Helper()
	p := workspacePolicy(tree)
	for _, name := range protected {
		p.Files = append(p.Files, deny(policy.Write, tree.Path(name)))
	}
	plan, err := NewPlan(context.Background(), p, files.NewSnapshot())
	if err != nil {
		t.Fatal(err)
	}
	held, _, err := acquire(plan, tree.Path(stateDir))
	if err != nil {
		t.Fatal(err)
	}
	return held
}

func expectOnDisk(t *testing.T, tree *testkit.Tree, want bool, names ...string) {
	t.Helper()
	for _, name := range names {
		if _, err := os.Lstat(tree.Path(name)); (err == nil) != want {
			t.Errorf("%s: on disk should be %v", name, want)
		}
	}
}

func TestLastRunRemovesPlaceholders(t *testing.T) {
	tree := testkit.NewTree(t, nil)
	first := leaseFor(t, tree, "state", "ws/.git", "ws/x/y")
	second := leaseFor(t, tree, "other-state", "ws/.git", "ws/x/z")
	snapshot := files.NewSnapshot()
	if _, err := snapshot.Read(tree.Path("ws/x/y")); !os.IsNotExist(err) || snapshot.Exists(tree.Path("ws/.git")) || snapshot.Exists(tree.Path("ws/x")) {
		t.Errorf("a policy loaded meanwhile would see the placeholders: %v", err)
	}
	first.release()
	Sweep(tree.Path("other-state"))
	expectOnDisk(t, tree, true, "ws/.git", "ws/x/z")
	expectOnDisk(t, tree, false, "ws/x/y")
	second.release()
	expectOnDisk(t, tree, false, "ws/.git", "ws/x")
}

func TestNextStartRemovesPlaceholdersOfAKilledRun(t *testing.T) {
	tree := testkit.NewTree(t, nil)
	killed := leaseFor(t, tree, "state", "ws/x/y")
	for _, lock := range killed.locks {
		unix.Close(lock)
	}
	killed.record.Close()
	tree.Write("state/placeholders/later-version", "sbx-ls placeholders 2")
	Sweep(tree.Path("state"))
	expectOnDisk(t, tree, false, "ws/x", killed.record.Name())
	expectOnDisk(t, tree, true, "state/placeholders/later-version")
}

func TestNothingOfTheUsersIsRemoved(t *testing.T) {
	tree := testkit.NewTree(t, map[string]string{"ws/empty/": ""})
	held := leaseFor(t, tree, "state", "ws/empty", "ws/filled", "ws/x/y", "ws/replaced")
	tree.Write("ws/filled/config", "")
	tree.Write("ws/x/sibling", "")
	if err := os.Remove(tree.Path("ws/replaced")); err != nil {
		t.Fatal(err)
	}
	tree.Write("ws/replaced/", "")
	held.release()
	expectOnDisk(t, tree, true, "ws/empty", "ws/filled/config", "ws/x/sibling", "ws/replaced")
	expectOnDisk(t, tree, false, "ws/x/y")
	if isMarked(tree.Path("ws/filled")) || isMarked(tree.Path("ws/x")) {
		t.Error("a folder that is in use is still marked")
	}
}

func TestConcurrentRunsKeepEachOthersProtection(t *testing.T) {
	tree := testkit.NewTree(t, nil)
	p := workspacePolicy(tree, deny(policy.Write, tree.Path("ws/.git")), deny(policy.Write, tree.Path("ws/x/y")))
	// The background loop outlives the command, and so tests the moment of removal too.
	const script = `exec 2>&-; try() { mkdir -p .git x/y; echo >.git/hook; echo >x/y/hook; }; try; while :; do try; done & try`
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() {
			for range 12 {
				execute(t, command(t, tree, p, script))
			}
		})
	}
	runs.Wait()
	if left := files.Scan(tree.Workspace); len(left) > 0 {
		t.Errorf("left %v", listing(t, tree.Workspace))
	}
}
