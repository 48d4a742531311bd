package lsp

import (
	"strings"

	"go.lsp.dev/protocol"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/policy"
)

// mapper converts between the offsets of one text and the client's positions. It is not for
// concurrent use.
type mapper struct {
	source string
	lines  *text.Lines
	unit   text.Unit
	// mark is the width of a leading byte order mark that the client has in its buffer, and so
	// counts. Lines never does.
	mark int
	// The last conversion. The next starts from it, so that one long line is not quadratic.
	line, offset, column int
}

// mapFile is for a file that analysis read, open or not.
func (s *server) mapFile(v *view, file *files.File) *mapper {
	return s.newMapper(file.Text, file.Lines(), v.documents[file.Path])
}

// mapDocument shares the line index of analysis where it can.
func (s *server) mapDocument(v *view, d *document) *mapper {
	if file, err := v.machine.Files.Read(d.path); err == nil && file.Text == d.text {
		return s.newMapper(d.text, file.Lines(), d)
	}
	return s.newMapper(d.text, text.IndexLines(d.text), d)
}

func (s *server) newMapper(source string, lines *text.Lines, open *document) *mapper {
	m := &mapper{source: source, lines: lines, unit: s.client.unit, line: -1}
	if open != nil && !open.hiddenMark && strings.HasPrefix(source, text.ByteOrderMark) {
		m.mark = m.unit.Width(text.ByteOrderMark)
	}
	return m
}

func (m *mapper) position(offset int) protocol.Position {
	if offset == 0 {
		return protocol.Position{}
	}
	line := m.lines.Line(offset)
	span := m.lines.Span(line)
	offset = min(max(offset, span.Start), span.End)
	if line != m.line {
		m.line, m.offset, m.column = line, span.Start, 0
		if line == 0 {
			m.column = m.mark
		}
	}
	if offset >= m.offset {
		m.column += m.unit.Width(m.source[m.offset:offset])
	} else {
		m.column -= m.unit.Width(m.source[offset:m.offset])
	}
	m.offset = offset
	return protocol.Position{Line: uint32(line), Character: uint32(m.column)}
}

func (m *mapper) rangeOf(span text.Span) protocol.Range {
	return protocol.Range{Start: m.position(span.Start), End: m.position(max(span.Start, span.End))}
}

func (m *mapper) offsetOf(at protocol.Position) int {
	column := int(at.Character)
	if at.Line == 0 && m.mark > 0 {
		if column == 0 {
			return 0
		}
		column -= m.mark
	}
	return m.lines.Offset(int(at.Line), column, m.unit)
}

func (m *mapper) span(within protocol.Range) text.Span {
	start, end := m.offsetOf(within.Start), m.offsetOf(within.End)
	return text.Span{Start: min(start, end), End: max(start, end)}
}

// location is for an origin in a file.
func (s *server) location(v *view, origin policy.Origin) protocol.Location {
	return protocol.Location{URI: s.uriOf(v, origin.Path()), Range: s.mapFile(v, origin.File).rangeOf(origin.Span)}
}
