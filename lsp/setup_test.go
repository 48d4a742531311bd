package lsp_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/internal/testkit"
	"github.com/sbx-ls/sbx-ls/lsp"
	"github.com/sbx-ls/sbx-ls/lsp/lsptest"
	"github.com/sbx-ls/sbx-ls/lsp/wire"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

type M = lsptest.M

const (
	userConfig     = "home/.codex/config.toml"
	projectConfig  = "ws/.codex/config.toml"
	workspaceWrite = "sandbox_mode = \"workspace-write\"\n"
	trustsProject  = "[projects.\"{WS}\"]\ntrust_level = \"trusted\"\n"
)

// session is an editor on a temporary machine.
type session struct {
	*lsptest.Editor
	tree  *testkit.Tree
	ended <-chan error
	// server is its capabilities.
	server M
}

// connect starts a server that has not been initialized.
func connect(t testing.TB, files map[string]string) *session {
	tree := testkit.NewTree(t, files)
	editor, ended := lsptest.Start(t, func(ctx context.Context, stream *wire.Stream) error {
		m := format.NewMachine(append(tree.Environ(), "DEPLOY_TOKEN="+plantedSecret))
		m.SystemRoot = tree.Root
		return lsp.Serve(ctx, stream, lsp.Options{Machine: m})
	})
	return &session{Editor: editor, tree: tree, ended: ended}
}

const plantedSecret = "q8Zr4vLm2Xw9Tb6Kd1Yh7Fs3"

// start opens the workspace in a plain client. Each change alters the parameters of initialize.
func start(t testing.TB, files map[string]string, changes ...func(params, capabilities M)) *session {
	t.Helper()
	s := connect(t, files)
	capabilities := M{
		"window":    M{"workDoneProgress": true, "showDocument": M{"support": true}},
		"workspace": M{"applyEdit": true, "workspaceEdit": M{"documentChanges": true, "resourceOperations": []string{"create"}}},
	}
	params := M{"capabilities": capabilities, "workspaceFolders": []M{s.folder("ws")}}
	for _, change := range changes {
		change(params, capabilities)
	}
	s.server = s.Initialize(params)
	t.Cleanup(func() {
		for _, line := range s.Take("window/logMessage") {
			if strings.Contains(string(line), "a bug in sbx-ls") {
				t.Errorf("the server panicked: %s", line)
			}
		}
	})
	return s
}

func announcing(flags ...string) func(params, capabilities M) {
	return func(_, capabilities M) {
		ours := M{}
		for _, flag := range flags {
			ours[flag] = true
		}
		capabilities["experimental"] = M{"sbx-ls": ours}
	}
}

func withOptions(options M) func(params, capabilities M) {
	return func(params, _ M) { params["initializationOptions"] = options }
}

func pulling(_, capabilities M) {
	capabilities["textDocument"] = M{"diagnostic": M{}}
	capabilities["workspace"].(M)["diagnostics"] = M{"refreshSupport": true}
}

// nesting follows pulling.
func nesting(_, capabilities M) {
	capabilities["textDocument"].(M)["documentSymbol"] = M{"hierarchicalDocumentSymbolSupport": true}
}

func (s *session) uri(name string) string { return lsptest.URI(s.tree.Path(name)) }
func (s *session) folder(name string) M   { return M{"uri": s.uri(name), "name": name} }

// open opens a file as it is on disk.
func (s *session) open(name string) (uri string) {
	s.Open(s.uri(name), s.tree.Read(name))
	return s.uri(name)
}

type diagnostic struct {
	Range              lsptest.Range
	Severity           int
	Code, Message      string
	CodeDescription    struct{ Href string }
	Tags               []int
	Data               struct{ Local bool }
	RelatedInformation []struct{ Location location }
}

type location struct {
	URI   string
	Range lsptest.Range
}

func (s *session) pull(uri string) []diagnostic {
	s.T.Helper()
	return lsptest.As[struct{ Items []diagnostic }](s.T, s.Call("textDocument/diagnostic", lsptest.Document(uri))).Items
}

// pushed waits until the server publishes exactly these codes for a file.
func (s *session) pushed(uri string, codes ...string) (found []diagnostic) {
	s.T.Helper()
	s.Await("textDocument/publishDiagnostics", func(m lsptest.Message) bool {
		params := lsptest.As[struct {
			URI         string
			Diagnostics []diagnostic
		}](s.T, m.Body)
		found = params.Diagnostics
		return params.URI == uri && found != nil && slices.Equal(codesOf(found), codes)
	})
	return found
}

func codesOf(found []diagnostic) (codes []string) {
	for _, one := range found {
		codes = append(codes, one.Code)
	}
	return codes
}

type action struct {
	Title, Kind string
	IsPreferred bool
	Edit        lsptest.WorkspaceEdit
	Command     M
}

func (s *session) actions(uri string, within lsptest.Range, only ...string) []action {
	s.T.Helper()
	params := M{"textDocument": M{"uri": uri}, "range": within, "context": M{"diagnostics": []any{}, "only": only}}
	return lsptest.As[[]action](s.T, s.Call("textDocument/codeAction", params))
}

// action returns the one whose title holds part.
func (s *session) action(uri string, within lsptest.Range, part string) action {
	s.T.Helper()
	var titles []string
	for _, offered := range s.actions(uri, within) {
		titles = append(titles, offered.Title)
		if strings.Contains(offered.Title, part) {
			return offered
		}
	}
	s.T.Fatalf("no action has %q in its title: %q", part, titles)
	return action{}
}

// perform does what an editor does with a chosen action.
func (s *session) perform(chosen action) {
	s.T.Helper()
	s.Apply(chosen.Edit)
	if chosen.Command != nil {
		s.Call(lsptest.ExecuteCommand, chosen.Command)
	}
}

// answer has the user pick an action, or dismiss the question if title is "".
func (s *session) answer(title string) {
	s.On("window/showMessageRequest", func(lsptest.Message) any {
		if title == "" {
			return nil
		}
		return M{"title": title}
	})
}

// said waits for a message of a method whose parameters hold part, and returns its text.
func (s *session) said(method, part string) string {
	s.T.Helper()
	message := s.Await(method, func(m lsptest.Message) bool { return strings.Contains(string(m.Body), part) })
	return lsptest.As[struct{ Message string }](s.T, message.Body).Message
}

// shown returns the path of the next document that the editor is asked to open.
func (s *session) shown() string {
	s.T.Helper()
	return lsptest.Path(lsptest.As[struct{ URI string }](s.T, s.Await("window/showDocument", nil).Body).URI)
}

func (s *session) verdict(uri, op, target string) string {
	s.T.Helper()
	return lsptest.As[struct{ Verdict string }](s.T, s.Execute("can", M{"uri": uri, "op": op, "target": s.tree.Expand(target)})).Verdict
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got %#v, want %#v", got, want)
	}
}
