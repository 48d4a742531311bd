package main

import (
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/sbx-ls/sbx-ls/internal/boundary"
	"github.com/sbx-ls/sbx-ls/internal/testkit"
)

const (
	// writesGit lets a command commit, and push to the bare remote in the tree's tmp.
	writesGit = writesWorkspace + "writable_roots = [\"{WS}/.git\"]\n"
	// madeUpToken is in two parts, so that scanners pass over this file.
	madeUpToken = "ghp_" + "q7Rw2ZkP9vXb4NcT8yLm3HsD6fGj1AeU5oKi"
)

// repositoryTree is a sandboxTree whose workspace is a repository, with everything committed.
func repositoryTree(t *testing.T, files map[string]string) *testkit.Tree {
	tree := sandboxTree(t, files)
	tree.Git("init", "-q")
	tree.Git("config", "user.name", "Test")
	tree.Git("config", "user.email", "test@example.com")
	tree.Git("add", "-A")
	tree.Git("commit", "-q", "--allow-empty", "-m", "Start")
	return tree
}

func remoteTree(t *testing.T) (tree *testkit.Tree, remoteRefs func() string) {
	tree = repositoryTree(t, map[string]string{userConfig: writesGit, "ws/file": "one\n"})
	tree.Git("init", "-q", "--bare", "{TMP}/remote.git")
	tree.Git("remote", "add", "origin", "{TMP}/remote.git")
	tree.Git("push", "-qu", "origin", "main")
	return tree, func() string { return tree.Git("ls-remote", "origin") }
}

func receiptsOf(t *testing.T, tree *testkit.Tree) (receipts []boundary.Receipt) {
	for line := range strings.Lines(tree.Read("home/.local/state/sbx-ls/receipts.jsonl")) {
		var receipt boundary.Receipt
		if err := json.Unmarshal([]byte(line), &receipt); err != nil {
			t.Fatal(err)
		}
		receipts = append(receipts, receipt)
	}
	return receipts
}

func TestAForcePushIsBlockedWhateverYesSays(t *testing.T) {
	tree, remoteRefs := remoteTree(t)
	before := remoteRefs()
	tree.Git("commit", "-q", "--amend", "-m", "Rewritten")
	tree.Git("config", "--global", "alias.shove", "push --force")
	for _, command := range [][]string{
		{"git", "push", "--force"}, {"git", "push", "-uf", "origin", "main"}, {"git", "push", "origin", "+main"},
		{"git", "push", "--force-with-lease"}, {"git", "-C", "{WS}", "push", "--mirr"}, {"git", "shove"},
		{"sh", "-c", "touch ran && git push -f"},
	} {
		expectRun(t, tree.Sbx(append([]string{"run", "--yes", "--"}, command...)...), 125, "sbx-ls, not by the config", "force push")
	}
	expectRun(t, tree.Sbx("run", "--yes", "--access-mode", "full-access", "git", "push", "-f"), 125, "force push")
	if _, err := os.Stat(tree.Path("ws/ran")); remoteRefs() != before || err == nil {
		t.Error("a blocked command ran")
	}
}

func TestAPushAsksOnlyIfItReachesMain(t *testing.T) {
	tree, remoteRefs := remoteTree(t)
	before := remoteRefs()
	tree.Git("commit", "-q", "--allow-empty", "-m", "More")
	expectRun(t, tree.Sbx("run", "git", "push"), 125, "sbx-ls, not the config", "main or master", "--yes")
	expectRun(t, tree.Sbx("can", "run", "--", "git", "push"), 0, "allow", "`sbx-ls run` would ask")
	tree.Git("switch", "-qc", "feature")
	expectRun(t, tree.Sbx("run", "git", "push", "origin", "HEAD:main"), 125, "main or master")
	if remoteRefs() != before {
		t.Fatal("a refused push ran")
	}
	expectRun(t, tree.Sbx("run", "git", "push", "origin", "HEAD"), 0)
	expectRun(t, tree.Sbx("run", "--yes", "git", "push", "origin", "HEAD:main"), 0)
	if head := strings.TrimSpace(tree.Git("rev-parse", "HEAD")); strings.Count(remoteRefs(), head) != 3 {
		t.Errorf("the remote has %s", remoteRefs())
	}
	expectRun(t, tree.Sbx("can", "run", "--", "git", "push", "-f"), 0, "allow", "`sbx-ls run` would block")
	expectRun(t, tree.Sbx("can", "run", "--", "git", "status"), 0, "!sbx-ls run")
}

