package syntax

import (
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

// Expectation is what may be typed at a cursor.
type Expectation uint8

// The expectations. Nothing is expected in a comment, or after a complete value.
const (
	ExpectNothing Expectation = iota
	ExpectKey
	ExpectHeader // a part of the key in a TOML header
	ExpectValue
)

// Step leads from a table to one of its members, or from an array to an element.
type Step struct {
	Key     string
	Element bool
}

// Cursor describes a place where someone is typing. The text need not be valid.
type Cursor struct {
	Expect Expectation
	// Path leads to the table that would hold the key, or to the value.
	Path []Step
	// Table is the table that would hold the key, or that holds the value's key. Array is the
	// array that would hold the value. Each is nil if the document does not have it.
	Table, Array *Node
	// Prefix is the decoded text of this key part or value, up to the cursor.
	Prefix string
	// Span is what a completion replaces: the whole key part or value, without the quotes
	// if the cursor is between them. It touches the cursor and lies on one line.
	Span text.Span
	// Quote is the opening quote if the cursor is inside a string: ", ', """ or '''.
	Quote string
	// Followed reports that the rest is already written: the = or : after a key,
	// the ] of a header, or a further dotted part.
	Followed bool
	// OfArray is true in a header with double brackets.
	OfArray bool

	lang   Language
	token  text.Span // Span with its quotes
	closer string    // the closing quote, if it is missing
}

// Keys returns the keys of Path.
func (c Cursor) Keys() []string {
	var keys []string
	for _, step := range c.Path {
		if !step.Element {
			keys = append(keys, step.Key)
		}
	}
	return keys
}

// KeyEdit writes name as the key part at the cursor.
func (c Cursor) KeyEdit(name string) text.Edit { return c.edit(name, FormatKey(c.lang, name)) }

// PairEdit writes name and a value, which is already formatted and may be empty.
// It writes only the key if the rest follows.
func (c Cursor) PairEdit(name, formattedValue string) text.Edit {
	if c.Followed || c.Expect != ExpectKey {
		return c.KeyEdit(name)
	}
	edit := text.Edit{Span: span(c.Span.Start, c.token.End), New: FormatKey(c.lang, name)}
	if inner := c.KeyEdit(name); c.Quote != "" && inner.Span == c.Span {
		edit.New = strings.TrimSuffix(inner.New, c.closer) + c.Quote
	} else {
		edit.Span = c.token
	}
	edit.New += c.lang.pairSeparator() + formattedValue
	return edit
}

// ValueEdit writes the value of a Change at the cursor. A string keeps the quotes that are
// there, where it can; anything else replaces them.
func (c Cursor) ValueEdit(value any) text.Edit {
	whole := FormatValue(c.lang, value)
	if content, ok := value.(string); ok {
		return c.edit(content, whole)
	}
	return text.Edit{Span: c.token, New: whole}
}

func (c Cursor) edit(content, whole string) text.Edit {
	switch {
	case strings.HasPrefix(c.Quote, `"`):
		return text.Edit{Span: c.Span, New: escape(content) + c.closer}
	case strings.HasPrefix(c.Quote, "'") && c.lang == TOML && fitsSingleQuotes(content):
		return text.Edit{Span: c.Span, New: content + c.closer}
	default:
		return text.Edit{Span: c.token, New: whole}
	}
}

// Steps returns the way from the root down to the node.
func (n *Node) Steps() []Step {
	if n == nil || n.Parent == nil {
		return nil
	}
	return append(n.Parent.Steps(), Step{Key: n.Key, Element: n.Parent.Kind == Array})
}
