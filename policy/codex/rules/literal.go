package rules

import (
	"strconv"
	"strings"

	"go.starlark.net/syntax"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

// expression returns what a replaced literal means. An f-string becomes a call of format.
func (r *reader) expression(l literal, at syntax.Position) (syntax.Expr, error) {
	if !l.format {
		return stringAt(at, l.decode(l.content.Of(r.source))), nil
	}
	var template strings.Builder
	var arguments []syntax.Expr
	for from := l.content.Start; from < l.content.End; {
		rest := r.source[from:l.content.End]
		open := nextField(rest)
		template.WriteString(l.decode(rest[:open]))
		if open == len(rest) {
			break
		}
		length := strings.IndexByte(rest[open:], '}')
		if length < 0 {
			return nil, positioned{Error{Span: l.content, Message: "This f-string has a { that is never closed. Write {{ for a brace."}}
		}
		argument, field, err := r.field(text.Span{Start: from + open + 1, End: from + open + length})
		if err != nil {
			return nil, err
		}
		arguments = append(arguments, argument)
		template.WriteString(field)
		from += open + length + 1
	}
	method := &syntax.DotExpr{X: stringAt(at, template.String()), Dot: at, NamePos: at, Name: &syntax.Ident{NamePos: at, Name: "format"}}
	return &syntax.CallExpr{Fn: method, Lparen: at, Args: arguments, Rparen: at}, nil
}

// nextField returns the offset of the first { that is not doubled, or the length of content.
func nextField(content string) int {
	for i := 0; i < len(content); i++ {
		if content[i] == '{' {
			if !strings.HasPrefix(content[i:], "{{") {
				return i
			}
			i++
		}
	}
	return len(content)
}

// field parses the inside of one pair of braces, and returns its form in the template.
func (r *reader) field(span text.Span) (syntax.Expr, string, error) {
	field := "{}"
	if inside := span.Of(r.source); strings.HasSuffix(inside, "!r") || strings.HasSuffix(inside, "!s") {
		field, span.End = "{"+inside[len(inside)-2:]+"}", span.End-2
	}
	span.Start = span.End - len(strings.TrimLeft(span.Of(r.source), " "))
	plain := r.translate(span.Start, span.End)
	line := r.lines.Line(span.Start)
	portion := syntax.FilePortion{Content: plain, FirstLine: int32(line + 1), FirstCol: int32(span.Start - r.lines.Span(line).Start + 1)}
	parsed, err := dialect.ParseExpr("", portion, 0)
	return parsed, field, err
}

func stringAt(at syntax.Position, value string) *syntax.Literal {
	return &syntax.Literal{Token: syntax.STRING, TokenPos: at, Value: value}
}

// decode reads escapes as Codex does: one that means nothing keeps its backslash.
func (l literal) decode(written string) string {
	written = strings.ReplaceAll(written, "\r\n", "\n")
	var value strings.Builder
	for {
		before, after, found := strings.Cut(written, `\`)
		value.WriteString(before)
		if !found || after == "" {
			return value.String()
		}
		decoded, _, tail, err := strconv.UnquoteChar(written[len(before):], 0)
		switch c := after[0]; {
		case c == '"' || c == '\'':
			value.WriteByte(c)
			tail = after[1:]
		case c == '\n' && !l.raw:
			tail = after[1:]
		case l.raw || err != nil:
			value.WriteString(`\` + after[:1])
			tail = after[1:]
		default:
			value.WriteRune(decoded)
		}
		written = tail
	}
}
