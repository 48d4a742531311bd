package lsp

import (
	"go.lsp.dev/protocol"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/lsp/position"
	"github.com/sbx-ls/sbx-ls/policy"
)

// mapFile is for a file that analysis read, open or not.
func (s *server) mapFile(v *view, file *files.File) *position.Mapper {
	return position.NewMapper(file.Text, file.Lines(), s.client.unit, v.documents[file.Path].verbatim())
}

// mapDocument shares the line index of analysis where it can.
func (s *server) mapDocument(v *view, d *document) *position.Mapper {
	if file, err := v.machine.Files.Read(d.path); err == nil && file.Text == d.text {
		return position.NewMapper(d.text, file.Lines(), s.client.unit, d.verbatim())
	}
	return position.NewMapper(d.text, text.IndexLines(d.text), s.client.unit, d.verbatim())
}

// location is for an origin in a file.
func (s *server) location(v *view, origin policy.Origin) protocol.Location {
	return protocol.Location{URI: s.uriOf(v, origin.Path()), Range: s.mapFile(v, origin.File).Range(origin.Span)}
}
