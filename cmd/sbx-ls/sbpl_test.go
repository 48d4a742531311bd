package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/testkit"
	"github.com/sbx-ls/sbx-ls/policy"
)

func TestSBPLPrintsAProfileThatEvaluates(t *testing.T) {
	tree := testkit.NewTree(t, map[string]string{"home/.codex/config.toml": "\nsandbox_mode = \"workspace-write\"\n"})
	ws := policy.MacOS.Resolve(files.NewSnapshot(), tree.Workspace)
	printed := decode[struct {
		Profile string            `json:"profile"`
		Params  map[string]string `json:"params"`
		Argv    []string          `json:"argv"`
	}](t, tree.Sbx("sbpl", "--format", "json", "--", "make", "test"))
	argv := printed.Argv
	if printed.Params["WRITABLE_ROOT_0"] != ws || !slices.Equal(argv[:3], []string{"/usr/bin/sandbox-exec", "-p", printed.Profile}) ||
		!slices.Equal(argv[len(argv)-3:], []string{"--", "make", "test"}) {
		t.Fatalf("got %+v", printed)
	}
	preview := tree.Sbx("sbpl").Stdout
	if !strings.Contains(preview, "(~/.codex/config.toml:2)\n") || !strings.Contains(preview, "-DWRITABLE_ROOT_0="+ws+"\n") {
		t.Errorf("the preview lacks its sources or parameters:\n%s", preview)
	}
	tree.Write("ws/preview.sb", preview)
	if result := tree.Sbx("check", "preview.sb"); result.Code != 0 {
		t.Errorf("the preview has findings: %+v", result)
	}
	for name, want := range map[string]int{"/new": 0, "/.git/config": 1} {
		if got := tree.Sbx(slices.Concat([]string{"sbpl", "eval", "preview.sb", "file-write-create", ws + name}, argv[3:len(argv)-3])...); got.Code != want {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestSBPLRefusesARootThatCodexWould(t *testing.T) {
	tree := testkit.NewTree(t, map[string]string{
		"home/.codex/config.toml": "sandbox_mode = \"workspace-write\"\nsandbox_workspace_write.writable_roots = [\"~/link\"]\n",
		"home/link":               "-> ../real", "real/": "",
	})
	if got := tree.Sbx("sbpl"); got.Code != exitFailure || got.Stdout != "" || !strings.Contains(got.Stderr, "config.toml:2") {
		t.Errorf("got %+v", got)
	}
}

func TestSBPLEvalExitsWithTheVerdict(t *testing.T) {
	tree := testkit.NewTree(t, map[string]string{
		"ws/p.sb":    "(version 1)\n(deny default)\n(import \"part.sb\")\n",
		"ws/part.sb": `(allow file-read* (require-all (subpath (param "R")) (vnode-type DIRECTORY)))`,
	})
	for args, want := range map[string]struct {
		code   int
		output string
	}{
		"-DR=/a=b --vnode-type DIRECTORY p.sb file-read-data /a=b":           {0, "part.sb:1)"},
		"-DR=/a --vnode-type DIRECTORY --ignore-case p.sb file-read-data /A": {0, "allow: "},
		"-DR=/a p.sb file-read-data /b":                                      {1, "p.sb:2)"},
		"-DR=/a p.sb file-read-data /tmp/b":                                  {1, "/private/tmp/b"},
		"-DR=/a p.sb file-read-data /a":                                      {3, "unknown: it depends on the vnode type"},
		"--format json p.sb file-read-data /a":                               {3, `"verdict": "error"`},
		"-DR p.sb file-read-data /a":                                         {2, "-DKEY=VALUE"},
		"p.sb read /a":                                                       {2, "not a Seatbelt operation"},
		"absent.sb file-read-data /a":                                        {2, "cannot read"},
	} {
		if got := tree.Sbx(strings.Fields("sbpl eval " + args)...); got.Code != want.code || !strings.Contains(got.Stdout+got.Stderr, want.output) {
			t.Errorf("%s: got %+v", args, got)
		}
	}
}

func TestProfilesAreCheckedAndFixedButNeverRun(t *testing.T) {
	const head = "(version 1)\r\n(deny default)\r\n(allow file-read* (subpath \"/var/a\"))\r\n"
	tree := testkit.NewTree(t, map[string]string{
		"ws/p.sbpl":   head + "(deny file-reed* (subpath \"/tmp/a\"))\r\n",
		"ws/basic.sb": "TextWindow.WriteLine(\"Hello\")\n",
	})
	if got := tree.Sbx("check", "--fix"); strings.Contains(got.Stdout, "basic.sb") || !strings.Contains(got.Stdout, "sbpl-dead-path") {
		t.Errorf("got %+v", got)
	}
	if got := tree.Read("ws/p.sbpl"); got != head+"(deny file-read* (subpath \"/private/tmp/a\"))\r\n" {
		t.Errorf("--fix must repair the denial, and leave the grant: %q", got)
	}
	if got := tree.Sbx("can", "--config", "p.sbpl", "read", "/a"); got.Code != exitUncertain || !strings.Contains(got.Stdout, "sbpl eval") {
		t.Errorf("got %+v", got)
	}
	if got := tree.Sbx("run", "--yes", "--config", "p.sbpl", "--", "true"); got.Code != 125 {
		t.Errorf("got %+v", got)
	}
}
