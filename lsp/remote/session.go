package remote

import (
	"maps"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/lsp/position"
	"github.com/sbx-ls/sbx-ls/lsp/wire"
)

// session is what an editor has told the backend since initialize, and a new one must be told.
type session struct {
	unit text.Unit
	// setup holds initialized, the changes of folders and the latest settings, in order.
	setup     []*jsonrpc2.Notification
	documents map[string]*wire.DidOpen // by URI
}

type documentParams struct {
	TextDocument struct {
		URI string `json:"uri"`
	} `json:"textDocument"`
}

// record ignores what it cannot decode, as the backend will.
func (s *session) record(note *jsonrpc2.Notification) {
	keep := func(method string) {
		s.setup = append(s.setup, jsonrpc2.NewNotification(method, slices.Clone(note.Params())))
	}
	switch note.Method() {
	case protocol.MethodInitialized:
		keep(protocol.MethodInitialized)
	case protocol.MethodWorkspaceDidChangeWorkspaceFolders:
		keep(protocol.MethodWorkspaceDidChangeWorkspaceFolders)
	case protocol.MethodWorkspaceDidChangeConfiguration:
		s.setup = slices.DeleteFunc(s.setup, func(old *jsonrpc2.Notification) bool { return old.Method() == note.Method() })
		keep(protocol.MethodWorkspaceDidChangeConfiguration)
	case protocol.MethodTextDocumentDidOpen:
		if opened := new(wire.DidOpen); protocol.Unmarshal(note.Params(), opened) == nil {
			s.documents[opened.TextDocument.URI] = opened
		}
	case protocol.MethodTextDocumentDidChange:
		s.change(note.Params())
	case protocol.MethodTextDocumentDidClose:
		delete(s.documents, documentOf(note.Params()))
	}
}

func documentOf(raw jsonrpc2.RawMessage) string {
	var params documentParams
	if protocol.Unmarshal(raw, &params) != nil {
		return ""
	}
	return params.TextDocument.URI
}

func (s *session) change(raw jsonrpc2.RawMessage) {
	var params protocol.DidChangeTextDocumentParams
	opened := s.documents[documentOf(raw)]
	if opened == nil || protocol.Unmarshal(raw, &params) != nil {
		return
	}
	d := &opened.TextDocument
	d.Version = params.TextDocument.Version
	for _, change := range params.ContentChanges {
		d.Text = position.NewMapper(d.Text, text.IndexLines(d.Text), s.unit, true).Apply(change)
	}
}

func (s *session) replay(to *link) {
	for _, note := range s.setup {
		to.send(note)
	}
	for _, name := range slices.Sorted(maps.Keys(s.documents)) {
		to.send(jsonrpc2.NewNotification(protocol.MethodTextDocumentDidOpen, encode(s.documents[name])))
	}
}
