package assist

import (
	"slices"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/schema"
)

func (c *completer) offerValues() {
	for value := range c.entry.Values() {
		if value.Offered() && !c.arrayHolds(value.Name) {
			c.addValue(value.Name, value.Name, value.Doc)
		}
	}
	if c.entry.Accepts(syntax.Bool) && c.entry.Types != schema.Any && (c.Quote == "" || !c.entry.Accepts(syntax.String)) {
		c.addValue("true", true, "")
		c.addValue("false", false, "")
	}
	for _, suggestion := range c.suggestions() {
		item := Completion{Label: suggestion.Text, Kind: CompletesValue, Detail: suggestion.Detail, Edit: c.ValueEdit(suggestion.Text)}
		if suggestion.Partial {
			item.Back, item.More = insideQuotes(item.Edit), true
		}
		c.add(item, suggestion.Text)
	}
	if c.entry.Has(schema.TagPath) && c.entry.Accepts(syntax.String) {
		c.offerPaths(c.entry)
	}
	if c.entry != nil && c.Quote == "" && c.Span.Empty() {
		c.offerBlanks()
	}
}

func (c *completer) addValue(label string, value any, documentation string) {
	item := Completion{Label: label, Kind: CompletesValue, Documentation: documentation, Edit: c.ValueEdit(value)}
	if standard, ok := c.entry.Default(); ok && standard == label {
		item.Detail = "default"
	}
	c.add(item, label)
}

// offerBlanks offers a beginning where nothing is typed yet: brackets, or a number's default.
func (c *completer) offerBlanks() {
	if standard, ok := c.entry.Default(); ok && c.entry.Types&^schema.Number == 0 {
		c.addValue(standard, syntax.Literal(standard), "")
	}
	if c.entry.Types == schema.Any {
		return
	}
	for _, blank := range [...]struct {
		kind     syntax.Kind
		brackets string
	}{{syntax.Array, "[]"}, {syntax.Table, "{}"}} {
		if c.entry.Accepts(blank.kind) {
			edit := c.ValueEdit(syntax.Literal(blank.brackets))
			c.add(Completion{Label: blank.brackets, Kind: CompletesValue, Edit: edit, Back: 1, More: true}, blank.brackets)
		}
	}
}

func (c *completer) arrayHolds(value string) bool {
	return slices.ContainsFunc(c.Array.Elements(), func(element *syntax.Node) bool {
		return element.Text == value && !element.Span.Touches(c.offset)
	})
}
