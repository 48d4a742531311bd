package preview

import (
	"slices"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/policy"
)

// briefItems is how many members of a list a hover names.
func (b *builder) briefItems() int {
	if b.policy.Tools != nil {
		return 3
	}
	return 6
}

// list is the items under one label.
type list struct {
	label string
	items []Row
	// considered counts the candidates for a brief list, and more those that it had no room for.
	considered, more int
}

// full reports whether a brief list has no more room, and if so counts the item at hand.
func (b *builder) full(l *list) bool {
	if l.considered++; b.brief && l.considered > b.briefItems() {
		l.more++
		return true
	}
	return false
}

func (l *list) add(item Phrase, from policy.Origin) { l.items = append(l.items, row("", item, from)) }

// rows gives each item a row. A brief preview gives each list one, or all the lists together if it
// has both file tools and the shell to tell of.
func (b *builder) rows(lists ...*list) (rows []Row) {
	for _, l := range lists {
		switch {
		case l.empty():
		case b.brief && b.policy.Tools != nil && rows != nil:
			rows[0].extend("; "+l.label+" ", l.joined())
		case b.brief:
			rows = append(rows, l.joined())
		default:
			l.items[0].Label = l.label
			rows = append(rows, l.items...)
		}
	}
	return rows
}

func (l *list) joined() Row {
	if len(l.items) == 1 && l.more == 0 {
		return Row{l.label, l.items[0].Text, l.items[0].From}
	}
	joined := Row{Label: l.label, Text: make(Phrase, 0, 2*len(l.items)+1)}
	for _, item := range l.items {
		joined.extend(", ", item)
	}
	switch {
	case l.more == 0:
	case len(l.items) == 0:
		joined.Text = words("see " + text.Counted(l.considered, "rule"))
	default:
		joined.Text = joined.Text.then(" and " + text.Counted(l.more, "more rule"))
	}
	return joined
}

// extend adds another row's text and origins.
func (r *Row) extend(separator string, other Row) {
	if len(r.Text) > 0 {
		r.Text = r.Text.then(separator)
	}
	r.Text = append(r.Text, other.Text...)
	for _, origin := range other.From {
		if !slices.ContainsFunc(r.From, func(known policy.Origin) bool { return sameSetting(known, origin) }) {
			r.From = append(r.From, origin)
		}
	}
}

func (l *list) empty() bool { return len(l.items)+l.more == 0 }

// sameSetting reports whether two origins are one value, or members of one list, such as a table of paths.
func sameSetting(a, b policy.Origin) bool {
	return a == b || a.Node != nil && b.Node != nil && a.Node.Parent == b.Node.Parent && (a.Node.Parent.Is(syntax.Array) || isNested(a.Node.Parent))
}

// isNested reports whether a table lies in another, as the tables that list paths or hosts do.
func isNested(table *syntax.Node) bool {
	return table != nil && table.Parent != nil && table.Parent.Parent != nil
}
