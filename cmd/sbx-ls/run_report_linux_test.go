package main

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/internal/analysis"
	"github.com/sbx-ls/sbx-ls/internal/testkit"
)

func tracedTree(t *testing.T, others map[string]string) *testkit.Tree {
	testkit.Need(t, "strace")
	return sandboxTree(t, others)
}

// offered is the part of the JSON report that scripts act on.
type offered struct {
	ExitCode int
	Denials  []struct {
		Op, Target string
		Origin     *analysis.Location
	}
	Offers []struct {
		Title              string
		Folders, Overrides []string
	}
	Advice []string
}

func traceJSON(t *testing.T, tree *testkit.Tree, command ...string) (report offered) {
	t.Helper()
	result := tree.Sbx(append([]string{"run", "--trace", "--format", "json", "--"}, command...)...)
	if err := json.Unmarshal([]byte(result.Stdout), &report); err != nil || report.ExitCode != result.Code {
		t.Fatalf("%v: %+v", err, result)
	}
	return report
}

// withOverrides is `run` with an offer's flags for one run.
func withOverrides(overrides []string, command ...string) []string {
	args := []string{"run"}
	for _, override := range overrides {
		args = append(args, "-c", override)
	}
	return append(args, command...)
}

func TestStoryOfADatabaseInAVault(t *testing.T) {
	testkit.Need(t, "sqlite3")
	tree := tracedTree(t, map[string]string{"home/vault/": "", userConfig: "# mine\n" + writesWorkspace})
	expectRun(t, tree.Run("", "sqlite3", "{HOME}/vault/notes.db", "pragma journal_mode=wal; create table t(x)"), 0)
	insert := []string{"sqlite3", "{HOME}/vault/notes.db", "insert into t values (1)"}

	result := tree.Sbx(append([]string{"run", "--trace"}, insert...)...)
	expectRun(t, result, 14, "write   ~/vault/notes.db", "notes.db-wal", "notes.db-shm", "folder ~/vault", "config.toml:2")
	report := traceJSON(t, tree, insert...)
	if len(report.Offers) != 1 {
		t.Fatalf("got %+v", report)
	}
	expectRun(t, tree.Sbx(withOverrides(report.Offers[0].Overrides, insert...)...), 0)

	expectRun(t, tree.Sbx(append([]string{"run", "--apply"}, insert...)...), 14, "no grant was saved")
	expectRun(t, tree.Sbx(append([]string{"run", "--apply", "--yes"}, insert...)...), 14, "saved in ~/.codex/config.toml")
	expectRun(t, tree.Sbx(append([]string{"run", "--trace"}, insert...)...), 0, "!blocked")
	expectRun(t, tree.Sbx("can", "write", "~/other"), 1)
	if config := tree.Read(userConfig); !strings.HasPrefix(config, "# mine\n"+writesWorkspace) {
		t.Errorf("the config lost its layout:\n%s", config)
	}
}

func TestStoryOfABuildCache(t *testing.T) {
	testkit.Need(t, "go")
	tree := tracedTree(t, map[string]string{"ws/go.mod": "module m\ngo 1.21\n", "ws/m.go": "package main\nfunc main() {}"})
	report := traceJSON(t, tree, "go", "build")
	if report.ExitCode == 0 || len(report.Offers) != 2 || !slices.Equal(report.Offers[1].Folders, []string{tree.Path("home/.cache/go-build")}) {
		t.Fatalf("want a private cache, then the shared one: %+v", report)
	}
	expectRun(t, tree.Sbx("run", "--apply", "--yes", "go", "build"), 1, "private Go build cache")
	expectRun(t, tree.Sbx("run", "go", "build"), 0)
	expectRun(t, tree.Sbx("can", "write", "~/.cache/go-build/x"), 1)
}

