package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

// This file reads keys, strings and words that may be broken, and names their mistakes.

// key fills p.parts and passes the blanks after the key. It is false if a part is missing.
func (p *parser) key(inHeader bool) bool {
	p.parts = p.parts[:0]
	for {
		start := p.pos
		name, ok := p.plainString()
		if !ok {
			name = p.keyName(inHeader)
		}
		if p.pos == start {
			return false
		}
		p.parts = append(p.parts, keyPart{name, span(start, p.pos)})
		if p.skipBlanks(); p.lang == JSON || !p.accept('.') {
			return true
		}
		p.skipBlanks()
	}
}

func (p *parser) keyName(inHeader bool) string {
	if open := p.openingQuote(); open != "" {
		name, _ := p.stringLiteral(open)
		return name
	}
	start := p.pos
	if p.lang == TOML && p.peek() == ':' && isLetter(byteAt(p.src, start+1)) {
		p.pos++ // a name such as :root
	}
	p.scanBareKey()
	if p.lang == TOML {
		p.extendBareKey(start, inHeader)
	}
	name, where := p.src[start:p.pos], span(start, p.pos)
	switch {
	case name == "" || p.lang == TOML && isBareKey(name) || p.invisible(where):
	case p.lang == JSON:
		p.fail(p.needsQuotes(where, name, "A key needs double quotes in JSON."))
	case inHeader || p.peek() == '=' || byteAt(p.src, blanksEnd(p.src, p.pos)) == '=':
		p.fail(p.needsQuotes(where, name, "This key needs quotes: a bare key holds only letters, digits, - and _."))
	}
	return name
}

// extendBareKey takes in the rest of an unquoted path or phrase, whose dots, colons and blanks
// are not meant to end the key.
func (p *parser) extendBareKey(start int, inHeader bool) {
	const reach = 512
	rest := p.src[start:min(len(p.src), start+reach)]
	n := strings.IndexAny(rest, "=]\"'#[{,\n")
	if n < 0 || rest[n] != '=' && (!inHeader || rest[n] != ']') {
		return
	}
	whole, part := strings.TrimRight(rest[:n], " \t"), p.src[start:p.pos]
	path := strings.ContainsAny(part, `/\~*`) || inHeader && p.peek() == ':'
	phrase := isBlank(p.peek()) && !strings.ContainsAny(whole, ".:")
	if path || phrase {
		p.pos = max(p.pos, start+len(whole))
	}
}

func (p *parser) needsQuotes(where text.Span, content, message string) Error {
	return malformed(where, message).repaired("Put it in quotes", text.Edit{Span: where, New: quote(p.lang, content)})
}

// invisible reports the first character of an unquoted word that cannot be seen.
func (p *parser) invisible(word text.Span) bool {
	for i, r := range word.Of(p.src) {
		if r == '\t' || unicode.IsPrint(r) && r != utf8.RuneError {
			continue
		}
		where := p.charAt(word.Start + i)
		e := malformed(where, "An invisible character stands here, probably from copying and pasting. Remove it.")
		switch {
		case r == utf8.RuneError || r == 0:
			e.Message = "This is not UTF-8 text. Save the file as UTF-8."
		case unicode.IsSpace(r):
			e = e.repaired("Replace it with a space", text.Edit{Span: where, New: " "})
		default:
			e = e.repaired("Remove it", text.Edit{Span: where})
		}
		p.fail(e)
		return true
	}
	return false
}

func (p *parser) scalar(node *Node) {
	start := p.pos
	if open := p.openingQuote(); open == "" {
		p.word(node)
	} else if content, ok := p.stringLiteral(open); ok {
		node.Kind, node.Text = String, content
	} else {
		node.Kind, node.Text = Invalid, content
	}
	node.Span = span(start, p.pos)
	if p.lang == TOML {
		p.checkRange(node)
	}
}

func (p *parser) word(node *Node) {
	start := p.pos
	for !p.atLineEnd() && !isOneOf(p.peek(), " \t,;]}#/\"") {
		p.pos++
	}
	first := p.src[start:p.pos]
	node.Kind, node.Text = p.wordKind(first), first
	ends := p.peek() != '/' || p.atComment()
	if node.Kind != Invalid && ends && (p.lang == JSON || !isBlank(p.peek())) {
		return
	}
	firstKind, firstEnd := node.Kind, p.pos
	p.pos = start
	p.scanWord(p.inList())
	node.Text = p.src[start:p.pos]
	switch node.Kind = p.wordKind(node.Text); {
	case node.Kind != Invalid:
	case firstKind != Invalid && ends && (p.inList() || strings.Contains(node.Text, "=")):
		node.Kind, node.Text, p.pos = firstKind, first, firstEnd
	case !p.invisible(span(start, p.pos)):
		p.fail(p.explainWord(span(start, p.pos)))
	}
}

