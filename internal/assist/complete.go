package assist

import (
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/policy/format"
	"github.com/sbx-ls/sbx-ls/schema"
)

// MaxListed is the most files, or names from the document itself, that one completion lists.
const MaxListed = 200

// CompletionKind says what a Completion inserts.
type CompletionKind uint8

// The kinds of Completion.
const (
	CompletesKey CompletionKind = iota + 1
	CompletesTable
	CompletesValue
	CompletesFile
	CompletesFolder
)

// Completion is one thing that could be typed at a cursor.
type Completion struct {
	Label string
	Kind  CompletionKind
	// Detail is plain text, and Documentation is Markdown.
	Detail, Documentation string
	// Edit lies on one line and touches the cursor.
	Edit text.Edit
	// Filter is what the text from the start of Edit to the cursor should be matched against.
	Filter string
	// Back is how many bytes before the end of the new text the cursor should be left,
	// for an editor that takes snippets.
	Back int
	// More means that there is more to complete once this one is accepted.
	More bool
}

// Completions are in the order in which they should be shown. The editor filters them.
type Completions struct {
	Items []Completion
	// Incomplete means that the list depends on what is typed, and must be asked for again.
	Incomplete bool
}

// Complete returns what could be typed at offset. The file need not be valid.
func (f File) Complete(offset int) Completions {
	doc := f.Layer.Doc
	if doc == nil {
		return f.completeText(offset)
	}
	c := completer{file: f, doc: doc, offset: offset, Cursor: doc.CursorAt(offset)}
	c.findEntry(f.Layer.Dialect.Catalogue())
	switch c.Expect {
	case syntax.ExpectKey:
		c.offerKeys()
	case syntax.ExpectHeader:
		c.offerHeaders()
	case syntax.ExpectValue:
		c.offerValues()
	case syntax.ExpectNothing:
	}
	return c.Completions
}

func (f File) completeText(offset int) Completions {
	var list Completions
	if assistant, ok := f.Assistant.(format.TextCompleter); ok {
		span, suggestions := assistant.CompleteText(f.Layer, offset)
		for _, s := range suggestions {
			edit := text.Edit{Span: span, New: s.Text}
			list.Items = append(list.Items, Completion{Label: s.Text, Kind: CompletesValue, Detail: s.Detail, Edit: edit, Filter: s.Text, More: s.Partial})
		}
	}
	return list
}

type completer struct {
	syntax.Cursor
	Completions
	file   File
	doc    *syntax.Document
	offset int
	// entry describes the table that would hold the key, or the value. It is nil if unknown.
	entry *schema.Node
}

func (c *completer) findEntry(root *schema.Node) {
	c.entry = root
	for i, step := range c.Path {
		switch {
		case c.entry == nil:
			return
		case step.Element:
			c.entry = c.entry.Elem
		case c.Expect == syntax.ExpectValue && i == len(c.Path)-1:
			c.entry = c.entry.Member(c.Table, step.Key)
		default:
			c.entry = c.entry.Member(nil, step.Key)
		}
	}
}

// add fills in the filter: typed is the whole key or string that the item stands for.
func (c *completer) add(item Completion, typed string) {
	item.Filter = typed
	if item.Edit.Start < c.Span.Start {
		item.Filter = c.doc.Source[item.Edit.Start:c.Span.Start] + typed
	}
	c.Items = append(c.Items, item)
}

func (c *completer) offered(label string) bool {
	return slices.ContainsFunc(c.Items, func(item Completion) bool { return item.Label == label })
}

// suggestions returns what the format knows beyond its catalogue.
func (c *completer) suggestions() []format.Suggestion {
	assistant, ok := c.file.Assistant.(format.Completer)
	if !ok {
		return nil
	}
	suggestions := assistant.Complete(c.file.Layer, c.Keys(), c.Expect != syntax.ExpectValue, c.Prefix)
	c.Incomplete = c.Incomplete || len(suggestions) > 0
	return slices.DeleteFunc(slices.Clone(suggestions), func(s format.Suggestion) bool { return c.offered(s.Text) })
}

// stringEdit writes a string as the key or the value at the cursor.
func (c *completer) stringEdit(content string) text.Edit {
	if c.Expect == syntax.ExpectValue {
		return c.ValueEdit(content)
	}
	return c.KeyEdit(content)
}

// insideQuotes returns the Back that keeps the cursor inside the string that an edit writes.
func insideQuotes(edit text.Edit) int {
	if strings.HasSuffix(edit.New, `"`) || strings.HasSuffix(edit.New, "'") {
		return 1
	}
	return 0
}
