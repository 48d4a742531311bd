package catalogue

import (
	"flag"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/internal/testkit"
	"github.com/sbx-ls/sbx-ls/schema"
)

var codex = flag.String("codex", "", "a Codex executable to hold the verdicts against")

// A verdict is what Codex does with a file.
type verdict string

const (
	clean   verdict = "clean"   // loads it, and we say nothing
	remark  verdict = "remark"  // loads it even in strict mode, and we report something
	ignores verdict = "ignores" // loads it, but not in strict mode
	refuses verdict = "refuses"
)

const stdioServer = "[mcp_servers.a]\ncommand = 'a'\n"

var verdicts = []struct {
	source  string
	verdict verdict
	mention string
}{
	{"approval_policy = 'on-request'\nsandbox_mode = 'read-only'", clean, ""},
	{"approval_policy.granular = { rules = true, sandbox_approval = true, mcp_elicitations = false }", clean, ""},
	{"default_permissions = 'a'\n[permissions.a.filesystem]\n':project_roots' = { '.' = 'write' }\n'~/x' = 'none'", clean, ""},
	{stdioServer + "env_vars = ['A', { name = 'B', source = 'local' }]\nstartup_timeout_sec = 1.5", clean, ""},
	{"[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = 'command'\ncommand = 'a'\ncommand_windows = 'b'", clean, ""},
	{"[features]\njs_repl = false\nnetwork_proxy = { enabled = true, domains = { 'example.com' = 'allow' } }", clean, ""},
	{"[agents]\nmax_threads = 2\nscout = { description = 'a' }", clean, ""},
	{"profiles.a.approval_policy = 'untrusted'\nskills = []", clean, ""},
	{"marketplaces.a.last_updated = 2026-01-01T00:00:00Z\nmodel_reasoning_effort = 'newer'", clean, ""},
	{"tui.keymap.global.copy = ['Ctrl-Alt-x', 'leader page-up', 'g g', 'f24']", clean, ""},

	{"features.codex_hooks = true", remark, "Use `hooks`"},
	{"default_permissions = 'a'\npermissions.a.netwrok.enabled = true", remark, "Did you mean `network`"},
	{"default_permissions = 'a'\npermissions.a.network.allowed_domains = ['a']", remark, "`domains`"},
	{"[shell_environment_policy.set]\nsandbox_mode = 'read-only'", remark, "top level"},
	{"[desktop]\napproval_policy = 'never'", remark, "top level"},

	{"ask_for_approval = 'never'", ignores, "`approval_policy`"},
	{"network_access = 'enabled'", ignores, "sandbox_workspace_write"},
	{"writable_roots = ['/a']", ignores, "`sandbox_workspace_write.writable_roots`"},
	{"[sandbox]\nmode = 'workspace-write'", ignores, "`sandbox_mode`"},
	{"[projects.'/a']\nmodel = 'a'", ignores, "top level"},
	{"[features]\nhide_agent_reasoning = true", ignores, "top level"},
	{stdioServer + "disabled = true", ignores, "`enabled = false`"},
	{stdioServer + "sandbox_mode = 'read-only'", ignores, "top level"},
	{"tools.view_image = true", ignores, "`features.view_image`"},

	{"approval_policy = 'untrusted'", refuses, "no longer"},
	{"approval_policy = 'auto-review'", refuses, "approvals_reviewer"},
	{"approval_policy = { reject = { rules = true } }", refuses, "`granular`"},
	{"approval_policy.granular = { rules = true, sandbox_approval = true }", refuses, "`mcp_elicitations`"},
	{"profile = 'a'", refuses, "--profile"},
	{"sandbox_mode = 'workspace_write'", refuses, `Write "workspace-write"`},
	{"[features]\nnotify = ['a']", refuses, "top level"},
	{"[features]\npersonality = 'friendly'", refuses, "top level"},
	{"[features.network_proxy]\nallowed_domains = []", refuses, "`domains`"},
	{"[agents]\nmodel = 'a'", refuses, "top level"},
	{stdioServer + "env.PORT = 80", refuses, "in quotes"},
	{stdioServer + "[mcp_servers.a.env]\nstartup_timeout_sec = 20", refuses, "`mcp_servers.a.startup_timeout_sec`"},
	{"model_providers.a = { name = 'a', wire_api = 'chat' }", refuses, "responses"},
	{"mcp_oauth_callback_port = 65536", refuses, "from 0 to 65535"},
	{"tui.keymap.global.copy = 'ctrl+y'", refuses, "ctrl-x"},
}

func TestVerdicts(t *testing.T) {
	for _, c := range verdicts {
		problems := schema.Validate(Config(), syntax.Parse(syntax.TOML, c.source).Root)
		switch {
		case c.verdict == clean && len(problems) == 0:
		case c.verdict == clean, len(problems) != 1,
			problems[0].Refused != (c.verdict == refuses), !strings.Contains(problems[0].Message, c.mention):
			t.Errorf("%q: want %s with %q, got %+v", c.source, c.verdict, c.mention, problems)
		}
		if *codex == "" {
			continue
		}
		if loads(t, c.source) != (c.verdict != refuses) || loads(t, c.source, "--strict-config") != (c.verdict == clean || c.verdict == remark) {
			t.Errorf("%q: this Codex does not agree with %q", c.source, c.verdict)
		}
	}
}

func loads(t *testing.T, source string, flags ...string) bool {
	tree := testkit.NewTree(t, map[string]string{"home/.codex/config.toml": source})
	command := exec.Command(*codex, append([]string{"app-server", "--print-startup-config"}, flags...)...)
	command.Dir, command.Env = tree.Workspace, tree.Environ()
	return command.Run() == nil
}

func TestCatalogueIsSound(t *testing.T) {
	if err := schema.Check(Config()); err != nil {
		t.Error(err)
	}
}

// The names of features and of key bindings' actions may speak for themselves.
func TestSettingsAreDescribed(t *testing.T) {
	var walk func(table *schema.Node, path string)
	walk = func(table *schema.Node, path string) {
		if table == nil {
			return
		}
		for key := range table.Keys() {
			if key.Doc == "" && key.Offered() {
				t.Errorf("%s%s has no description", path, key.Name)
			}
			if key.Name != "features" {
				walk(key, path+key.Name+".")
			}
		}
		walk(table.Elem, path)
		walk(table.Rest, path+"*.")
	}
	walk(Config(), "")
}

func largeFile() *syntax.Node {
	var source strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&source, "[projects.'/src/p%d']\ntrust_level = 'trusted'\n", i)
	}
	for i := range 200 {
		fmt.Fprintf(&source, "[mcp_servers.s%d]\ncommand = 'a'\nargs = ['b', 'c']\nstartup_timeout_sec = 20\n[mcp_servers.s%[1]d.env]\nA_B = 'c'\n", i)
	}
	return syntax.Parse(syntax.TOML, source.String()).Root
}

func TestACleanFileCostsNoAllocation(t *testing.T) {
	root := largeFile()
	if count := testing.AllocsPerRun(3, func() { schema.Validate(Config(), root) }); count != 0 {
		t.Errorf("%v allocations", count)
	}
}

func BenchmarkParse(b *testing.B) {
	for b.Loop() {
		schema.Lazy(configText)()
	}
}

func BenchmarkValidate(b *testing.B) {
	root := largeFile()
	for b.Loop() {
		schema.Validate(Config(), root)
	}
}