func (p *parser) wordKind(word string) Kind {
	if p.lang == JSON {
		return jsonScalar(word)
	}
	kind, _ := tomlScalar(word)
	return kind
}

func (p *parser) explainWord(where text.Span) Error {
	word := where.Of(p.src)
	switch lower := strings.ToLower(word); {
	case lower == "true" || lower == "false" || lower == "null" && p.lang == JSON:
		return malformed(where, "Write "+lower+" in lower case.").repaired("Write "+lower, text.Edit{Span: where, New: lower})
	case word == "None" || lower == "null" || lower == "nil" || lower == "undefined":
		return malformed(where, "There is no such value. Remove the key to leave it unset, or use quotes if this is text.")
	case lower == "yes" || lower == "no" || lower == "on" || lower == "off":
		return malformed(where, "Write true or false, or use quotes if this is text.")
	case word == "" || isOneOf(word[0], "=:"):
		return malformed(p.charAt(where.Start), "A value is expected here.")
	case strings.HasPrefix("true", word) || strings.HasPrefix("false", word):
		return malformed(where, "This value is not complete. Write true or false, or use quotes if this is text.")
	case strings.Count(word, `"`) == 1 && strings.HasSuffix(word, `"`):
		return malformed(where, "This string has no opening quote.").repaired("Add the quote", insert(where.Start, `"`))
	case strings.ContainsAny(word, `"'`):
		return malformed(where, "Text needs quotes around all of it.")
	case isDigit(word[0]) || isOneOf(word[0], "+-.") && isDigit(byteAt(word, 1)):
		return malformed(where, "This is not a valid number. Write only the number, or use quotes if this is text.")
	}
	return p.needsQuotes(where, word, "Text needs quotes around it.")
}

// stringLiteral reads a string. If it is broken, content is what seems to be meant.
func (p *parser) stringLiteral(open string) (content string, ok bool) {
	q := p.scanQuoted(open)
	if path, found := p.pathEndingInBackslash(q); found {
		p.pos = path.end
		return p.badEscape(path), false
	}
	where, content := span(q.start, q.end), q.content(p.src)
	switch {
	case q.close == "":
		return p.unclosedString(q), false
	case open[0] >= utf8.RuneSelf:
		p.report(p.requoted(where, content, "These are curly quotes, probably from copying and pasting. Use straight ones."))
		return content, false
	case p.lang == JSON && open == "'":
		p.report(p.requoted(where, content, "JSON strings take double quotes, not single ones."))
		return content, false
	}
	if q.escapes() {
		if content, ok = decode(p.lang, content); !ok {
			return p.badEscape(q), false
		}
	}
	if p.lang == TOML {
		if kind, exact := tomlScalar(where.Of(p.src)); kind == String {
			return exact, true
		}
	} else if !strings.ContainsFunc(where.Of(p.src), func(r rune) bool { return r < ' ' }) {
		return content, true
	}
	p.report(p.controlCharacter(q, content))
	return content, false
}

func (p *parser) controlCharacter(q quoted, content string) Error {
	where := span(q.start, q.end)
	if !utf8.ValidString(content) {
		return malformed(where, "This string is not UTF-8 text. Save the file as UTF-8.")
	}
	return malformed(where, "This string holds a control character, which must be written as an escape.").
		repaired("Escape it", text.Edit{Span: where, New: quote(p.lang, content)})
}

func (p *parser) requoted(where text.Span, content, message string) Error {
	return malformed(where, message).repaired("Use straight double quotes", text.Edit{Span: where, New: quote(p.lang, content)})
}