func TestStoryOfACommitInAWorktree(t *testing.T) {
	tree := tracedTree(t, map[string]string{"home/.gitconfig": "[user]\nname = Test\nemail = test@example.com\n"})
	tree.Git("init", "-q", "{ROOT}/main")
	tree.Git("-C", "{ROOT}/main", "commit", "--allow-empty", "-qm", "first")
	tree.Git("-C", "{ROOT}/main", "worktree", "add", "-qb", "topic", "{WS}")
	tree.Write("ws/file", "")
	const commit = "git add file && git commit -qm second"
	expectRun(t, tree.Sbx("run", "--apply", "--yes", "sh", "-c", commit), 128, "index.lock", "saved in")
	expectRun(t, tree.Sbx("run", "sh", "-c", commit), 0)
	if log := tree.Git("log", "--format=%s"); log != "second\nfirst\n" {
		t.Errorf("got %q", log)
	}
	expectRun(t, tree.Sbx("can", "write", "{ROOT}/main/.git/hooks/pre-commit"), 1)
	expectRun(t, tree.Sbx("can", "write", "{ROOT}/main/.git/config"), 1)
}

func TestNoOfferOpensWhatMatters(t *testing.T) {
	tree := tracedTree(t, map[string]string{
		"home/.ssh/": "", "home/.config/gh/hosts.yml": "", "home/.bashrc": "", "home/data/secrets/": "", "other/": "",
	})
	tree.Git("init", "-q")
	tree.Git("init", "-q", "--bare", "{ROOT}/other")
	for _, target := range []string{
		"{HOME}/file", "{HOME}/.bashrc", "{HOME}/.ssh/authorized_keys", "{HOME}/.config/new", "{HOME}/.codex/config.toml", "{HOME}/data/secrets/new",
		"{ROOT}/file", ".git/hooks/pre-commit", ".git/config", ".git/index.lock", "{ROOT}/other/hooks/update", "{ROOT}/other/new",
	} {
		if report := traceJSON(t, tree, "touch", target); len(report.Denials) != 1 || len(report.Offers) != 0 || len(report.Advice) != 1 {
			t.Errorf("%s: %+v", target, report)
		}
	}
}

func TestReportFindsPathsThatNoMessageNames(t *testing.T) {
	tree := tracedTree(t, map[string]string{"home/a b/": "", "home/logs/": "", "ws/link": "-> {HOME}/logs"})
	const script = `exec 2>&-; echo once >>count; cat /no/such/file; mkdir ~/logs; test -w ~
		echo >link/today; cd ~/"a b" && mkdir -p new/deeper; exit 4`
	report := traceJSON(t, tree, "sh", "-c", script)
	var denied []string
	for _, denial := range report.Denials {
		denied = append(denied, denial.Op+" "+denial.Target)
	}
	if want := []string{tree.Expand("write {HOME}/logs/today"), tree.Expand("write {HOME}/a b/new")}; !slices.Equal(denied, want) || tree.Read("ws/count") != "once\n" {
		t.Fatalf("got %q", denied)
	}
	if len(report.Offers) != 1 || report.Denials[0].Origin.Line != 1 {
		t.Fatalf("got %+v", report)
	}
	expectRun(t, tree.Sbx("run", "--apply", "--yes", "sh", "-c", script), 4)
	expectRun(t, tree.Sbx("run", "--trace", "sh", "-c", strings.Replace(script, "test -w ~", "", 1)), 4, "blocked no file")
	expectRun(t, tree.Sbx("can", "write", "~/a b/beside"), 1)
}

func TestReportOfAHiddenFileAndOfTheNetwork(t *testing.T) {
	testkit.Need(t, "bash")
	tree := tracedTree(t, map[string]string{"ws/notes.txt": "", userConfig: `default_permissions = "p"
[permissions.p]
extends = ":read-only"
filesystem.":workspace_roots"."*.txt" = "deny"`})
	expectRun(t, tree.Sbx("run", "--trace", "cat", "notes.txt"), 1, "read    "+tree.Path("ws/notes.txt"), "config.toml:4", "denies it by name")
	// The loopback interface is the sandbox's own.
	expectRun(t, tree.Sbx("run", "--trace", "bash", "-c", ": </dev/tcp/127.0.0.1/9"), 1, "connect 127.0.0.1:9", "the network is off", "To allow it")
}

