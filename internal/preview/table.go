package preview

import (
	"strings"
	"unicode/utf8"

	"github.com/sbx-ls/sbx-ls/internal/markdown"
)

// widestPadded keeps one long cell from pushing every row past the edge of a terminal.
const widestPadded = 56

// table writes a heading and rows. It pads the cells, because editors in a terminal show a table
// as its source with only the inline marks hidden.
func (w *markdownWriter) table(rows [][3]string) {
	var widths [3]int
	shown := make([][3]int, len(rows))
	for n, cells := range rows {
		for i, cell := range cells {
			if shown[n][i] = shownWidth(cell); shown[n][i] <= widestPadded {
				widths[i] = max(widths[i], shown[n][i])
			}
		}
	}
	for n, cells := range rows {
		for i, cell := range cells {
			w.WriteString("| ")
			w.WriteString(markdown.Cell(cell))
			w.WriteString(strings.Repeat(" ", 1+max(widths[i]-shown[n][i], 0)))
		}
		w.WriteString("|\n")
		if n == 0 {
			for _, width := range widths {
				w.WriteString("|:" + strings.Repeat("-", width+1))
			}
			w.WriteString("|\n")
		}
	}
}

// shownWidth is near enough for padding: it leaves out the marks of code and of bold text.
func shownWidth(cell string) int {
	width := utf8.RuneCountInString(cell) - strings.Count(cell, "`")
	for outside := true; cell != ""; outside = !outside {
		var part string
		part, cell, _ = strings.Cut(cell, "`")
		if outside {
			width -= 2 * strings.Count(part, "**")
		}
	}
	return width
}
