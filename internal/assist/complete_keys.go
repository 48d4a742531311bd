package assist

import (
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/schema"
)

func (c *completer) offerKeys() {
	if !c.entry.Accepts(syntax.Table) {
		return
	}
	for _, key := range c.candidateKeys() {
		if member := c.writtenElsewhere(key); member == nil || c.isDotted(member) {
			c.add(c.pair(key.Name, key), key.Name)
		}
	}
	c.offerOtherKeys(c.pair)
}

// candidateKeys returns the table's current keys: the required ones, those about the sandbox,
// then the rest, with unfinished features last.
func (c *completer) candidateKeys() []*schema.Node {
	var ranks [4][]*schema.Node
	for key := range c.entry.KeysFor(c.Table) {
		rank := 2
		switch {
		case !key.Offered() || c.entry.Member(c.Table, key.Name) != key:
			continue
		case key.Required():
			rank = 0
		case key.Has(schema.TagSandbox):
			rank = 1
		case key.Stage() == schema.UnderDevelopment:
			rank = 3
		}
		ranks[rank] = append(ranks[rank], key)
	}
	keys := slices.Concat(ranks[:]...)
	c.Items = slices.Grow(c.Items, len(keys))
	return keys
}

// writtenElsewhere returns the table's member for a key, unless that is the one being typed.
func (c *completer) writtenElsewhere(key *schema.Node) *syntax.Node {
	if member := key.MemberOf(c.Table); member != nil && !member.KeySpan.Touches(c.offset) {
		return member
	}
	return nil
}

// isDotted reports whether a member is a TOML table that further dotted keys may add to.
func (c *completer) isDotted(member *syntax.Node) bool {
	opening := c.doc.Source[member.Span.Start:]
	return member.Kind == syntax.Table && !strings.HasPrefix(opening, "{") && !strings.HasPrefix(opening, "[")
}

// offerOtherKeys offers keys for a table that takes any: the format's own, and paths.
func (c *completer) offerOtherKeys(item func(name string, entry *schema.Node) Completion) {
	for _, suggestion := range c.suggestions() {
		member := c.Table.Get(suggestion.Text)
		if c.Expect == syntax.ExpectKey && member != nil && !member.KeySpan.Touches(c.offset) {
			continue
		}
		completion := item(suggestion.Text, c.entry.Member(c.Table, suggestion.Text))
		completion.Detail = suggestion.Detail
		if suggestion.Partial {
			completion.Edit = c.KeyEdit(suggestion.Text)
			completion.Back, completion.More = insideQuotes(completion.Edit), true
		}
		c.add(completion, suggestion.Text)
	}
	if c.entry.Rest.Has(schema.TagKeyPath) {
		c.offerPaths(c.entry.Rest)
	}
}

func keyItem(name string, entry *schema.Node) Completion {
	item := Completion{Label: name, Kind: CompletesKey}
	if entry == nil {
		return item
	}
	if entry.Types == schema.Table {
		item.Kind = CompletesTable
	}
	item.Detail, item.Documentation = entry.Types.String(), entry.Doc
	if value, ok := entry.Default(); ok {
		item.Detail += ", default " + value
	}
	if stage := entry.Stage(); stage != "" {
		item.Detail += " (" + stage + ")"
	}
	return item
}

// pair writes a key with the start of its value. A TOML table continues with a dot, because
// a header written here would capture the keys below it.
func (c *completer) pair(name string, entry *schema.Node) Completion {
	item := keyItem(name, entry)
	switch {
	case c.Followed:
		item.Edit = c.KeyEdit(name)
	case item.Kind == CompletesTable && c.doc.Language == syntax.TOML && c.Quote == "":
		item.Edit, item.More = c.KeyEdit(name), true
		item.Edit.New += "."
	default:
		blank := blankValue(entry)
		item.Edit, item.Back, item.More = c.PairEdit(name, blank), len(blank)/2, hasChoices(entry)
	}
	return item
}

// blankValue is an empty value of the entry's most usual type, to be typed into at its middle.
func blankValue(entry *schema.Node) string {
	switch {
	case entry == nil || entry.Types&(schema.Bool|schema.Integer) != 0:
		return ""
	case entry.Accepts(syntax.String):
		return `""`
	case entry.Accepts(syntax.Array) && entry.Elem.Accepts(syntax.String):
		return `[""]`
	case entry.Accepts(syntax.Array):
		return "[]"
	}
	return "{}"
}

func hasChoices(entry *schema.Node) bool {
	if entry == nil {
		return false
	}
	for range entry.Values() {
		return true
	}
	return entry.Types&(schema.Bool|schema.Table) != 0 || entry.Has(schema.TagPath) || hasChoices(entry.Elem)
}

func (c *completer) offerHeaders() {
	if !c.entry.Accepts(syntax.Table) {
		return
	}
	for _, key := range c.candidateKeys() {
		member := c.writtenElsewhere(key)
		if c.endsHeader(key, member) || c.continuesHeader(key, member) {
			c.add(c.header(key.Name, key), key.Name)
		}
	}
	if rest := c.entry.Rest; rest.Accepts(syntax.Table) {
		c.offerMembers(rest)
		c.offerOtherKeys(c.header)
	}
}

// endsHeader reports whether key, which the file may hold as member, can be this header's last part.
func (c *completer) endsHeader(key *schema.Node, member *syntax.Node) bool {
	if c.OfArray {
		return key.Accepts(syntax.Array) && key.Elem.Accepts(syntax.Table)
	}
	return key.Accepts(syntax.Table) && member == nil
}

// continuesHeader reports whether this header can go on below key.
func (c *completer) continuesHeader(key *schema.Node, member *syntax.Node) bool {
	if member.Is(syntax.Array) && key.Elem != nil {
		key = key.Elem
	} else if member != nil && member.Kind != syntax.Table {
		return false
	}
	if !key.Accepts(syntax.Table) {
		return false
	}
	for inner := range key.Keys() {
		if inner.Offered() && c.endsHeader(inner, nil) {
			return true
		}
	}
	return !c.OfArray && key.Rest.Accepts(syntax.Table)
}

// offerMembers offers the names that the file has already given, so that a header can go on below one.
func (c *completer) offerMembers(rest *schema.Node) {
	if !c.continuesHeader(rest, nil) {
		return
	}
	limit := len(c.Items) + MaxListed
	for _, member := range c.Table.Members() {
		if member.Kind != syntax.Table || member.KeySpan.Touches(c.offset) || c.entry.Key(member.Key) != nil ||
			!strings.HasPrefix(member.Key, c.Prefix) {
			continue
		}
		c.Incomplete = true
		if len(c.Items) == limit {
			return
		}
		c.add(c.header(member.Key, rest), member.Key)
	}
}

// header writes one part of a header. It closes the header only where nothing more can follow.
func (c *completer) header(name string, entry *schema.Node) Completion {
	item := keyItem(name, entry)
	item.Kind, item.Edit = CompletesTable, c.KeyEdit(name)
	if !c.Followed && c.Quote == "" && !c.continuesHeader(entry, nil) && c.endsHeader(entry, c.Table.Get(name)) {
		item.Edit.New += "]"
		if c.OfArray {
			item.Edit.New += "]"
		}
	}
	return item
}
