package assist

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/internal/testkit"
	"github.com/sbx-ls/sbx-ls/policy/codex/catalogue"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// typedFile opens a Codex config in which | marks the cursor. Text that starts with a brace is
// read as JSON, so that both languages meet one catalogue.
func typedFile(tree *testkit.Tree, marked string) (file File, offset int) {
	before, after, _ := strings.Cut(tree.Expand(marked), "|")
	dialect := &format.Dialect{Language: syntax.TOML, Catalogue: catalogue.Config}
	if strings.HasPrefix(marked, "{") {
		dialect.Language = syntax.JSON
	}
	layer := dialect.Read(&files.File{Path: tree.Home + "/.codex/config.toml", Text: before + after}, format.User)
	request := format.Request{Machine: format.NewMachine(tree.Environ()), Dir: tree.Workspace}
	return File{Request: &request, Layer: layer}, len(before)
}

func completionTree(t testing.TB) *testkit.Tree {
	return testkit.NewTree(t, map[string]string{
		"home/.codex/prompt.md": "", "home/.ssh/key": "", "home/My Vault/": "", "home/notes.txt": "", "home/link": "-> .ssh",
		"ws/.env": "", "ws/src/": "",
	})
}

func labelsOf(completions Completions) []string {
	var labels []string
	for _, item := range completions.Items {
		labels = append(labels, item.Label)
	}
	return labels
}

func TestCompletionOffers(t *testing.T) {
	tree := completionTree(t)
	for _, c := range [][2]string{
		{`sandbox_mode = "|"`, "read-only workspace-write danger-full-access"},
		{`approval_policy = |`, "on-request never {}"},
		{`approvals_reviewer = "u|`, "user auto_review"},
		{"allow_login_shell = t|", "true false"},
		{"project_doc_max_bytes = |", "32768"},
		{"apps.a.omit_tools_from = ['direct', '|']", "code_mode deferred"},
		{`model = "|"`, ""},
		{"# sandbox_|", ""},
		{"[zebra]\n|", ""},
		{"[zebra]\na = |", ""},

		{"[sandbox_workspace_write]\nnetwork_access = true\n|", "writable_roots exclude_slash_tmp exclude_tmpdir_env_var"},
		{"[history]\nmax_|bytes = 1", "persistence max_bytes"},
		{"[history\n|", "persistence max_bytes"},
		{"approval_policy = { granular = { rules = true, | } }", "sandbox_approval mcp_elicitations request_permissions skill_approval"},
		{"[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = 'mcp_tool'\n|", "server tool input timeout statusMessage additionalContextLimit onFailure"},
		{"[permissions.a.filesystem]\n':project_roots' = 'write'\n':|", ":root :minimal :tmpdir :slash_tmp glob_scan_max_depth"},
		{`{"history": {"max_bytes": 1, "|"}}`, "persistence"},

		{"[permissions.a.|", "workspace_roots filesystem network"},
		{"[mcp_servers.one]\n[mcp_servers.two]\n[mcp_servers.t|]", "two"},
		{"[[skills.|", "config"},
		{"[[hooks.Stop]]\n[[hooks.Stop.|", "hooks"},

		{`sandbox_workspace_write.writable_roots = ["~/|"]`, ".codex/ .ssh/ My Vault/ link/"},
		{`model_instructions_file = "~/N|"`, "notes.txt"},
		{`model_instructions_file = "|"`, "~/ / prompt.md"},
		{`model_instructions_file = "~/missing/|"`, ""},
		{"[permissions.a.filesystem.':workspace_roots']\n\"|", ".env src/"},
		{"[permissions.a.filesystem.'~/.ssh']\n\"|", "key"},
		{"[permissions.a.filesystem.':tmpdir']\n\"|", ""},
		{`[projects."|"]`, "{WS} /"},
		{`[projects."~/|"]`, ""},
	} {
		file, offset := typedFile(tree, c[0])
		if got := strings.Join(labelsOf(file.Complete(offset)), " "); got != tree.Expand(c[1]) {
			t.Errorf("%q: got %q, want %q", c[0], got, c[1])
		}
	}
}

func TestCompletionOrdersAndOmitsKeys(t *testing.T) {
	file, offset := typedFile(completionTree(t), "model = 'a'\nhistory.max_bytes = 1\n|\n[tui]")
	labels := labelsOf(file.Complete(offset))
	if labels[0] != "sandbox_mode" || slices.Index(labels, "mcp_servers") > slices.Index(labels, "auto_review") || !slices.Contains(labels, "history") {
		t.Errorf("%v", labels)
	}
	for _, unwanted := range []string{"model", "tui", "profile", "profiles", "commit_attribution"} {
		if slices.Contains(labels, unwanted) {
			t.Errorf("%s is offered", unwanted)
		}
	}
}

// accepted returns the text after the item with a label is accepted, with | at the cursor.
func accepted(file File, offset int, label string) string {
	for _, item := range file.Complete(offset).Items {
		source, edit := file.Layer.Doc.Source, item.Edit
		if item.Label == label && strings.HasPrefix(item.Filter, source[edit.Start:offset]) {
			caret := len(edit.New) - item.Back
			return source[:edit.Start] + edit.New[:caret] + "|" + edit.New[caret:] + source[edit.End:]
		}
	}
	return "not offered"
}

