package assist

import (
	"cmp"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/markdown"
	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/schema"
)

// longestValueList is the most allowed values that a description explains one by one.
const longestValueList = 8

// Meaning is the catalogue's part of a hover.
type Meaning struct {
	// Markdown shows a value only if it is a listed word, a boolean or a number.
	Markdown string
	// Span is the key or the value that is described, and Node its place in the tree.
	Span text.Span
	Node *syntax.Node
	// Sandbox means that the key shapes what the agent may do, so the effective permissions belong with it.
	Sandbox bool
	// Gist is the length of the part of Markdown that says what the setting does as written.
	Gist int
}

// Describe explains the key or value at offset. It reports false where the catalogue has no entry.
func (f File) Describe(offset int) (Meaning, bool) {
	if f.Layer.Doc == nil {
		return Meaning{}, false
	}
	root := f.Layer.Dialect.Catalogue()
	node, onKey := f.Layer.Doc.NodeAt(offset)
	entry := schema.Lookup(root, node)
	if entry == nil || node.Parent == nil {
		return Meaning{}, false
	}
	member := node
	for member.Parent.Is(syntax.Array) && member.Parent.Parent != nil {
		member = member.Parent
	}
	d := description{member: member, key: schema.Lookup(root, member), node: node, entry: entry}
	d.table = schema.Lookup(root, member.Parent)
	d.agent, _ = root.Attribute("agent")
	meaning := Meaning{Span: node.Span, Node: node, Sandbox: d.key.Has(schema.TagSandbox)}
	meaning.Markdown, meaning.Gist = d.markdown()
	if onKey {
		meaning.Span = f.keyAt(node, offset)
	}
	return meaning, true
}

// keyAt returns the mention of a table's key that touches offset, as it may be written many times.
func (f File) keyAt(node *syntax.Node, offset int) text.Span {
	if !node.KeySpan.Touches(offset) {
		for _, span := range f.Layer.Doc.KeySpans(node) {
			if span.Touches(offset) {
				return span
			}
		}
	}
	return node.KeySpan
}

// A description is about node, which is member itself or an element of it.
type description struct {
	member, node      *syntax.Node
	table, key, entry *schema.Node
	agent             string
}

func (d description) markdown() (whole string, gist int) {
	paragraphs := []string{d.heading(), d.meaning(), d.retirement(d.key), d.facts(), d.choices()}
	opening := paragraphs[:3]
	if value := d.value(); value != nil && value.Doc != "" && d.key.Retired() == "" {
		opening = paragraphs[:1]
	}
	return markdown.Paragraphs(paragraphs), len(markdown.Paragraphs(opening))
}

// heading names the key and its value, and says what that value means.
func (d description) heading() string {
	heading := "**" + d.member.Key + "**"
	if d.key == d.table.Rest || d.key == d.table.Elem {
		heading = "**" + markdown.Code(d.member.Key) + "**"
	}
	value := d.value()
	switch {
	case value.Retired() != "":
		return heading + " = `" + d.node.Text + "`: " + d.retirement(value)
	case value != nil && value.Doc != "":
		return heading + " = `" + d.node.Text + "`: " + value.Doc
	case value != nil, d.node.Kind == syntax.Bool, d.node.Kind == syntax.Integer && d.entry.Types&^schema.Number == 0:
		return heading + " = `" + d.node.Text + "`"
	}
	return heading
}

// value returns the catalogue's entry for the string that is written, if it has one.
func (d description) value() *schema.Node {
	if word, ok := d.node.Str(); ok {
		return d.entry.Value(word)
	}
	return nil
}

func (d description) meaning() string {
	switch {
	case d.key.Retired() != "":
		return ""
	case d.key == d.table.Rest:
		return cmp.Or(d.key.Doc, d.table.Doc)
	}
	return cmp.Or(d.key.Doc, d.entry.Doc)
}

func (d description) retirement(entry *schema.Node) string {
	if entry.Retired() == "" {
		return ""
	}
	notice := "**Retired:** " + cmp.Or(d.agent, "the agent") + " " + entry.Retired().Phrase() + "."
	if replacement := entry.Replacement(); replacement != "" {
		notice += " Use `" + strings.TrimPrefix(replacement, "/") + "`."
	}
	return strings.TrimSpace(notice + " " + entry.Doc)
}

func (d description) facts() string {
	if d.key.Retired() != "" {
		return ""
	}
	var facts []string
	if d.key.Name != d.member.Key && d.table.Key(d.member.Key) == d.key {
		facts = append(facts, "Another name for `"+d.key.Name+"`.")
	}
	if d.key.Types != schema.Table && d.key.Types != schema.Any && !d.listsChoices() {
		facts = append(facts, "Takes "+markdown.Text(d.key.Expectation())+".")
	}
	if standard, ok := d.key.Default(); ok {
		facts = append(facts, "Default: "+markdown.Code(standard)+".")
	}
	if d.key.Required() {
		facts = append(facts, "Required.")
	}
	if stage := d.key.Stage(); stage != "" {
		facts = append(facts, "Stage: "+stage+".")
	}
	return strings.Join(facts, " ")
}

// listsChoices reports whether the values are explained one by one. That is left out once a listed
// value is chosen, to keep the hover short.
func (d description) listsChoices() bool {
	count, explained := 0, false
	for value := range d.entry.Values() {
		count++
		explained = explained || value.Doc != ""
	}
	return explained && count <= longestValueList && d.node.Kind != syntax.Table && d.key.Retired() == "" &&
		(d.value() == nil || d.value().Retired() != "")
}

func (d description) choices() string {
	if !d.listsChoices() {
		return ""
	}
	var lines []string
	for value := range d.entry.Values() {
		if value.Offered() {
			lines = append(lines, strings.TrimSuffix("- `"+value.Name+"`: "+value.Doc, ": "))
		}
	}
	return strings.Join(lines, "\n")
}
