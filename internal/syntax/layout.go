package syntax

import (
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

// newline is the line terminator that source uses.
func newline(source string) string {
	if end := lineEnd(source, 0); byteAt(source, end) == '\r' {
		return "\r\n"
	}
	return "\n"
}

// erase deletes a piece of text with the blanks before it, or with its lines if it has them
// to itself.
func erase(source string, piece text.Span) text.Edit {
	start, end := blanksStart(source, piece.Start), blanksEnd(source, piece.End)
	switch first, last := startsLine(source, start), isLineEnd(byteAt(source, end)); {
	case first && last && end == len(source):
		return replace(len(strings.TrimSuffix(source[:start], newline(source))), end, "")
	case first && last:
		return replace(start, nextLine(source, end), "")
	case last:
		return replace(start, end, "")
	default:
		return replace(piece.Start, end, "")
	}
}
