// Package position converts between byte offsets and LSP's lines and characters.
package position

import (
	"strings"

	"go.lsp.dev/protocol"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

// UnitFor returns what columns count for a client: its first choice of those that we know.
func UnitFor(client *protocol.ClientCapabilities) text.Unit {
	if client.General != nil {
		for _, encoding := range client.General.PositionEncodings {
			switch encoding {
			case protocol.PositionEncodingKindUTF8:
				return text.Bytes
			case protocol.PositionEncodingKindUTF16:
				return text.UTF16
			}
		}
	}
	return text.UTF16
}

// Mapper converts for one text.
type Mapper struct {
	source string
	lines  *text.Lines
	unit   text.Unit
	// mark is the width of a leading byte order mark that the client counts. Lines never does.
	mark int
}

// NewMapper takes a text with its index. verbatim means that the client holds exactly that text,
// and so counts a leading byte order mark. Editors that read a file themselves leave it out.
func NewMapper(source string, lines *text.Lines, unit text.Unit, verbatim bool) *Mapper {
	m := &Mapper{source: source, lines: lines, unit: unit}
	if verbatim && strings.HasPrefix(source, text.ByteOrderMark) {
		m.mark = unit.Width(text.ByteOrderMark)
	}
	return m
}

// Position clamps offset to its line.
func (m *Mapper) Position(offset int) protocol.Position {
	if offset == 0 {
		return protocol.Position{}
	}
	line, column := m.lines.Position(offset, m.unit)
	if line == 0 {
		column += m.mark
	}
	return protocol.Position{Line: uint32(line), Character: uint32(column)}
}

// Range converts a span.
func (m *Mapper) Range(span text.Span) protocol.Range {
	return protocol.Range{Start: m.Position(span.Start), End: m.Position(max(span.Start, span.End))}
}

// Offset clamps a position to the text.
func (m *Mapper) Offset(at protocol.Position) int {
	column := int(at.Character)
	if at.Line == 0 && m.mark > 0 {
		if column == 0 {
			return 0
		}
		column -= m.mark
	}
	return m.lines.Offset(int(at.Line), column, m.unit)
}

// Span converts a range, whichever of its ends comes first.
func (m *Mapper) Span(within protocol.Range) text.Span {
	start, end := m.Offset(within.Start), m.Offset(within.End)
	return text.Span{Start: min(start, end), End: max(start, end)}
}

// Apply returns the text after one change of didChange.
func (m *Mapper) Apply(change protocol.TextDocumentContentChangeEvent) string {
	switch change := change.(type) {
	case *protocol.TextDocumentContentChangePartial:
		span := m.Span(change.Range)
		return m.source[:span.Start] + change.Text + m.source[span.End:]
	case *protocol.TextDocumentContentChangeWholeDocument:
		// A mark that the client does not know of stays.
		return m.source[:m.Offset(protocol.Position{})] + change.Text
	}
	return m.source
}