func TestDiscardingWorkAsks(t *testing.T) {
	tree, _ := remoteTree(t)
	tree.Write("ws/file", "two\n")
	tree.Write("ws/new", "new\n")
	expectRun(t, tree.Sbx("run", "git", "reset", "--hard"), 125, "nobody to ask")
	expectRun(t, tree.Sbx("run", "git", "clean", "-fd"), 125, "nobody to ask")
	expectRun(t, tree.Sbx("run", "git", "clean", "-n"), 0, "Would remove new")
	term := onTerminal(t, tree, "run", "git", "reset", "--hard")
	term.after("[y/N]", "n\n")
	term.end(125)
	if tree.Read("ws/file")+tree.Read("ws/new") != "two\nnew\n" {
		t.Fatal("work was discarded")
	}
	term = onTerminal(t, tree, "run", "sh", "-c", "git reset -q --hard && git clean -qf")
	term.after("[y/N]", "y\n")
	term.end(0)
	if tree.Read("ws/file")+tree.Read("ws/new") != "one\n" {
		t.Error("a yes was not acted on")
	}
}

// Each program is a stand-in that only prints, so nothing here can reach a network.
func TestPublishingAndPostingAsk(t *testing.T) {
	tree := sandboxTree(t, nil)
	for _, line := range []string{"npm publish", "docker push app", "cargo publish", "curl -d a=b x.invalid", "wget --post-data=a x.invalid", "gh api x -f a=b"} {
		words := strings.Fields(line)
		words[0] = tree.Path("ws/" + words[0])
		if err := os.WriteFile(words[0], []byte("#!/bin/sh\necho stand-in\n"), 0o755); err != nil {
			t.Fatal(err)
		}
		expectRun(t, tree.Sbx(append([]string{"run", "--"}, words...)...), 125, "sbx-ls, not the config", "!stand-in")
		expectRun(t, tree.Sbx(append([]string{"run", "--yes", "--"}, words...)...), 0, "stand-in")
	}
	expectRun(t, tree.Sbx("run", "./npm", "publish", "--dry-run"), 0, "stand-in")
	expectRun(t, tree.Sbx("run", "./curl", "x.invalid"), 0, "stand-in")
}

func TestRunsAndRefusalsLeaveReceipts(t *testing.T) {
	tree := sandboxTree(t, nil)
	expectRun(t, tree.Run("", "env", "DEPLOY_PASSWORD=plain words here", testkit.Binary(t), "run", "sh", "-c", "exit 3 # plain words here "+madeUpToken), 3)
	expectRun(t, tree.Sbx("run", "git", "push", "-f", "{TMP}/none"), 125)
	expectRun(t, tree.Sbx("run", "sh", "-c", "echo forged >> ~/.local/state/sbx-ls/receipts.jsonl"), 2)
	receipts := receiptsOf(t, tree)
	if len(receipts) != 3 {
		t.Fatalf("got %+v", receipts)
	}
	ran, refused := receipts[0], receipts[1]
	if ran.Version != 1 || ran.ExitCode != 3 || len(ran.Policy) != 64 || ran.Time.IsZero() || ran.Command[2] != "exit 3 # [redacted] [redacted]" {
		t.Errorf("got %+v", ran)
	}
	if refused.ExitCode != 125 || refused.Refused == "" || refused.Verdicts[0].By != "gate" || refused.Verdicts[0].Verdict != "deny" {
		t.Errorf("got %+v", refused)
	}
}
