package syntax

import (
	"strings"
	"unicode/utf8"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

// scanner finds where the pieces of TOML and JSON end, in valid and in broken text.
type scanner struct {
	lang Language
	src  string
	pos  int
	line int // start of the last line that skipSpace entered
}

func newScanner(lang Language, source string) scanner {
	start := textStart(source)
	return scanner{lang: lang, src: source, pos: start, line: start}
}

func (s *scanner) done() bool { return s.pos >= len(s.src) }

// peek returns the next byte, or a line feed at the end of the text.
func (s *scanner) peek() byte { return byteAt(s.src, s.pos) }

func byteAt(src string, i int) byte {
	if i < len(src) {
		return src[i]
	}
	return '\n'
}

func (s *scanner) at(prefix string) bool { return strings.HasPrefix(s.src[s.pos:], prefix) }

func (s *scanner) atLineEnd() bool { return isLineEnd(s.peek()) }

func (s *scanner) accept(c byte) bool {
	if s.done() || s.src[s.pos] != c {
		return false
	}
	s.pos++
	return true
}

func isLineEnd(c byte) bool           { return c == '\n' || c == '\r' }
func isBlank(c byte) bool             { return c == ' ' || c == '\t' }
func isDigit(c byte) bool             { return '0' <= c && c <= '9' }
func isLetter(c byte) bool            { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isBare(c byte) bool              { return isLetter(c) || isDigit(c) || c == '_' || c == '-' }
func isOneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

func (s *scanner) skipBlanks() { s.pos = blanksEnd(s.src, s.pos) }

func blanksEnd(src string, i int) int {
	for i < len(src) && isBlank(src[i]) {
		i++
	}
	return i
}

func blanksStart(src string, i int) int {
	for i > 0 && isBlank(src[i-1]) {
		i--
	}
	return i
}

// skipSpace passes blanks and line ends.
func (s *scanner) skipSpace() {
	src, i := s.src, s.pos
	for ; i < len(src); i++ {
		if c := src[i]; c == '\n' {
			s.line = i + 1
		} else if c != ' ' && c != '\t' && c != '\r' {
			break
		}
	}
	s.pos = i
}

// skipTrivia passes blanks, line ends and comments.
func (s *scanner) skipTrivia() {
	for s.skipSpace(); s.atComment(); s.skipSpace() {
		s.skipComment()
	}
}

// atComment knows the comments of both languages, since people mix them up.
func (s *scanner) atComment() bool {
	c := s.peek()
	return c == '#' || c == '/' && (s.at("//") || s.lang == JSON && s.at("/*"))
}

// skipComment passes one comment. A block that is never closed ends with its line.
func (s *scanner) skipComment() (closed bool) {
	block := s.at("/*")
	if block {
		if n := strings.Index(s.src[s.pos+2:], "*/"); n >= 0 {
			s.pos += n + len("/**/")
			return true
		}
	}
	s.pos = lineEnd(s.src, s.pos)
	return !block
}

// lineEnd returns the offset of the next line terminator.
func lineEnd(src string, i int) int {
	n := strings.IndexByte(src[i:], '\n')
	if n < 0 {
		return len(src)
	}
	if n > 0 && src[i+n-1] == '\r' {
		n--
	}
	return i + n
}

func lineStart(src string, i int) int {
	return max(strings.LastIndexByte(src[:i], '\n')+1, min(i, textStart(src)))
}

// nextLine returns the start of the line after the one that holds i.
func nextLine(src string, i int) int {
	if n := strings.IndexByte(src[i:], '\n'); n >= 0 {
		return i + n + 1
	}
	return len(src)
}

// indentation is the width in bytes of the blanks that begin the current line.
func (s *scanner) indentation() int { return s.indentationOf(s.line) }

func (s *scanner) indentationOf(line int) int { return blanksEnd(s.ahead(line), 0) }

// ahead returns as much of the text from i on as a guess may look at. The bound keeps
// recovery linear.
func (s *scanner) ahead(i int) string {
	const reach = 1024
	return s.src[i:min(len(s.src), i+reach)]
}

// lookout returns a scanner for a look at what comes next.
func (s *scanner) lookout() scanner { return scanner{lang: s.lang, src: s.ahead(s.pos)} }

// startsLine reports whether only blanks precede i on its line.
func startsLine(src string, i int) bool {
	i = blanksStart(src, i)
	return i <= textStart(src) || src[i-1] == '\n'
}

// quoted is a string as it is written.
type quoted struct {
	start, end int
	open       string // the opening quotes
	close      string // the closing quotes; empty if there are none
}

func (q quoted) content(src string) string { return src[q.start+len(q.open) : q.end-len(q.close)] }

// escapes reports whether a backslash starts an escape in the string.
func (q quoted) escapes() bool { return q.open != "" && q.open[0] == '"' }

// curlyQuotes are what word processors and chat programs make of straight quotes.
const curlyQuotes = "“”„‘’"

// openingQuote returns the quotes that start a string here, or nothing.
func (s *scanner) openingQuote() string {
	switch c := s.peek(); {
	case c == '"' || c == '\'':
		if s.lang == TOML && byteAt(s.src, s.pos+1) == c && byteAt(s.src, s.pos+2) == c {
			return s.src[s.pos : s.pos+3]
		}
		return s.src[s.pos : s.pos+1]
	case c >= utf8.RuneSelf:
		if r, size := utf8.DecodeRuneInString(s.src[s.pos:]); strings.ContainsRune(curlyQuotes, r) {
			return s.src[s.pos : s.pos+size]
		}
	}
	return ""
}

// scanQuoted passes the string that open starts. One that is never closed ends with its line.
func (s *scanner) scanQuoted(open string) quoted {
	q := quoted{start: s.pos, open: open}
	from := s.pos + len(open)
	if open[0] >= utf8.RuneSelf {
		q.end, q.close = curlyEnd(s.src, from)
	} else {
		q.end, q.close = straightEnd(s.src, from, open)
	}
	s.pos = q.end
	return q
}

func straightEnd(src string, from int, quote string) (end int, closing string) {
	multiline := len(quote) > 1
	for i := from; i < len(src) && (multiline || src[i] != '\n'); i++ {
		switch {
		case src[i] == '\\' && quote[0] == '"' && !isLineEnd(byteAt(src, i+1)):
			i++
		case src[i] == quote[0] && strings.HasPrefix(src[i:], quote):
			end = i + len(quote)
			for multiline && end < i+5 && byteAt(src, end) == quote[0] {
				end++ // up to two quotes may end the content
			}
			return end, quote
		}
	}
	return lineEnd(src, from), ""
}

func curlyEnd(src string, from int) (end int, closing string) {
	for i, r := range src[from:] {
		if r == '\n' {
			break
		}
		if r == '"' || strings.ContainsRune(curlyQuotes, r) {
			end = from + i + utf8.RuneLen(r)
			return end, src[from+i : end]
		}
	}
	return lineEnd(src, from), ""
}

// scanBareKey passes one unquoted part of a key, with any characters that it should not hold.
func (s *scanner) scanBareKey() {
	for !s.done() && !isOneOf(s.peek(), " \t\r\n=:,[]{}\"'#") && (s.peek() != '.' || s.lang == JSON) {
		s.pos++
	}
}

// scanKeyPart passes one part of a key. A bare part has no opening quotes.
func (s *scanner) scanKeyPart() quoted {
	if open := s.openingQuote(); open != "" {
		return s.scanQuoted(open)
	}
	start := s.pos
	s.scanBareKey()
	return quoted{start: start, end: s.pos}
}

// skipKey passes a whole key and the blanks after it, and reports whether there was one.
func (s *scanner) skipKey() bool {
	for {
		s.skipBlanks()
		part := s.scanKeyPart()
		s.skipBlanks()
		if part.start == part.end {
			return false
		}
		if s.lang == JSON || !s.accept('.') {
			return true
		}
	}
}

// assignment is the character between a key and its value.
func (l Language) assignment() byte {
	if l == TOML {
		return '='
	}
	return ':'
}

// atPair reports whether a key and its assignment come next.
func (s *scanner) atPair() bool {
	ahead := s.lookout()
	if s.lang == JSON && s.peek() != '"' {
		return false
	}
	return ahead.skipKey() && ahead.peek() == s.lang.assignment()
}

// atHeader reports whether a TOML header comes next, as opposed to a nested array.
func (s *scanner) atHeader() bool {
	ahead := s.lookout()
	if s.lang != TOML || !ahead.accept('[') {
		return false
	}
	ahead.accept('[')
	ahead.skipBlanks()
	if !isLetter(ahead.peek()) || ahead.at("true") || ahead.at("false") || !ahead.skipKey() || !ahead.accept(']') {
		return false
	}
	ahead.accept(']')
	ahead.skipBlanks()
	return ahead.atLineEnd() || ahead.atComment()
}

// scanWord passes an unquoted value, which may hold blanks and paired brackets.
// In a list it ends at a comma or a closing bracket.
func (s *scanner) scanWord(inList bool) {
	start, nested := s.pos, 0
	for end := start + len(s.ahead(start)); !s.atLineEnd() && (s.pos < end || !inList || !utf8.RuneStart(s.peek())); s.pos++ {
		c := s.peek()
		if s.pos > start && (c == '#' || isBlank(s.src[s.pos-1])) && s.atComment() ||
			inList && nested == 0 && isOneOf(c, ",]}") {
			break
		}
		if isOneOf(c, "([{") {
			nested++
		} else if nested > 0 && isOneOf(c, ")]}") {
			nested--
		}
	}
	s.pos = max(start, blanksStart(s.src, s.pos))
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
