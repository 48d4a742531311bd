package lsp_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"

	"github.com/sbx-ls/sbx-ls/internal/testkit"
	"github.com/sbx-ls/sbx-ls/lsp"
	"github.com/sbx-ls/sbx-ls/lsp/lsptest"
	"github.com/sbx-ls/sbx-ls/lsp/wire"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

func codeOf(err error) jsonrpc2.Code {
	if coded, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		return coded.Code
	}
	return 0
}

func TestLifecycle(t *testing.T) {
	s := connect(t, nil)
	equal(t, codeOf(s.Response(s.Send("textDocument/hover", M{})).Err), jsonrpc2.ServerNotInitialized)
	s.Initialize(M{"capabilities": M{}, "rootUri": nil})
	equal(t, codeOf(s.Response(s.Send("initialize", M{})).Err), jsonrpc2.InvalidRequest)
	s.Call("shutdown", nil)
	equal(t, codeOf(s.Response(s.Send("textDocument/hover", M{})).Err), jsonrpc2.InvalidRequest)
	s.Notify("exit", nil)
	equal(t, <-s.ended, nil)
}

func TestExitWithoutShutdownIsAFailure(t *testing.T) {
	s := start(t, nil)
	s.Notify("exit", nil)
	equal(t, <-s.ended, lsp.ErrNoShutdown)
}

func frame(body string) string { return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body) }

func TestBadMessagesDoNotEndTheServer(t *testing.T) {
	huge := `{"jsonrpc":"2.0","id":900,"method":"x","params":"` + strings.Repeat("x", wire.MaxMessageSize) + `"}`
	for name, test := range map[string]struct {
		raw  string
		want jsonrpc2.Code
	}{
		"not JSON":             {frame(`{"jsonrpc":`), jsonrpc2.ParseError},
		"empty":                {frame(""), jsonrpc2.ParseError},
		"no method":            {frame(`{"jsonrpc":"2.0"}`), jsonrpc2.InvalidRequest},
		"a batch":              {frame(`[1]`), jsonrpc2.InvalidRequest},
		"deep nesting":         {frame(`{"jsonrpc":"2.0","id":900,"method":"textDocument/hover","params":{"a":` + strings.Repeat("[", 1<<20) + strings.Repeat("]", 1<<20) + `}}`), -1},
		"a bad length":         {"Content-Length: many\r\n\r\n{}", jsonrpc2.ParseError},
		"a header alone":       {"Content-Length: 999999999999\r\n\r\n", jsonrpc2.InvalidRequest},
		"too large":            {frame(huge), jsonrpc2.InvalidRequest},
		"an unknown method":    {frame(`{"jsonrpc":"2.0","id":900,"method":"nope"}`), jsonrpc2.MethodNotFound},
		"bad parameters":       {frame(`{"jsonrpc":"2.0","id":900,"method":"textDocument/hover","params":{"position":"x"}}`), jsonrpc2.InvalidParams},
		"no parameters":        {frame(`{"jsonrpc":"2.0","id":900,"method":"workspace/executeCommand"}`), jsonrpc2.InvalidParams},
		"stray text":           {"hello\r\n\r\nContent-Type: x\r\n\r\n", 0},
		"a bad notification":   {frame(`{"jsonrpc":"2.0","method":"textDocument/didChange","params":[1]}`), 0},
		"an unknown $/ method": {frame(`{"jsonrpc":"2.0","method":"$/nope"}`), 0},
		"a stray response":     {frame(`{"jsonrpc":"2.0","id":77,"result":1}`), 0},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, map[string]string{userConfig: workspaceWrite})
			uri := s.open(userConfig)
			if _, err := io.WriteString(s.Raw, test.raw); err != nil {
				t.Fatal(err)
			}
			if test.want != 0 {
				answer := s.Await("", nil)
				if test.want != -1 {
					equal(t, codeOf(answer.Err), test.want)
				}
			}
			testkit.Contains(t, s.Ask("hover", uri, "sandbox_mode"), "sandbox_mode")
		})
	}
}

