package assist

import (
	"strings"
	"testing"
)

func TestDescribe(t *testing.T) {
	tree := completionTree(t)
	for _, c := range []struct {
		marked, span string
		sandbox      bool
		mentions     []string
	}{
		{`sandbox_|mode = "read-only"`, "sandbox_mode", true, []string{"**sandbox_mode** = `read-only`: Commands may read everything and write nothing", `"workspace-write"`}},
		{`sandbox_mode = "zeb|ra"`, `"zebra"`, true, []string{"**sandbox_mode**\n", "- `read-only`: Commands"}},
		{`approval_policy = "untr|usted"`, `"untrusted"`, true, []string{"**Retired:** Codex refuses the file.", "- `never`"}},
		{"[sandbox_workspace_write]\nnetwork_acc|ess = true", "network_access", true, []string{"** = `true`", "Default: `false`."}},
		{"sandbox_workspace_write.writable_roots = ['/|a']", "'/a'", true, []string{"**writable_roots**", "More folders"}},
		{"[tui.effects]\n[tu|i.rendering]", "tui", false, []string{"The terminal interface."}},
		{"agents.max_thr|eads = 2", "max_threads", false, []string{"= `2`", "Another name for `max_concurrent_threads_per_session`.", "1 or more"}},
		{"features.codex_|hooks = true", "codex_hooks", false, []string{"still accepts it. Use `hooks`."}},
		{"features.network_|proxy = true", "network_proxy", true, []string{"Stage: experimental."}},
		{"[projects.'/a/**b|`[c](d)']", "'/a/**b`[c](d)'", true, []string{"**`` /a/**b`[c](d) ``**", "A project's folder"}},
		{"[mcp_servers.a.env]\nTO|KEN = 'x'", "TOKEN", false, []string{"Variables to set"}},
		{`{"history": {"persistence": "no|ne"}}`, `"none"`, false, []string{"= `none`: None is."}},
	} {
		file, offset := typedFile(tree, c.marked)
		meaning, ok := file.Describe(offset)
		if !ok || meaning.Span.Of(file.Layer.Doc.Source) != c.span || !meaning.Span.Touches(offset) || meaning.Sandbox != c.sandbox {
			t.Errorf("%q: %+v", c.marked, meaning)
		}
		for _, mention := range c.mentions {
			if !strings.Contains(meaning.Markdown, mention) {
				t.Errorf("%q lacks %q:\n%s", c.marked, mention, meaning.Markdown)
			}
		}
	}
}

func TestDescribeShowsNoFreeValue(t *testing.T) {
	tree := completionTree(t)
	for _, marked := range []string{"mcp_servers.a.env.A = '4711|'", "mcp_servers.a.env.A = 4711|", "model_providers.a.env_key = '4711|'", "sandbox_mode = '4711|'", "desktop.a = 4711|"} {
		file, offset := typedFile(tree, marked)
		if meaning, ok := file.Describe(offset); !ok || strings.Contains(meaning.Markdown, "4711") {
			t.Errorf("%q: %+v", marked, meaning)
		}
	}
}

func TestDescribeIsSilentWithoutAnEntry(t *testing.T) {
	tree := completionTree(t)
	for _, marked := range []string{"zeb|ra = 1", "# mo|del", "model = 'a'\n\n|\n", "features.zeb|ra = true", `{ | }`} {
		file, offset := typedFile(tree, marked)
		if meaning, ok := file.Describe(offset); ok {
			t.Errorf("%q: %+v", marked, meaning)
		}
	}
}
