package preview

import (
	"strings"
	"unicode/utf8"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

// Tone is how a part of the text form stands out.
type Tone uint8

// The tones.
const (
	Plain Tone = iota
	Heading
	Literal
	Alarming
	Aside
)

// wrapAt is the width of the middle column, past which a row goes on below.
const wrapAt = 64

// Text prints the preview in aligned columns. Paint may colour text, which is already printable.
func (p *Preview) Text(paint func(Tone, string) string) string {
	if paint == nil {
		paint = func(_ Tone, value string) string { return value }
	}
	var out strings.Builder
	out.WriteString(paint(Heading, text.Printable(p.Title)) + "\n" + text.Printable(p.Summary) + "\n")
	sections := p.Sections
	if p.Alerts != nil {
		sections = append([]Section{{"Warning", p.Alerts}}, sections...)
	}
	for _, section := range sections {
		out.WriteString("\n" + paint(Heading, section.Heading) + "\n")
		p.writeRows(&out, section.Rows, paint)
	}
	return out.String()
}

// textLine is painted text with its visible width.
type textLine struct {
	painted string
	width   int
}

func (p *Preview) writeRows(out *strings.Builder, rows []Row, paint func(Tone, string) string) {
	wrapped := make([][]textLine, len(rows))
	labelWidth, textWidth := 0, 0
	for i, item := range rows {
		wrapped[i] = wrap(item.Text, paint)
		if item.Label != "" {
			labelWidth = max(labelWidth, len(item.Label)+2)
		}
		textWidth = max(textWidth, min(wrapped[i][0].width, wrapAt))
	}
	for i, item := range rows {
		var from []string
		for _, origin := range item.From {
			from = append(from, text.Printable(p.policy.Where(origin)))
		}
		label, aside := item.Label, strings.Join(from, "; ")
		for _, line := range wrapped[i] {
			out.WriteString("  " + label + strings.Repeat(" ", labelWidth-len(label)) + line.painted)
			if aside != "" {
				out.WriteString(strings.Repeat(" ", max(textWidth-line.width, 0)+2) + paint(Aside, aside))
			}
			out.WriteByte('\n')
			label, aside = "", ""
		}
	}
}

// wrap breaks a phrase at the spaces of our own words, and never inside a literal.
func wrap(phrase Phrase, paint func(Tone, string) string) []textLine {
	lines := []textLine{{}}
	gap := ""
	for _, piece := range phrase {
		tone, parts := Plain, strings.Split(text.Printable(piece.Text), " ")
		if piece.Literal {
			tone, parts = Literal, []string{text.Printable(piece.Text)}
		}
		if piece.Alarming {
			tone = Alarming
		}
		for i, word := range parts {
			if i > 0 {
				gap = " "
			}
			if word == "" {
				continue
			}
			width := utf8.RuneCountInString(word)
			if gap != "" && lines[len(lines)-1].width+1+width > wrapAt {
				lines, gap = append(lines, textLine{}), ""
			}
			last := &lines[len(lines)-1]
			last.painted, last.width, gap = last.painted+gap+paint(tone, word), last.width+len(gap)+width, ""
		}
	}
	return lines
}
