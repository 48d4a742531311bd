package lsp

import (
	"context"
	"errors"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/sbx-ls/sbx-ls/internal/analysis"
	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/lsp/position"
)

// bufferOf returns the open document that holds a file, by any of its paths, or nil.
func (v *view) bufferOf(path string) *document {
	if open := v.documents[path]; open != nil {
		return open
	}
	for _, open := range v.documents {
		if v.machine.SameFile(open.path, path) {
			return open
		}
	}
	return nil
}

// workspaceEdit returns nil if the editor would see no change, as when the rewrites only remove a
// byte order mark that it hides.
func (s *server) workspaceEdit(v *view, rewrites []analysis.Rewrite) *protocol.WorkspaceEdit {
	edit := &protocol.WorkspaceEdit{}
	for _, rewrite := range rewrites {
		var target protocol.OptionalVersionedTextDocumentIdentifier
		open := v.bufferOf(rewrite.Before.Path)
		target.URI = s.uriOf(v, rewrite.Before.Path)
		if open != nil {
			target.URI, target.Version = open.uri, new(open.version)
		}
		positions := position.NewMapper(rewrite.Before.Text, rewrite.Before.Lines(), s.client.unit, open.verbatim())
		if edits := textEdits(positions, rewrite.Edits); edits != nil {
			s.addEdits(edit, target, rewrite.Creates, edits)
		}
	}
	if edit.Changes == nil && edit.DocumentChanges == nil {
		return nil
	}
	return edit
}

func textEdits(positions *position.Mapper, edits []text.Edit) (converted []protocol.TextEdit) {
	for _, edit := range edits {
		if within := positions.Range(edit.Span); within.Start != within.End || edit.New != "" {
			converted = append(converted, protocol.TextEdit{Range: within, NewText: edit.New})
		}
	}
	return converted
}

func (s *server) addEdits(to *protocol.WorkspaceEdit, target protocol.OptionalVersionedTextDocumentIdentifier, creates bool, edits []protocol.TextEdit) {
	if !s.client.documentChanges && !s.client.createsFiles {
		if to.Changes == nil {
			to.Changes = map[uri.URI][]protocol.TextEdit{}
		}
		to.Changes[target.URI] = append(to.Changes[target.URI], edits...)
		return
	}
	if creates && s.client.createsFiles {
		to.DocumentChanges = append(to.DocumentChanges, &protocol.CreateFile{Kind: "create", URI: target.URI})
	}
	change := &protocol.TextDocumentEdit{TextDocument: target}
	for i := range edits {
		change.Edits = append(change.Edits, &edits[i])
	}
	to.DocumentChanges = append(to.DocumentChanges, change)
}

var errChanged = errors.New("the file changed in the meantime, so it was left alone")

// applyEdit has the editor make rewrites that were worked out a while ago.
func (s *server) applyEdit(ctx context.Context, label string, rewrites ...analysis.Rewrite) error {
	v := s.current()
	if !allHold(v, rewrites) {
		return errChanged
	}
	edit := s.workspaceEdit(v, rewrites)
	if edit == nil || !s.client.applyEdit {
		return errors.New("this editor cannot be asked to make that edit")
	}
	var outcome protocol.ApplyWorkspaceEditResult
	params := &protocol.ApplyWorkspaceEditParams{Label: &label, Edit: *edit}
	if err := s.call(ctx, protocol.MethodWorkspaceApplyEdit, params, &outcome); err != nil || outcome.Applied {
		return err
	}
	return errors.New(strings.TrimSpace("the editor did not make the edit. " + of(outcome.FailureReason)))
}

func allHold(v *view, rewrites []analysis.Rewrite) bool {
	for i := range rewrites {
		if !rewrites[i].Holds(v.machine.Files) {
			return false
		}
	}
	return true
}
