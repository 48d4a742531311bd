package lsp

import (
	"context"
	"slices"

	"go.lsp.dev/protocol"

	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/lsp/position"
)

// client is what the editor has said that it can do.
type client struct {
	extensions
	unit text.Unit

	pulls, refreshesDiagnostics, refreshesLenses bool
	configuration, watches, relativePatterns     bool
	applyEdit, documentChanges, createsFiles     bool
	progress                                     bool
	nestedSymbols, snippets                      bool
}

// extensions are capabilities.experimental["sbx-ls"].
type extensions struct {
	Prompt   bool `json:"prompt"`
	Previews bool `json:"previews"`
	Terminal bool `json:"terminal"`
	Suggest  bool `json:"suggest"`
	Push     bool `json:"push"`
}

// of reads an optional part of a message.
func of[T any](optional *T) (value T) {
	if optional != nil {
		value = *optional
	}
	return value
}

func newClient(can *protocol.ClientCapabilities) client {
	workspace, document, window := of(can.Workspace), of(can.TextDocument), of(can.Window)
	c := client{
		unit:                 position.UnitFor(can),
		refreshesDiagnostics: of(of(workspace.Diagnostics).RefreshSupport),
		refreshesLenses:      of(of(workspace.CodeLens).RefreshSupport),
		configuration:        of(workspace.Configuration),
		watches:              of(of(workspace.DidChangeWatchedFiles).DynamicRegistration),
		relativePatterns:     of(of(workspace.DidChangeWatchedFiles).RelativePatternSupport),
		applyEdit:            of(workspace.ApplyEdit),
		documentChanges:      of(of(workspace.WorkspaceEdit).DocumentChanges),
		createsFiles:         slices.Contains(of(workspace.WorkspaceEdit).ResourceOperations, protocol.ResourceOperationKindCreate),
		progress:             of(window.WorkDoneProgress),
		nestedSymbols:        of(of(document.DocumentSymbol).HierarchicalDocumentSymbolSupport),
		snippets:             of(of(of(document.Completion).CompletionItem).SnippetSupport),
	}
	if len(can.Experimental) > 0 {
		var experimental struct {
			Ours extensions `json:"sbx-ls"`
		}
		if protocol.Unmarshal(can.Experimental, &experimental) == nil {
			c.extensions = experimental.Ours
		}
	}
	c.pulls = document.Diagnostic != nil && !c.Push
	return c
}

// notify drops the error, because a failed write stops the server.
func (s *server) notify(method string, params any) { _ = s.conn.Notify(s.ctx, method, params) }

// call asks the client and waits. The reader may not use it.
func (s *server) call(ctx context.Context, method string, params, result any) error {
	return protocol.Call(ctx, s.conn, method, params, result)
}

// request asks the client for something whose outcome changes nothing here.
func (s *server) request(method string, params any) {
	s.background(func() { _, _ = s.conn.Call(s.ctx, method, params, nil) })
}

func (s *server) log(kind protocol.MessageType, message string) {
	s.notify(protocol.MethodWindowLogMessage, &protocol.LogMessageParams{Type: kind, Message: message})
}

func (s *server) tell(kind protocol.MessageType, message string) {
	s.notify(protocol.MethodWindowShowMessage, &protocol.ShowMessageParams{Type: kind, Message: message})
}
