package preview

import (
	"slices"

	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/policy"
)

// briefItems is how many members of a list a hover names.
const briefItems = 6

// list is the items under one label.
type list struct {
	label string
	items []Row
	// considered counts the candidates for a brief list, and more those that it had no room for.
	considered, more int
}

// full reports whether a brief list has no more room, and if so counts the item at hand.
func (b *builder) full(l *list) bool {
	if l.considered++; b.brief && (len(l.items) >= briefItems || l.considered > 2*briefItems) {
		l.more++
		return true
	}
	return false
}

func (l *list) add(item Phrase, from policy.Origin) { l.items = append(l.items, row("", item, from)) }

// rows gives each item a row, or in a brief preview all of them one.
func (b *builder) rows(lists ...*list) (rows []Row) {
	for _, l := range lists {
		switch {
		case l.empty():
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
	joined := Row{Label: l.label}
	for i, item := range l.items {
		if i > 0 {
			joined.Text = joined.Text.then(", ")
		}
		joined.Text = append(joined.Text, item.Text...)
		for _, origin := range item.From {
			if !slices.ContainsFunc(joined.From, func(known policy.Origin) bool { return sameSetting(known, origin) }) {
				joined.From = append(joined.From, origin)
			}
		}
	}
	switch rules := text.Counted(l.more, "more rule"); {
	case l.more == 0:
	case len(l.items) == 0:
		joined.Text = words("see " + text.Counted(l.considered, "rule"))
	default:
		joined.Text = joined.Text.then("; " + rules)
	}
	return joined
}

func (l *list) empty() bool { return len(l.items)+l.more == 0 }

// sameSetting reports whether two origins are one value, or members of one list or table.
func sameSetting(a, b policy.Origin) bool {
	return a == b || a.Node != nil && b.Node != nil && a.Node.Parent == b.Node.Parent && a.Node.Parent.Parent != nil
}
