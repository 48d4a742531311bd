package lsp

import (
	"context"
	"fmt"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/sbx-ls/sbx-ls/internal/analysis"
	"github.com/sbx-ls/sbx-ls/internal/assist"
	"github.com/sbx-ls/sbx-ls/lsp/position"
)

// opened is one of our files, as a request names it.
type opened struct {
	*analysis.File
	*position.Mapper
}

// open reports false for a file that is not ours, which gets silence.
func (s *server) open(v *view, document protocol.TextDocumentIdentifier) (opened, bool) {
	path, ok := s.pathOf(string(document.URI))
	if !ok {
		return opened{}, false
	}
	file, err := v.file(path)
	if err != nil {
		return opened{}, false
	}
	return opened{file, s.mapFile(v, file.Layer.File)}, true
}

func markdownContent(value string) *protocol.MarkupContent {
	return &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: value}
}

func (s *server) hover(params *protocol.HoverParams) any {
	file, ok := s.open(s.current(), params.TextDocument)
	if !ok {
		return nil
	}
	hover, ok := file.Hover(context.Background(), file.Offset(params.Position))
	if !ok {
		return nil
	}
	return &protocol.Hover{Contents: markdownContent(hover.Markdown), Range: new(file.Range(hover.Span))}
}

// usePause is for a reader with nothing to read. It gets ready for a hover in the file being edited,
// unless that does not load: then the next keystroke is likelier.
func (s *server) usePause() {
	defer s.survive(nil)
	if file := s.checked.Swap(nil); file != nil && file.Layer.Doc != nil && len(file.Policy.Faults) == 0 {
		file.PrepareHover()
	}
}

var completionKinds = [...]protocol.CompletionItemKind{
	assist.CompletesKey:    protocol.CompletionItemKindProperty,
	assist.CompletesTable:  protocol.CompletionItemKindModule,
	assist.CompletesValue:  protocol.CompletionItemKindEnumMember,
	assist.CompletesFile:   protocol.CompletionItemKindFile,
	assist.CompletesFolder: protocol.CompletionItemKindFolder,
}

func (s *server) completion(params *protocol.CompletionParams) any {
	file, ok := s.open(s.current(), params.TextDocument)
	if !ok {
		return nil
	}
	found := file.Complete(file.Offset(params.Position))
	list := &protocol.CompletionList{IsIncomplete: found.Incomplete, Items: make([]protocol.CompletionItem, len(found.Items))}
	for i := range found.Items {
		list.Items[i] = s.completionItem(file.Mapper, &found.Items[i])
		list.Items[i].SortText.Set(fmt.Sprintf("%04d", i))
	}
	return list
}

func (s *server) completionItem(positions *position.Mapper, from *assist.Completion) protocol.CompletionItem {
	edit := &protocol.TextEdit{Range: positions.Range(from.Edit.Span), NewText: from.Edit.New}
	item := protocol.CompletionItem{Label: from.Label, Kind: completionKinds[from.Kind], TextEdit: edit}
	if from.Filter != from.Label {
		item.FilterText.Set(from.Filter)
	}
	if from.Detail != "" {
		item.Detail.Set(from.Detail)
	}
	if from.Documentation != "" {
		item.Documentation = markdownContent(from.Documentation)
	}
	if cursor := len(edit.NewText) - from.Back; from.Back > 0 && s.client.snippets {
		edit.NewText = escapeSnippet(edit.NewText[:cursor]) + "$0" + escapeSnippet(edit.NewText[cursor:])
		item.InsertTextFormat = protocol.InsertTextFormatSnippet
	}
	if from.More && s.client.Suggest {
		item.Command = protocol.Command{Title: "Suggest", Command: "editor.action.triggerSuggest"}
	}
	return item
}

func escapeSnippet(plain string) string {
	return strings.ReplaceAll(strings.ReplaceAll(plain, `\`, `\\`), `$`, `\$`)
}
