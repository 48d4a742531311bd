package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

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
	if n := strings.IndexAny(p.ahead(start), " \t\r\n,;]}#/\""); n >= 0 {
		p.pos += n
	} else {
		p.scanWord(p.inList())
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
