package lsp_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/lsp/lsptest"
)

func largeConfig(entries int) string {
	var text strings.Builder
	text.WriteString("approval_policy = \"on-request\"\n" + workspaceWrite + "\n[sandbox_workspace_write]\nwritable_roots = [\"/var/tmp\", \"/opt\"]\n\n")
	for i := range max(3, entries/10) {
		fmt.Fprintf(&text, "[mcp_servers.tool%d]\ncommand = \"npx\"\nargs = [\"-y\", \"tool-%d\"]\nstartup_timeout_sec = 20\n\n", i, i)
	}
	for i := range entries {
		fmt.Fprintf(&text, "[projects.\"/home/dev/src/p%d\"]\ntrust_level = \"trusted\"\n\n", i)
	}
	return text.String()
}

func largeSettings(entries int) string {
	forms := []string{"Bash(npm run task%d *)", "Read(./docs/d%d/**)", "Edit(/src/m%d/**)", "WebFetch(domain:h%d.example.com)"}
	var text strings.Builder
	text.WriteString("{\"sandbox\": {\"enabled\": true},\n\"permissions\": {\"defaultMode\": \"acceptEdits\",\n\"allow\": [\n")
	for i := range entries {
		fmt.Fprintf(&text, "  \""+forms[i%len(forms)]+"\",\n", i)
	}
	return text.String() + "\"WebSearch\"], \"deny\": [\"Read(./.env)\", \"Bash(git push --force *)\"]}}\n"
}

// BenchmarkRequests times whole round trips, the test editor's own share included.
func BenchmarkRequests(b *testing.B) {
	for _, sample := range []struct {
		kind, name, value string
		text              func(int) string
	}{
		{"toml", userConfig, "workspace-write", largeConfig},
		{"json", "home/.claude/settings.json", "acceptEdits", largeSettings},
	} {
		for _, entries := range []int{10, 2000} {
			bench := func(name string, step func(s *session, uri string, at M)) {
				b.Run(fmt.Sprint(sample.kind, "/", entries, "/", name), func(b *testing.B) {
					s := start(b, map[string]string{sample.name: sample.text(entries)}, pulling, nesting)
					uri := s.open(sample.name)
					at := s.At(uri, strings.Index(s.Text(uri), sample.value))
					b.ReportAllocs()
					for b.Loop() {
						step(s, uri, at)
					}
				})
			}
			bench("edit", func(s *session, uri string, at M) {
				here := at["position"].(lsptest.Position)
				next := lsptest.Position{Line: here.Line, Character: here.Character + 1}
				change := M{"range": lsptest.Range{Start: here, End: next}, "text": sample.value[:1]}
				s.Notify("textDocument/didChange", M{"textDocument": M{"uri": uri, "version": 2}, "contentChanges": []M{change}})
				s.Call("textDocument/diagnostic", at)
			})
			for _, method := range []string{"completion", "hover", "codeLens", "documentSymbol", "documentLink", "codeAction"} {
				bench(method, func(s *session, _ string, at M) { s.Call("textDocument/"+method, at) })
			}
		}
	}
}
