package preview

import (
	"slices"
	"strconv"

	"github.com/sbx-ls/sbx-ls/policy"
)

// briefItems is how many members of a list a hover names.
const briefItems = 6

// list is the items under one label.
type list struct {
	label string
	items []Row
	// more counts the items that a brief preview leaves out.
	more int
}

// full reports whether a brief list has no more room, and if so counts the item at hand.
func (b *builder) full(l *list) bool {
	if b.brief && len(l.items) >= briefItems {
		l.more++
		return true
	}
	return false
}

func (l *list) add(text Phrase, from policy.Origin) { l.items = append(l.items, row("", text, from)) }

// rows gives each item a row, or in a brief preview all of them one.
func (b *builder) rows(lists ...*list) (rows []Row) {
	for _, l := range lists {
		switch {
		case len(l.items) == 0:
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
	if l.more > 0 {
		joined.Text = joined.Text.then(" and " + strconv.Itoa(l.more) + " more")
	}
	return joined
}

// sameSetting reports whether two origins are one value, or members of one list or table.
func sameSetting(a, b policy.Origin) bool {
	return a == b || a.Node != nil && b.Node != nil && a.Node.Parent == b.Node.Parent && a.Node.Parent.Parent != nil
}
