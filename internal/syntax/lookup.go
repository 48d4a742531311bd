package syntax

import (
	"sort"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

// NodeAt returns the node whose key, or else the innermost node whose value, touches offset.
// Between the lines of a TOML section, and outside a JSON value, there is none.
func (d *Document) NodeAt(offset int) (node *Node, onKey bool) {
	node = d.Root
	if i := d.mentionsUpTo(offset); i > 0 {
		last := d.mentions[i-1]
		if offset <= int(last.end) {
			return d.listed(last.node), true
		}
		node = last.node
	}
	for node != nil && (!node.Span.Touches(offset) || node == d.Root && d.Language == TOML) {
		node = node.Parent
	}
	for node.Is(Array) {
		element := node.elementUpTo(offset)
		if element == nil || !element.Span.Touches(offset) {
			break
		}
		node = element
	}
	return d.listed(node), false
}

// elementUpTo returns the last element that starts at or before offset.
func (n *Node) elementUpTo(offset int) *Node {
	if i := n.elementsUpTo(offset); i > 0 {
		return n.Children[i-1]
	}
	return nil
}

func (n *Node) elementsUpTo(offset int) int {
	elements := n.Elements()
	return sort.Search(len(elements), func(i int) bool { return elements[i].Span.Start > offset })
}

// mentionsUpTo counts the mentions that start at or before offset.
func (d *Document) mentionsUpTo(offset int) int {
	return sort.Search(len(d.mentions), func(i int) bool { return int(d.mentions[i].start) > offset })
}

// listed drops a node that was set aside below an unfinished header.
func (d *Document) listed(node *Node) *Node {
	if node.within(d.Root) {
		return node
	}
	return nil
}

// within reports whether the node is ancestor or lies below it.
func (n *Node) within(ancestor *Node) bool {
	for n != nil && n != ancestor {
		n = n.Parent
	}
	return n != nil
}

// sectionAt returns the index of the TOML section that holds offset.
func (d *Document) sectionAt(offset int) int {
	return max(0, sort.Search(len(d.sections), func(i int) bool { return int(d.sections[i].start) > offset })-1)
}

// KeySpans returns every place where the key of node is written, in source order.
func (d *Document) KeySpans(node *Node) []text.Span {
	if node == nil || node.KeySpan.Empty() {
		return nil
	}
	if node.form == inline {
		return []text.Span{node.KeySpan}
	}
	var spans []text.Span
	for _, m := range d.mentions {
		if m.node == node {
			spans = append(spans, m.span())
		}
	}
	return spans
}

// Extent covers a node from its key through its value. For a TOML table it runs from the first
// header or key through the last member, so it contains the extents of all its children.
func (d *Document) Extent(node *Node) text.Span {
	if node == nil {
		return text.Span{}
	}
	extent := span(int(node.start), node.Span.End)
	if node.form != inline {
		for _, child := range node.Children {
			inner := d.Extent(child)
			extent = span(min(extent.Start, inner.Start), max(extent.End, inner.End))
		}
	}
	return extent
}