func TestAPanicDoesNotEndTheServer(t *testing.T) {
	editor, ended := lsptest.Start(t, func(ctx context.Context, stream *wire.Stream) error {
		return lsp.Serve(ctx, stream, lsp.Options{Machine: &format.Machine{}}) // with no snapshot, every use of the disk panics
	})
	editor.Initialize(M{"capabilities": M{}})
	editor.Open("file:///a.sb", "")
	testkit.Contains(t, editor.Await("window/logMessage", nil).Body, "a bug in sbx-ls")
	for _, method := range []string{"hover", "codeAction"} {
		equal(t, codeOf(editor.Response(editor.Send("textDocument/"+method, lsptest.Document("file:///a.sb"))).Err), jsonrpc2.InternalError)
	}
	editor.Call("shutdown", nil)
	editor.Notify("exit", nil)
	equal(t, <-ended, nil)
}

func TestBadCommandsAreRefused(t *testing.T) {
	s := start(t, map[string]string{userConfig: workspaceWrite, "ws/.cargo/config.toml": "[build]\njobs = 2\n"})
	uri := s.uri(userConfig)
	testkit.Contains(t, s.Refusal("nope", M{}), "unknown command")
	testkit.Contains(t, s.Refusal("explain", M{}), "uri must be")
	testkit.Contains(t, s.Refusal("explain", M{"uri": 7}), "bad parameters")
	testkit.Contains(t, s.Refusal("explain", M{"uri": s.uri("ws/.cargo/config.toml")}), "not supported")
	testkit.Contains(t, s.Refusal("explain", M{"uri": uri, "accessMode": "readonly"}), "unknown access mode")
	testkit.Contains(t, s.Refusal("explain", M{"uri": uri, "format": "pdf"}), "unknown format")
	testkit.Contains(t, s.Refusal("can", M{"uri": uri, "op": "eat", "target": "x"}), "unknown operation")
	testkit.Contains(t, s.Refusal("show", M{"uri": uri, "view": "x"}), "unknown view")
	testkit.Contains(t, s.Refusal("run", M{"uri": uri}), "no command")
}

func TestOtherFilesGetSilence(t *testing.T) {
	s := start(t, map[string]string{"ws/.cargo/config.toml": "[build\njobs = ", userConfig: "sandbox_mode = 1\n"})
	uri := s.open("ws/.cargo/config.toml")
	s.Open("untitled:1", "sandbox_mode = ")
	for _, method := range []string{"hover", "completion", "definition", "references", "documentSymbol", "documentLink", "codeLens", "codeAction"} {
		if answer := string(s.Ask(method, uri, "jobs")); answer != "null" && answer != "" {
			t.Errorf("%s gave %s", method, answer)
		}
	}
	equal(t, len(s.pull(uri)), 0)
	s.pushed(s.open(userConfig), "invalid-value")
	equal(t, len(s.Take("textDocument/publishDiagnostics")), 0)
}

func TestSettings(t *testing.T) {
	section := M{"accessMode": "read-only"}
	s := connect(t, map[string]string{userConfig: workspaceWrite + "mystery = 1\n"})
	s.On("workspace/configuration", func(lsptest.Message) any { return []M{section} })
	s.Initialize(M{
		"rootUri": s.uri("ws"), "initializationOptions": M{"silenced": []string{"unknown-key"}},
		"capabilities": M{"workspace": M{"configuration": true}},
	})
	uri := s.open(userConfig)
	s.pushed(uri)
	equal(t, s.verdict(uri, "write", "{WS}/a"), "deny")

	s.Notify("workspace/didChangeConfiguration", M{"settings": M{"sbx-ls": M{"silenced": []string{}}}})
	s.pushed(uri, "unknown-key")
	equal(t, s.verdict(uri, "write", "{WS}/a"), "allow")

	s.Notify("workspace/didChangeConfiguration", M{"settings": M{"sbx-ls": M{"accessMode": "readonly"}}})
	s.said("window/showMessage", "unknown access mode")
	testkit.Contains(t, s.Refusal("run", M{"uri": uri, "command": []string{"true"}}), "unknown access mode")
}