func TestCompletionWrites(t *testing.T) {
	tree := completionTree(t)
	for _, c := range [][3]string{
		{"sand|", "sandbox_mode", `sandbox_mode = "|"`},
		{"sand|x = 1", "sandbox_mode", `sandbox_mode| = 1`},
		{"sand|", "sandbox_workspace_write", `sandbox_workspace_write.|`},
		{"no|", "notify", `notify = ["|"]`},
		{"allow|", "allow_login_shell", `allow_login_shell = |`},
		{"sandbox_mode = re|", "read-only", `sandbox_mode = "read-only"|`},
		{"sandbox_mode = 're|ad'", "read-only", `sandbox_mode = 'read-only|'`},
		{`allow_login_shell = "t|"`, "true", `allow_login_shell = true|`},
		{"notify = |", "[]", `notify = [|]`},
		{"[permissions.a.filesystem]\n|", ":root", "[permissions.a.filesystem]\n\":root\" = \"|\""},
		{"[sand|", "sandbox_workspace_write", "[sandbox_workspace_write]|"},
		{"[sand|]", "sandbox_workspace_write", "[sandbox_workspace_write|]"},
		{"[mcp|", "mcp_servers", "[mcp_servers|"},
		{"[[skills.c|", "config", "[[skills.config]]|"},
		{`log_dir = "~/My|"`, "My Vault/", `log_dir = "~/My Vault|"`},
		{`log_dir = |`, "~/", `log_dir = "~/|"`},
		{`[projects.|]`, "/", `[projects."/|"]`},
		{`{"his|"}`, "history", `{"history": {|}}`},
		{`{san|}`, "sandbox_mode", `{"sandbox_mode": "|"}`},
	} {
		file, offset := typedFile(tree, c[0])
		if got := accepted(file, offset, c[1]); got != c[2] {
			t.Errorf("%q with %s: got %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

type listedSuggestions []format.Suggestion

func (s listedSuggestions) Complete(*format.Layer, []string, bool, string) []format.Suggestion {
	return s
}

func TestCompletionAddsTheFormatsSuggestions(t *testing.T) {
	file, offset := typedFile(completionTree(t), "default_permissions = |")
	file.Assistant = listedSuggestions{{Text: ":workspace"}, {Text: `my "own"`}, {Text: "Bash(", Partial: true}}
	if got, want := strings.Join(labelsOf(file.Complete(offset)), " "), `:danger-full-access :read-only :workspace my "own" Bash(`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for label, want := range map[string]string{`my "own"`: `"my \"own\""|`, "Bash(": `"Bash(|"`} {
		if got := accepted(file, offset, label); got != "default_permissions = "+want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestCompletionListsALimitedNumberOfFiles(t *testing.T) {
	tree := completionTree(t)
	for i := range MaxListed + 1 {
		tree.Write(fmt.Sprint("home/many/", i), "")
	}
	file, offset := typedFile(tree, `log_dir = "~/many/|"`)
	if got := file.Complete(offset); len(got.Items) != MaxListed || !got.Incomplete {
		t.Errorf("%d items, incomplete: %v", len(got.Items), got.Incomplete)
	}
}

func TestCompletionAndHoverSurviveTyping(t *testing.T) {
	tree := completionTree(t)
	for _, whole := range []string{
		"\ufeffapproval_policy = { granular = { rules = true } } # é\r\nnotify = ['a', [1]]\n[permissions.a.filesystem.':root']\n'.' = \"read\"\n" +
			"[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = 'command'\n[desktop.a]\nb.c = [{ d = 1 }]\n[projects.\"/\"]\nmodel.x = 1",
		`{"hooks": {"Stop": [{"hooks": [{"type": "command"}]}]}, "log_dir": "~/", "notify": [[true], null]}`,
	} {
		for end := range whole {
			file, _ := typedFile(tree, whole[:end])
			for offset := max(0, end-20); offset <= end; offset++ {
				for _, item := range file.Complete(offset).Items {
					if span := item.Edit.Span; span.End > end || span.Start > max(offset, len("\ufeff")) || item.Back > len(item.Edit.New) {
						t.Fatalf("%q at %d: %+v", whole[:end], offset, item)
					}
				}
				if meaning, ok := file.Describe(offset); ok && !meaning.Span.Touches(offset) {
					t.Fatalf("%q at %d: %+v", whole[:end], offset, meaning)
				}
			}
		}
	}
}

func BenchmarkCursorFeatures(b *testing.B) {
	var rest strings.Builder
	for i := range 3500 {
		fmt.Fprintf(&rest, "\n[projects.'/src/p%d']\ntrust_level = 'trusted'", i)
	}
	for name, marked := range map[string]string{
		"value": `sandbox_mode = "|read-only"` + rest.String(),
		"key":   "sandbox_|mode = 'read-only'" + rest.String(),
		"last":  rest.String()[:rest.Len()-3] + "|ed'",
	} {
		file, offset := typedFile(completionTree(b), marked)
		b.Run("complete/"+name, func(b *testing.B) {
			for b.Loop() {
				file.Complete(offset)
			}
		})
		b.Run("describe/"+name, func(b *testing.B) {
			for b.Loop() {
				file.Describe(offset)
			}
		})
	}
}
