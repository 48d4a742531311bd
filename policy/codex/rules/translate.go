package rules

import (
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

// literal is a string as it is written.
type literal struct {
	content     text.Span
	raw, format bool
}

// translator scans just enough of Starlark to find strings, comments and annotations.
type translator struct {
	*reader
	text           []byte
	start, at, end int
	depth          int
	// words counts the tokens of the current statement, and inDef says that it began with def.
	words         int
	inDef, inElse bool
	// annotation is where the annotation being passed began, or -1.
	annotation int
}

// translate returns a part of the file in the dialect of go.starlark.net, at the same byte offsets.
// Codex's dialect adds f-strings, type annotations and lenient escapes, and forbids tabs.
func (r *reader) translate(start, end int) []byte {
	t := translator{reader: r, text: []byte(r.source[start:end]), start: start, at: start, end: end, annotation: -1}
	if start == 0 && strings.HasPrefix(r.source, text.ByteOrderMark) {
		mark := text.Span{End: len(text.ByteOrderMark)}
		r.report(Error{Span: mark, Message: "Codex cannot read a rules file that starts with a byte order mark. Save it without one.", Repair: []text.Edit{{Span: mark}}, RepairTitle: "Remove the byte order mark"})
		t.blank(0, mark.End)
		t.at = mark.End
	}
	for t.at < t.end && r.tokens <= MaxTokens {
		t.step()
	}
	return t.text
}

func (t *translator) step() {
	from := t.at
	t.at++
	if t.source[from] > ' ' {
		t.tokens++
	}
	switch c := t.source[from]; {
	case c == ' ':
	case c == '#':
		t.at = from + len(firstLine(t.source[from:t.end]))
		t.blank(from, t.at)
	case c == 0: // the parser would take it for the end of the file
		nul := text.Span{Start: from, End: t.at}
		t.report(Error{Span: nul, Message: "A NUL character stands here. Remove it.", Repair: []text.Edit{{Span: nul}}, RepairTitle: "Remove the NUL character"})
		t.blank(from, t.at)
	case c == '\t':
		t.refuseTabs(from)
	case c == '\r' && !strings.HasPrefix(t.source[t.at:], "\n"):
		t.blank(from, t.at)
	case c == '\n' || c == ';':
		if t.depth == 0 {
			t.words, t.inDef, t.annotation = 0, false, -1
		}
	case c == '"' || c == '\'':
		t.quoted(from, "")
	case isWordByte(c):
		t.word(from)
	default:
		t.punctuation(from)
	}
}

func firstLine(source string) string {
	line, _, _ := strings.Cut(source, "\n")
	return line
}

func isWordByte(c byte) bool {
	return c == '_' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

func wordEnd(source string, at int) int {
	for at < len(source) && isWordByte(source[at]) {
		at++
	}
	return at
}

func (t *translator) blank(from, to int) {
	for i := from - t.start; i < to-t.start; i++ {
		if t.text[i] != '\n' {
			t.text[i] = ' '
		}
	}
}

// refuseTabs reports the first tab, and collects all of them into its repair.
func (t *translator) refuseTabs(at int) {
	edit := text.Edit{Span: text.Span{Start: at, End: at + 1}, New: "    "}
	t.blank(at, at+1)
	const title = "Replace the tabs with spaces"
	for i := range t.Errors {
		if known := &t.Errors[i]; known.RepairTitle == title {
			known.Repair = append(known.Repair, edit)
			return
		}
	}
	t.report(Error{Span: edit.Span, Message: "Codex allows no tabs in a rules file, outside strings and comments. Use spaces.", Repair: []text.Edit{edit}, RepairTitle: title})
}

func (t *translator) word(from int) {
	t.at = wordEnd(t.source[:t.end], from)
	word := t.source[from:t.at]
	if t.at < t.end && (t.source[t.at] == '"' || t.source[t.at] == '\'') && (word == "r" || word == "f" || word == "fr") {
		t.at++
		t.quoted(from, word)
		return
	}
	if t.words++; t.words == 1 {
		t.inDef, t.inElse = word == "def", word == "else" || word == "lambda"
	}
	if word == "print" && strings.HasPrefix(t.source[t.at:], "(") && (from == 0 || t.source[from-1] != '.') && !t.inDef {
		t.fail(text.Span{Start: from, End: t.at}, "Codex's Starlark has no print. Remove the call.")
	}
}

func (t *translator) punctuation(from int) {
	c := t.source[from]
	level := 0
	if t.inDef {
		level = 1
	}
	if t.annotation >= 0 && (t.depth == level && strings.IndexByte("=,)", c) >= 0 || t.depth == 0 && c == ':') {
		t.blank(t.annotation, from)
		t.annotation = -1
	}
	switch {
	case c == '(' || c == '[' || c == '{':
		t.depth++
	case c == ')' || c == ']' || c == '}':
		t.depth = max(t.depth-1, 0)
	case c == ':' && t.inDef && t.depth == 0:
		t.inDef = false
	case c == ':' && t.depth == level && (t.inDef || t.words == 1 && !t.inElse && t.start == 0),
		c == '-' && t.inDef && t.depth == 0:
		t.annotation = from
	}
	t.words++
}

// quoted passes a string whose opening quote was just read. One that go.starlark.net would
// read differently, or whose columns are not bytes, gives way to a placeholder.
func (t *translator) quoted(from int, prefix string) {
	t.words++
	quote := t.source[t.at-1 : t.at]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(t.source[t.at-1:t.end], triple) {
		quote, t.at = triple, t.at+2
	}
	content := text.Span{Start: t.at}
	special := strings.Contains(prefix, "f")
	for ; t.at < t.end && !strings.HasPrefix(t.source[t.at:t.end], quote); t.at++ {
		c := t.source[t.at]
		if c == '\n' && len(quote) == 1 {
			return // the parser reports it
		}
		special = special || c == '\\' || c == '\r' || c >= 0x80
		if c == '\\' {
			t.at++
		}
	}
	if t.at >= t.end {
		t.at = t.end
		return
	}
	content.End = t.at
	t.at += len(quote)
	if special {
		t.blank(from, t.at)
		copy(t.text[from-t.start:], "(0")
		t.text[t.at-1-t.start] = ')'
		t.replaced[from] = literal{content, strings.Contains(prefix, "r"), strings.Contains(prefix, "f")}
	}
}
