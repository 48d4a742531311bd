package syntax

import (
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

// remove deletes the nodes that still exist at the targets.
func (e *editor) remove(targets ...address) error {
	gone := map[*Node]bool{}
	for _, target := range targets {
		if node := e.find(target); node == e.current().Root {
			return cannot("the whole document cannot be removed")
		} else if node != nil {
			gone[node] = true
		}
	}
	e.forget(gone)
	return e.apply(e.current().removal(gone)...)
}

// removal erases every section, pair and element that writes a part of the given nodes.
func (d *Document) removal(gone map[*Node]bool) []text.Edit {
	goes := func(node *Node) bool {
		for ; node != nil && node.Parent != nil; node = node.Parent {
			if gone[node] || node.Parent.Kind == Table && gone[node.Parent.member(node.Key)] {
				return true // a duplicate goes too, or it would take the key's place
			}
		}
		return false
	}
	var edits []text.Edit
	for _, s := range d.sections {
		if goes(s.table) {
			edits = append(edits, d.eraseSection(s))
		}
	}
	for list, items := range d.itemsAround(gone) {
		if !goes(list) {
			edits = append(edits, d.eraseItems(list, items, goes)...)
		}
	}
	return d.keepEnding(joinDeletions(edits))
}

// itemsAround returns all the written items of each container that holds one of the nodes.
func (d *Document) itemsAround(nodes map[*Node]bool) map[*Node][]*Node {
	items := map[*Node][]*Node{}
	for node := range nodes {
		if list := node.container(); list.Kind == Table || list.form == inline {
			items[list] = list.Elements()
		}
	}
	for _, m := range d.mentions {
		if pairs, wanted := items[m.node.container()]; wanted && m.node.form == inline {
			items[m.node.container()] = append(pairs, m.node)
		}
	}
	return items
}

func (d *Document) eraseItems(list *Node, items []*Node, goes func(*Node) bool) []text.Edit {
	var edits []text.Edit
	var lastKept *Node
	for _, item := range items {
		if goes(item) {
			edits = append(edits, d.eraseItem(item)...)
		} else {
			lastKept = item
		}
	}
	if list.form != inline || len(edits) == 0 || !goes(items[len(items)-1]) {
		return edits
	}
	return append(edits, d.closeUp(list, lastKept, items[len(items)-1])...)
}

// closeUp tidies the end of a list whose last item goes.
func (d *Document) closeUp(list, lastKept, last *Node) []text.Edit {
	from, end := list.Span.Start+1, list.Span.End-1
	if lastKept != nil {
		from = lastKept.Span.End
	}
	comma := d.commaAfter(last)
	switch {
	case d.commentsUpTo(from) != d.commentsUpTo(end) || end < last.Span.End:
		if lastKept != nil && comma < 0 && d.commaAfter(lastKept) >= 0 {
			return []text.Edit{replace(d.commaAfter(lastKept), d.commaAfter(lastKept)+1, "")}
		}
		return nil
	case lastKept == nil:
		return []text.Edit{replace(from, end, "")}
	case comma >= 0:
		return nil
	case startsLine(d.Source, int(last.start)) && !isLineEnd(byteAt(d.Source, blanksEnd(d.Source, last.Span.End))):
		return []text.Edit{replace(from, end, "")}
	default:
		return []text.Edit{replace(from, last.Span.End, "")}
	}
}

// eraseItem deletes a pair or an element with the comma after it. A comment beside it stays.
func (d *Document) eraseItem(item *Node) []text.Edit {
	piece := span(int(item.start), item.Span.End)
	comma := d.commaAfter(item)
	if comma >= 0 && comma != blanksEnd(d.Source, piece.End) {
		return []text.Edit{replace(piece.Start, piece.End, ""), replace(comma, comma+1, "")}
	}
	piece.End = max(piece.End, comma+1)
	switch next := byteAt(d.Source, blanksEnd(d.Source, piece.End)); {
	case next == '}' || next == ']':
		return []text.Edit{{Span: piece}}
	case isLineEnd(next) && comma < 0 && item.container().form == inline &&
		d.commentsUpTo(item.container().Span.Start) == d.commentsUpTo(item.container().Span.End):
		return []text.Edit{{Span: piece}} // closeUp takes the line break before it
	default:
		return []text.Edit{erase(d.Source, piece)}
	}
}

// eraseSection deletes a section with its comments and the blank lines that set it off.
func (d *Document) eraseSection(s section) text.Edit {
	lines := d.sectionLines(s)
	if before := len(strings.TrimRight(d.Source[:lines.Start], " \t\r\n")); before > textStart(d.Source) {
		return replace(lineEnd(d.Source, before), lines.End, "")
	}
	rest := strings.TrimLeft(d.Source[lines.End:], " \t\r\n")
	return replace(lines.Start, max(lines.End, lineStart(d.Source, len(d.Source)-len(rest))), "")
}

func joinDeletions(edits []text.Edit) []text.Edit {
	spans := text.Union(mapSlice(edits, func(edit text.Edit) text.Span { return edit.Span }))
	return mapSlice(spans, func(span text.Span) text.Edit { return text.Edit{Span: span} })
}

// keepEnding corrects joined deletions at the two ends of the text, so that it neither starts
// nor ends with new blank lines, nor gains or loses its final line break.
func (d *Document) keepEnding(deletions []text.Edit) []text.Edit {
	if len(deletions) == 0 {
		return nil
	}
	if first := &deletions[0]; first.Start == textStart(d.Source) {
		first.End = len(d.Source) - len(strings.TrimLeft(d.Source[first.End:], "\r\n"))
	}
	last, ending := &deletions[len(deletions)-1], d.eol
	if kept := strings.TrimRight(d.Source[:last.Start], ending); last.End == len(d.Source) {
		if strings.HasSuffix(d.Source, "\n") && kept != "" {
			kept += ending
		}
		last.Start = min(last.Start, len(kept))
	}
	return joinDeletions(deletions)
}
