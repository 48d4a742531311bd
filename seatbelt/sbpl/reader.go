package sbpl

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

// reader turns text into lists. It stops at the first syntax error, as Seatbelt does.
type reader struct {
	m      *machine
	file   *File
	source string
	at     int
	depth  int
	broken bool
}

// read returns the top-level forms before the first syntax error.
func (m *machine) read(file *File) []term {
	r := reader{m: m, file: file, source: file.Text}
	if len(r.source) > MaxSource {
		m.stop(r.span(0, 0), fmt.Sprintf("the profile is larger than %d bytes", MaxSource))
	}
	if strings.HasPrefix(r.source, text.ByteOrderMark) {
		r.at = len(text.ByteOrderMark)
	}
	if m.checking {
		r.unwrapCPlusPlus()
	}
	var forms []term
	for r.skipBlank() {
		form := r.term()
		if r.broken {
			break
		}
		forms = append(forms, form)
	}
	return forms
}

// unwrapCPlusPlus narrows the reader to the inside of R"x(...)x", in which some projects keep a
// profile so that they can #include it.
func (r *reader) unwrapCPlusPlus() {
	opening, _, _ := strings.Cut(r.source, "(")
	delimiter, wrapped := strings.CutPrefix(opening, `R"`)
	if end := strings.LastIndex(r.source, ")"+delimiter+`"`); wrapped && end > len(opening) {
		r.source, r.at = r.source[:end], len(opening)+1
	}
}

func (r *reader) span(start, end int) Position {
	return Position{r.file, text.Span{Start: start, End: min(end, len(r.source))}}
}

func (r *reader) syntaxError(start, end int, message string) value {
	if !r.broken {
		r.broken = true
		r.m.fail(Syntax, r.span(start, end), "%s", message)
	}
	return void{}
}

// skipBlank passes white space and comments, and reports whether anything is left.
func (r *reader) skipBlank() bool {
	for r.at < len(r.source) {
		rest := r.source[r.at:]
		switch {
		case isSpace(rest[0]):
			r.at++
		case rest[0] == ';' || strings.HasPrefix(rest, "#!"):
			comment, _, _ := strings.Cut(rest, "\n")
			r.at += len(comment)
		default:
			return true
		}
	}
	return false
}

func isSpace(c byte) bool { return c == ' ' || '\t' <= c && c <= '\r' }

func (r *reader) term() term {
	start := r.at
	r.m.spend(2, r.span(start, start))
	if r.depth++; r.depth > MaxNesting {
		r.m.stop(r.span(start, start+1), fmt.Sprintf("forms are nested more than %d deep", MaxNesting))
	}
	v := r.datum()
	r.depth--
	return term{v, r.span(start, r.at)}
}

func (r *reader) datum() value {
	rest := r.source[r.at:]
	switch {
	case rest[0] == '(':
		return r.list()
	case rest[0] == ')':
		return r.syntaxError(r.at, r.at+1, "this ) closes nothing")
	case rest[0] == '"':
		return r.quotedString()
	case strings.HasPrefix(rest, `#"`):
		return r.rawString()
	case rest[0] == '\'':
		return r.abbreviation("quote", 1)
	case rest[0] == '`':
		return r.abbreviation("quasiquote", 1)
	case strings.HasPrefix(rest, ",@"):
		return r.abbreviation("unquote-splicing", 2)
	case rest[0] == ',':
		return r.abbreviation("unquote", 1)
	default:
		return r.atom()
	}
}

func (r *reader) list() value {
	open := r.at
	r.at++
	var items []term
	for !r.broken && r.skipBlank() {
		if r.source[r.at] == ')' {
			r.at++
			if n := len(items); n >= 3 && items[n-2].value == symbol(".") {
				return listOf(items[:n-2], items[n-1].value)
			}
			return listOf(items, empty{})
		}
		items = append(items, r.term())
	}
	return r.syntaxError(open, open+1, "this ( is never closed")
}

