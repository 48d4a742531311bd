package syntax

import (
	"strings"
	"unicode/utf8"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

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
	if q.open != `"` || q.close != "" && isOneOf(after, " \t\r\n,]}=:#") ||
		q.close != "" && p.lang == TOML && after == '.' && !startsLikeWindowsPath(q.content(p.src)) {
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
	} else if p.lang == TOML && p.followsSign(q) && p.unclosedProse(q) {
		return content
	}
	p.pos = q.start + len(q.open) + len(content)
	e := malformed(span(q.start, p.pos), "This string is not closed. End it with a matching quote.")
	if last, size := utf8.DecodeLastRuneInString(content); strings.ContainsRune(curlyQuotes, last) {
		content = content[:len(content)-size]
		e = p.requoted(e.Span, content, "This string ends with a curly quote. Use a straight one.")
	} else if len(q.open) == 1 && !strings.ContainsAny(content, "\"'#\\]=") && content != "" && p.lacksOnlyQuote(q) {
		e = e.repaired("Close the string", insert(p.pos, q.open))
	}
	p.fail(e)
	return content
}

// lacksOnlyQuote reports whether the text around an unclosed string is complete. If it is not,
// the string itself may be cut short.
func (p *parser) lacksOnlyQuote(q quoted) bool {
	if !p.inList() {
		return p.followsSign(q)
	}
	ahead := p.lookout()
	ahead.skipSpace()
	return isOneOf(ahead.peek(), ",]}")
}

func (p *parser) followsSign(q quoted) bool {
	return strings.HasSuffix(p.src[:blanksStart(p.src, q.start)], "=")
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
		ahead.pos = blanksEnd(p.src, nextLine(p.src, end))
		if ahead.atPair() || ahead.atHeader() {
			break
		}
	}
	return end
}