func TestRestrictedNeitherRunsNorWrites(t *testing.T) {
	for name, options := range map[string]M{"set": {"restricted": true}, "nested": {"sbx-ls": M{"restricted": true}}, "unreadable": {"restricted": "yes"}} {
		t.Run(name, func(t *testing.T) {
			s := start(t, map[string]string{userConfig: workspaceWrite, "ws/go.mod": ""}, withOptions(options))
			s.Notify("workspace/didChangeConfiguration", M{"settings": M{"sbx-ls": M{"restricted": false}}})
			uri := s.open(userConfig)
			argument := M{"uri": uri, "command": []string{"touch", "x"}, "scope": "workspace", "kind": "agents", "content": "x", "view": "diff", "path": s.tree.Root}
			for _, command := range []string{"run", "runTyped", "fileWrite", "summarize", "trust", "addRoot", "diff", "show", "prepareGrant"} {
				testkit.Contains(t, s.Refusal(command, argument), "not trusted")
			}
			for _, offered := range s.actions(uri, lsptest.Range{}, "source") {
				equal(t, offered.Kind, "source.sbx-ls.show")
			}
			testkit.Contains(t, s.Execute("explain", argument), "workspace-write")
		})
	}
}

func TestSeveralFolders(t *testing.T) {
	s := start(t, map[string]string{userConfig: workspaceWrite, "other/.codex/config.toml": workspaceWrite, "third/": ""})
	user := s.open(userConfig)
	equal(t, s.verdict(user, "write", "{WS}/a"), "allow")
	testkit.Contains(t, s.Execute("fileRead", M{"scope": "workspace", "kind": "agents"}), `"exists":false`)

	s.Notify("workspace/didChangeWorkspaceFolders", M{"event": M{"added": []M{s.folder("third"), s.folder("other")}, "removed": []M{s.folder("ws")}}})
	equal(t, s.verdict(user, "write", "{WS}/a"), "deny")
	equal(t, s.verdict(user, "write", "{ROOT}/third/a"), "allow")
	equal(t, s.verdict(s.uri("other/.codex/config.toml"), "write", "{ROOT}/other/a"), "allow")
	equal(t, s.verdict(s.uri("other"), "write", "{ROOT}/third/a"), "deny")
	testkit.Contains(t, s.Refusal("fileRead", M{"scope": "workspace", "kind": "agents"}), "must name one")
}

func TestWSLNamesGoInAndOut(t *testing.T) {
	s := connect(t, map[string]string{userConfig: workspaceWrite, projectConfig: "", "ws/a.txt": ""})
	share := func(name string) string { return "file://wsl%24/Ubuntu" + s.tree.Path(name) }
	windows := func(name string) string { return `\\wsl$\Ubuntu` + strings.ReplaceAll(s.tree.Path(name), "/", `\`) }
	s.Initialize(M{"capabilities": M{}, "rootUri": share("ws")})
	s.Open(share(projectConfig), "sandbox_mode = \"read-only\"\n")
	s.pushed(share(projectConfig), "untrusted")

	answer := lsptest.As[struct {
		Verdict string
		Origin  struct{ File string }
	}](t, s.Execute("can", M{"uri": windows("ws"), "op": "write", "target": windows("ws/a.txt")}))
	equal(t, answer.Verdict, "allow")
	equal(t, answer.Origin.File, windows(userConfig))
	testkit.Contains(t, s.Execute("explain", M{"uri": share("ws"), "format": "markdown"}), share(userConfig)+"#L1")
	testkit.Contains(t, s.Execute("files", M{"uri": share("ws")}), share("ws/a.txt"))
	testkit.Contains(t, s.Execute("fileLocate", M{"scope": "workspace", "kind": "agents", "workspace": windows("ws")}), share("ws/AGENTS.md"))
}