func TestReportNamesAHostThoughNoneIsListed(t *testing.T) {
	testkit.Need(t, "curl")
	tree := tracedTree(t, map[string]string{"home/.srt-settings.json": `{
		"network": {"allowedDomains": [], "deniedDomains": []}, "filesystem": {"denyRead": [], "allowWrite": [], "denyWrite": []}}`})
	// The proxy refuses the name without looking it up, and the sandbox has no other way out.
	result := tree.Sbx("run", "--agent", "srt", "--apply", "--yes", "curl", "-fsS", "http://files.example.test/")
	expectRun(t, result, 22, "connect files.example.test:80", "saved in ~/.srt-settings.json")
	expectRun(t, tree.Sbx("can", "--agent", "srt", "connect", "files.example.test:80"), 0)
}

func TestReportWithoutATracer(t *testing.T) {
	tree := sandboxTree(t, map[string]string{"home/out/": ""})
	tree.Write("bin/bwrap", "-> "+testkit.Need(t, "bwrap"))
	result := tree.Run("", "env", "PATH={ROOT}/bin", testkit.Binary(t), "run", "--trace", testkit.Need(t, "touch"), "{HOME}/out/file")
	expectRun(t, result, 1, "strace is not installed", "write   ~/out/file", "To allow it")
}

func TestDoctor(t *testing.T) {
	tree := tracedTree(t, map[string]string{"bin/codex": "#!/bin/sh\necho codex-cli 9.0.0", "broken/bwrap": "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2"})
	doctor := func(dir string, flags ...string) testkit.Result {
		expectRun(t, tree.Run("", "chmod", "-R", "+x", dir), 0)
		return tree.Run("", "env", append([]string{"PATH=" + dir + ":" + os.Getenv("PATH"), testkit.Binary(t), "doctor"}, flags...)...)
	}
	expectRun(t, doctor("{ROOT}/bin"), 0, "pass  connect past the proxy: blocked", "pass  observe a denial", "warn  installed Codex: 9.0.0 is newer", "!fail")
	expectRun(t, doctor("{ROOT}/broken", "--format", "json"), 1, `"ok": false`, "apparmor_parser")
	if left, _ := os.ReadDir(tree.TempDir); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestReportOfAFolderWithNoTrustEntry(t *testing.T) {
	tree := tracedTree(t, map[string]string{userConfig: "sandbox_workspace_write.exclude_slash_tmp = true"})
	expectRun(t, tree.Sbx("run", "--trace", "touch", "x"), 1, "no trust entry", "-c sandbox_mode=workspace-write", "!To allow it")
	expectRun(t, tree.Sbx("run", "-c", "sandbox_mode=workspace-write", "touch", "x"), 0)
}

func TestReportLeavesOutTheSearchForATemporaryFolder(t *testing.T) {
	tree := tracedTree(t, nil)
	expectRun(t, tree.Sbx("run", "--trace", "env", "-u", "TMPDIR", testkit.Need(t, "python3"), "-c", "import tempfile; tempfile.TemporaryFile()"), 0, "!blocked")
}

func TestOneRoundOfOffersSufficesWhereReadsAreLimited(t *testing.T) {
	testkit.Need(t, "sqlite3")
	tree := tracedTree(t, map[string]string{
		"home/vault/": "", "ws/sandbox.json": `{"permissions": {"read": true, "write": true}, "sandbox": {"allowedPaths": ["."]}}`,
	})
	expectRun(t, tree.Run("", "sqlite3", "{HOME}/vault/notes.db", "pragma journal_mode=wal; create table t(x)"), 0)
	tree.Git("init", "-q")
	tree.Git("add", "-A")
	tree.Git("commit", "-qm", "Start")
	tree.Git("worktree", "add", "-q", "../linked")
	tree.Workspace = tree.Path("linked")
	for _, command := range [][]string{{"sqlite3", "{HOME}/vault/notes.db", "insert into t values (1)"}, {"git", "log"}} {
		if result := tree.Sbx(append([]string{"run", "--agent", "portable", "--yes", "--apply"}, command...)...); result.Code == 0 {
			t.Fatalf("%s was not blocked", command[0])
		}
		expectRun(t, tree.Sbx(append([]string{"run", "--agent", "portable", "--yes"}, command...)...), 0)
	}
}