// pathEndingInBackslash sees through "C:\dir\", whose last backslash hides the closing quote.
func (p *parser) pathEndingInBackslash(q quoted) (path quoted, ok bool) {
	after := byteAt(p.src, q.end)
	if q.open != `"` || q.close != "" && isOneOf(after, " \t\r\n,]}=:#") || q.close != "" && p.lang == TOML && after == '.' && !startsLikeWindowsPath(q.content(p.src)) {
		return q, false
	}
	content, _, found := strings.Cut(p.src[q.start+1:q.end], `"`)
	path = quoted{q.start, q.start + len(content) + len(`""`), `"`, `"`}
	ends := found && isOneOf(byteAt(p.src, blanksEnd(p.src, path.end)), "\r\n,]}=:#")
	_, valid := decode(p.lang, strings.TrimSuffix(content, `\`))
	return path, ends && strings.HasSuffix(content, `\`) && (!valid || startsLikeWindowsPath(content))
}

// badEscape reports a string whose backslashes were meant literally, and returns that reading.
func (p *parser) badEscape(q quoted) string {
	where, content := span(q.start, q.end), q.content(p.src)
	e := Error{Kind: BadEscape, Span: where, Message: "A backslash starts an escape in double quotes, and this string has one that is not valid. "}
	if p.lang == TOML {
		e.Message += "Use single quotes (a literal string), which keep backslashes, or write the path with forward slashes."
	} else {
		e.Message += "Double each backslash, or write the path with forward slashes."
	}
	meant, _ := decode(p.lang, content)
	if startsLikeWindowsPath(content) || !strings.ContainsAny(content, `" `) && len(q.open) == 1 {
		meant = asPath(content)
	}
	p.report(e.repaired("Keep the backslashes as they are", text.Edit{Span: where, New: quote(p.lang, meant)}))
	return meant
}

// unclosedString gives back the commas and brackets that end the line, and reports the rest.
func (p *parser) unclosedString(q quoted) string {
	content := strings.TrimRight(q.content(p.src), " \t")
	if p.inList() {
		content = trimListEnd(content)
	} else if before := blanksStart(p.src, q.start); p.lang == TOML && before > 0 && p.src[before-1] == '=' && p.unclosedProse(q) {
		return content
	}
	p.pos = q.start + len(q.open) + len(content)
	e := malformed(span(q.start, p.pos), "This string is not closed. End it with a matching quote.")
	if last, size := utf8.DecodeLastRuneInString(content); strings.ContainsRune(curlyQuotes, last) {
		content = content[:len(content)-size]
		e = p.requoted(e.Span, content, "This string ends with a curly quote. Use a straight one.")
	} else if len(q.open) == 1 && !strings.ContainsAny(content, "\"'#\\]=") && content != "" {
		e = e.repaired("Close the string", insert(p.pos, q.open))
	}
	p.fail(e)
	return content
}

func trimListEnd(content string) string {
	for {
		content = strings.TrimRight(content, " \t,")
		last := byteAt(content, max(0, len(content)-1))
		i := strings.IndexByte("]}", last)
		if i < 0 || strings.IndexByte(content, "[{"[i]) >= 0 {
			return content
		}
		content = content[:len(content)-1]
	}
}

// unclosedProse reports and passes a TOML string that is meant to go on over further lines.
func (p *parser) unclosedProse(q quoted) bool {
	end := p.endOfProse(q.end)
	rest := strings.TrimRight(p.src[q.end:end], " \t\r\n")
	switch {
	case q.open == `"""` || q.open == "'''":
		p.fail(malformed(span(q.start, q.end), "This string is not closed. End it with "+q.open+"."))
	case strings.HasSuffix(rest, q.open) && strings.Count(rest, q.open) == 1:
		p.fail(malformed(span(q.start, q.end), "This string is not closed on its line. Text of several lines needs three quotes at each end."))
	default:
		return false
	}
	p.pos = q.end + len(rest)
	return true
}

// endOfProse finds the end of a multi-line string that is never closed: the last line
// before one that looks like TOML again.
func (p *parser) endOfProse(end int) int {
	for ahead := p.scanner; end < len(p.src); end = lineEnd(p.src, ahead.pos) {
		if ahead.pos = blanksEnd(p.src, nextLine(p.src, end)); ahead.atPair() || ahead.atHeader() {
			break
		}
	}
	return end
}

// charAt is the span of the character at offset, which is empty at the end of a line.
func (s *scanner) charAt(offset int) text.Span {
	offset = min(offset, len(s.src))
	_, size := utf8.DecodeRuneInString(s.src[offset:])
	if byteAt(s.src, offset) == '\n' {
		size = 0
	}
	return span(offset, offset+size)
}

func (s *scanner) charBefore(offset int) text.Span {
	_, size := utf8.DecodeLastRuneInString(s.src[:offset])
	return span(offset-size, offset)
}
