package lsp_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/sbx-ls/sbx-ls/internal/testkit"
	"github.com/sbx-ls/sbx-ls/lsp/lsptest"
)

func encoded(name string) func(params, capabilities M) {
	return func(_, capabilities M) { capabilities["general"] = M{"positionEncodings": []string{"utf-32", name}} }
}

func TestRandomEditsKeepBothSidesInStep(t *testing.T) {
	pieces := []string{"a", "é", "😀", "語", "\n# ", "\r\n# ", "\r# ", " ", ""}
	for _, encoding := range []string{"utf-16", "utf-8"} {
		for _, mark := range []string{"", "\ufeff"} {
			t.Run(fmt.Sprintf("%s %+q", encoding, mark), func(t *testing.T) {
				s := start(t, nil, encoded(encoding), pulling)
				equal(t, s.server["positionEncoding"], any(encoding))
				uri, random := s.uri("ws/p.sb"), rand.New(rand.NewPCG(1, 2))
				const head, tail = `(version 1) (define x "`, `") (allow file-reed*)`
				s.Open(uri, mark+head+tail)
				for range 300 {
					text := s.Text(uri)
					from := cursorIn(random, text, len(mark+head), len(text)-len(tail))
					to := cursorIn(random, text, from, min(from+3, len(text)-len(tail)))
					s.Splice(uri, from, max(from, to), pieces[random.IntN(len(pieces))])
					found := s.pull(uri)
					if len(found) == 0 || s.Slice(uri, found[0].Range) != "file-reed*" {
						t.Fatalf("%+v for %q", found, s.Text(uri))
					}
				}
			})
		}
	}
}

// cursorIn returns an offset from low to high that splits neither a character nor a line end.
func cursorIn(random *rand.Rand, text string, low, high int) int {
	at := low + random.IntN(high-low+1)
	for !utf8.RuneStart(text[at]) || strings.HasPrefix(text[at-1:], "\r\n") {
		at--
	}
	return at
}

func TestEditsApplyInOrderAndTheLastVersionIsPublished(t *testing.T) {
	s := start(t, nil)
	uri := s.uri(userConfig)
	s.Open(uri, "k = 1\n")
	key := "k"
	for i := range 1000 {
		s.Splice(uri, len(key), len(key), string(rune('a'+i%26)))
		key += string(rune('a' + i%26))
	}
	last := s.Await("textDocument/publishDiagnostics", func(m lsptest.Message) bool { return strings.Contains(string(m.Body), `"version":1001`) })
	equal(t, s.Slice(uri, lsptest.As[struct{ Diagnostics []diagnostic }](t, last.Body).Diagnostics[0].Range), key)
	testkit.Contains(t, s.Call("textDocument/documentSymbol", lsptest.Document(uri)), `"`+key+`"`)
}

func TestSeveralChangesInOneNotification(t *testing.T) {
	s := start(t, nil)
	uri := s.uri(userConfig)
	s.Open(uri, "junk")
	past := lsptest.Position{Line: 99, Character: 99}
	s.Notify("textDocument/didChange", M{"textDocument": M{"uri": uri, "version": 2}, "contentChanges": []M{
		{"text": "sandbox_mode = \"read"},
		{"range": lsptest.Range{Start: past, End: past}, "text": "-only\""},
	}})
	s.pushed(uri)
	testkit.Contains(t, s.Execute("posture", M{"uri": uri}), `"read-only`)
}

func TestURIsAreEchoedAsSpelled(t *testing.T) {
	s := start(t, map[string]string{"c++ @é/.codex/config.toml": ""})
	uri := "file://" + s.tree.Root + "/c++%20@%c3%a9/.codex/config.toml"
	s.Open(uri, "sandbox_mode = \"read-only\"\n")
	s.pushed(uri, "untrusted")
	s.Notify("textDocument/didClose", lsptest.Document(uri))
	s.pushed(uri)
}

func TestDiagnosticsCarryTheirDetails(t *testing.T) {
	s := start(t, map[string]string{
		userConfig:    "[projects.\"{WS}\"]\ntrust_level = \"untrusted\"\n",
		projectConfig: workspaceWrite,
	})
	found := s.pushed(s.open(projectConfig), "untrusted")[0]
	equal(t, found.Severity, 2)
	equal(t, found.Data.Local, true)
	equal(t, fmt.Sprint(found.Tags), "[1]")
	testkit.Contains(t, found.CodeDescription.Href, "rules.md#untrusted")
	equal(t, found.RelatedInformation[0].Location.URI, s.uri(userConfig))
	equal(t, found.RelatedInformation[0].Location.Range.Start.Line, 1)
}