func (r *reader) abbreviation(name symbol, width int) value {
	mark := r.span(r.at, r.at+width)
	r.at += width
	if !r.skipBlank() {
		return r.syntaxError(mark.Start, mark.End, "nothing follows this quote mark")
	}
	return listOf([]term{{name, mark}, r.term()}, empty{})
}

func (r *reader) rawString() value {
	start := r.at
	body, _, closed := strings.Cut(r.source[start+2:], `"`)
	if !closed {
		return r.syntaxError(start, start+2, "this string is never closed")
	}
	r.at += len(body) + 3
	return r.finishString(start, body)
}

func (r *reader) quotedString() value {
	start := r.at
	var decoded []byte
	doubtful := false
	for r.at++; r.at < len(r.source); {
		c := r.source[r.at]
		r.at++
		switch {
		case c == '"' && doubtful:
			return &opaque{why: `it is not known how Seatbelt reads \u in a string`}
		case c == '"':
			return r.finishString(start, string(decoded))
		case c == '\\' && r.at < len(r.source):
			doubtful = doubtful || r.source[r.at] == 'u'
			c = r.escape()
		}
		decoded = append(decoded, c)
	}
	return r.syntaxError(start, start+1, "this string is never closed")
}

// escape decodes what follows a backslash. An unknown escape is the character itself.
func (r *reader) escape() byte {
	rest := r.source[r.at:]
	if len(rest) >= 3 {
		if n, err := strconv.ParseUint(rest[1:3], 16, 8); err == nil && rest[0] == 'x' {
			r.at = len(r.source) - len(strings.TrimPrefix(rest[3:], ";"))
			return byte(n)
		}
		if n, err := strconv.ParseUint(rest[:3], 8, 8); err == nil {
			r.at += 3
			return byte(n)
		}
	}
	r.at++
	if i := strings.IndexByte("ntr", rest[0]); i >= 0 {
		return "\n\t\r"[i]
	}
	return rest[0]
}

func (r *reader) finishString(start int, decoded string) value {
	at := r.span(start, r.at)
	if len(decoded) > maxStringLiteral {
		return r.m.fail(TooLarge, at, "this string has %d bytes and Seatbelt reads at most %d; "+
			"split it and join the parts with string-append", len(decoded), maxStringLiteral)
	}
	return &str{decoded, at}
}

func (r *reader) atom() value {
	start := r.at
	if strings.HasPrefix(r.source[start:], `#\`) {
		r.at = min(r.at+3, len(r.source))
	}
	for r.at < len(r.source) && !isSpace(r.source[r.at]) && strings.IndexByte(`()";`, r.source[r.at]) < 0 {
		r.at++
	}
	word := r.source[start:r.at]
	if len(word) > maxStringLiteral {
		return r.syntaxError(start, r.at, "this word is too long")
	}
	if word[0] == '#' {
		if v := sharpConstant(word[1:]); v != nil {
			return v
		}
		return r.syntaxError(start, r.at, "Seatbelt cannot read this; a comment starts with ; and a raw string with #\"")
	}
	if word[0] <= '9' {
		if n, err := strconv.ParseInt(word, 10, 64); err == nil {
			return n
		}
	}
	return symbol(word)
}

// sharpConstant decodes what follows a #, or returns nil.
func sharpConstant(word string) value {
	switch word {
	case "":
		return nil
	case "t", "f":
		return word == "t"
	case `\space`:
		return char(' ')
	case `\newline`:
		return char('\n')
	case `\tab`:
		return char('\t')
	case `\return`:
		return char('\r')
	}
	if len(word) == 2 && word[0] == '\\' {
		return char(word[1])
	}
	if i := strings.IndexByte("bodx", word[0]); i >= 0 {
		if n, err := strconv.ParseInt(word[1:], [...]int{2, 8, 10, 16}[i], 64); err == nil {
			return n
		}
	}
	return nil
}
