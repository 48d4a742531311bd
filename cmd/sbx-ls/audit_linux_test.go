package main

import (
	"os"
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/internal/audit"
	"github.com/sbx-ls/sbx-ls/internal/testkit"
)

func expectAudit(t *testing.T, result testkit.Result, want map[string]audit.Status) {
	t.Helper()
	report := decode[struct {
		Audits []*audit.Report `json:"audits"`
	}](t, result).Audits[0]
	for _, item := range report.Items {
		if status, listed := want[item.ID]; listed && item.Status != status || len(item.Evidence) == 0 || (item.Remedy == "") != (item.Status == audit.Pass) {
			t.Errorf("got %+v", item)
		}
		delete(want, item.ID)
	}
	if len(want) > 0 || report.Failed() != (result.Code == 1) {
		t.Errorf("exit code %d, and no item for %v", result.Code, want)
	}
}

func TestAuditFindsEachHoleAndShowsNoValue(t *testing.T) {
	tree := repositoryTree(t, map[string]string{
		userConfig: "sandbox_mode = \"danger-full-access\"\napproval_policy = \"never\"\n", "home/.ssh/id_rsa": "x",
		"home/.bashrc": "export GH_TOKEN=" + madeUpToken, "ws/.env": "x", "ws/src/client.js": "\nconst token = '" + madeUpToken + "'\n",
	})
	tree.Git("remote", "add", "origin", "https://me:odd-password@git.invalid/a.git")
	tree.Git("remote", "add", "second", "https://0123456789abcdef0123456789abcdef@git.invalid/b.git?key=in-the-query")
	run := func(args ...string) testkit.Result {
		return tree.Run("", "env", append([]string{"DEPLOY_TOKEN=" + madeUpToken, testkit.Binary(t), "audit"}, args...)...)
	}
	want := map[string]audit.Status{
		"workspace": audit.Pass, "environment": audit.Fail, "dotfiles": audit.Fail, "tree": audit.Fail,
		"remotes": audit.Fail, "branch-protection": audit.CannotTell, "publishing": audit.Fail,
	}
	if os.Getuid() == 0 {
		want["user"] = audit.Fail
	}
	if !audit.ThisHost().Offline {
		want["network"] = audit.Fail
	}
	expectAudit(t, run("--format", "json"), want)
	for _, format := range []string{"text", "json"} {
		expectRun(t, run("--format", format), 1, "$DEPLOY_TOKEN", "~/.ssh/id_rsa", "~/.bashrc:1", "./.env", "./src/client.js:2", "git.invalid/a.git",
			"!"+madeUpToken[4:], "!odd-password", "!0123456789abcdef", "!in-the-query")
	}
	expectAudit(t, run("--format", "json", "-C", "{HOME}"), map[string]audit.Status{"workspace": audit.Fail})
}

func TestHardeningSettlesAnAudit(t *testing.T) {
	tree := repositoryTree(t, map[string]string{"home/.ssh/id_rsa": "x", "home/.netrc": "x", "ws/.env": "x"})
	tree.Git("remote", "add", "origin", "git@git.invalid:a/b.git")
	expectRun(t, tree.Sbx("harden"), 0)
	want := map[string]audit.Status{}
	for id := range strings.FieldsSeq("workspace environment dotfiles tree remotes network publishing") {
		want[id] = audit.Pass
	}
	expectAudit(t, tree.Run("", "env", "DEPLOY_TOKEN="+madeUpToken, testkit.Binary(t), "audit", "--format", "json"), want)
}

func TestAuditVouchesForNoBrokenConfig(t *testing.T) {
	tree := testkit.NewTree(t, map[string]string{userConfig: "sandbox_mode = \"none\"\n"})
	expectAudit(t, tree.Sbx("audit", "--format", "json"), map[string]audit.Status{"dotfiles": audit.CannotTell, "publishing": audit.CannotTell})
}