func TestOneLayerRefreshesAnother(t *testing.T) {
	s := start(t, map[string]string{userConfig: "", projectConfig: workspaceWrite}, func(_, capabilities M) {
		capabilities["workspace"].(M)["didChangeWatchedFiles"] = M{"dynamicRegistration": true, "relativePatternSupport": true}
	})
	testkit.Contains(t, s.Await("client/registerCapability", nil).Body, "**/.codex/*.toml", s.uri("home/.codex"))
	project := s.open(projectConfig)
	s.pushed(project, "untrusted")

	user := s.open(userConfig)
	s.Splice(user, 0, 0, s.tree.Expand(trustsProject))
	s.pushed(project)

	s.Notify("textDocument/didClose", lsptest.Document(user))
	s.pushed(project, "untrusted")

	s.tree.Write(userConfig, trustsProject)
	s.Notify("workspace/didChangeWatchedFiles", M{"changes": []M{{"uri": user, "type": 2}}})
	s.pushed(project)

	s.tree.Write(userConfig, "# no watcher tells of this\n")
	s.pushed(project, "untrusted")
}

func TestAPullingClientIsToldToPullAgainAndNeverPushedTo(t *testing.T) {
	s := start(t, map[string]string{userConfig: "", projectConfig: workspaceWrite}, pulling, func(_, capabilities M) {
		capabilities["workspace"].(M)["codeLens"] = M{"refreshSupport": true}
	})
	equal(t, s.server["diagnosticProvider"] != nil, true)
	project := s.open(projectConfig)
	equal(t, fmt.Sprint(codesOf(s.pull(project))), "[untrusted]")
	testkit.Contains(t, s.Call("textDocument/codeLens", lsptest.Document(project)), "not in force", "net off")

	s.Splice(s.open(userConfig), 0, 0, s.tree.Expand("sandbox_workspace_write.network_access = true\n"+trustsProject))
	s.Await("workspace/diagnostic/refresh", nil)
	s.Await("workspace/codeLens/refresh", nil)
	equal(t, len(s.pull(project)), 0)
	equal(t, len(s.Take("textDocument/publishDiagnostics")), 0)
}

func TestAClientCanAskForPushing(t *testing.T) {
	s := start(t, map[string]string{userConfig: "mystery = 1\n"}, pulling, announcing("push"))
	equal(t, s.server["diagnosticProvider"], nil)
	s.pushed(s.open(userConfig), "unknown-key")
}

func TestNoAnswerIsStale(t *testing.T) {
	s := start(t, map[string]string{userConfig: "", projectConfig: workspaceWrite}, pulling)
	project := s.open(projectConfig)
	equal(t, s.verdict(project, "connect", "example.com"), "deny")
	s.tree.Write(userConfig, "sandbox_workspace_write.network_access = true\n")
	equal(t, s.verdict(project, "connect", "example.com"), "allow")
}

func TestAMarkThatTheEditorHidesStillCounts(t *testing.T) {
	const name = "home/.srt-settings.json"
	const content = `{"network": {"allowedDomains": [], "deniedDomains": []}, "filesystem": {"denyRead": [], "allowWrite": [], "denyWrite": []}, "mystery": 1}`
	s := start(t, map[string]string{name: "\ufeff" + content}, pulling)
	uri := s.uri(name)
	s.Open(uri, content)
	s.Replace(uri, "mystery", "riddle")
	found := s.pull(uri)
	if len(found) != 2 {
		t.Fatalf("%+v", found)
	}
	testkit.Contains(t, found[0].Message, "byte order mark")
	equal(t, s.Slice(uri, found[1].Range), `"riddle"`)

	s.tree.Write(name, s.Text(uri))
	s.Notify("textDocument/didSave", lsptest.Document(uri))
	equal(t, len(s.pull(uri)), 1)
}

func TestAnOversizedBufferGetsAFindingAndRecovers(t *testing.T) {
	s := start(t, nil, pulling)
	uri, padding := s.uri(userConfig), "# "+strings.Repeat("x", 5<<20)+"\n"
	s.Open(uri, padding+workspaceWrite)
	equal(t, fmt.Sprint(codesOf(s.pull(uri))), "[unreadable]")
	s.Splice(uri, 0, len(padding), "")
	equal(t, len(s.pull(uri)), 0)
}
