package syntax

import (
	"reflect"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

func (e *editor) move(from, to address) error {
	node := e.find(from)
	switch {
	case len(from) == 0 || len(to) == 0:
		return cannot("the whole document cannot be moved or replaced")
	case slices.Equal(from, to):
		return nil
	case e.find(to) != nil && !to.within(from):
		return e.merge(from, to)
	case !node.KeySpan.Empty() && slices.Equal(from[:len(from)-1], to[:len(to)-1]):
		return e.rename(from, to[len(to)-1].key)
	case node.form == inline:
		return e.moveItem(from, to)
	case e.canRenameHeaders(node, to):
		e.retarget(from, to)
		return e.apply(e.current().renameHeaders(node, to.keys())...)
	case node.Kind == Table && len(node.Children) > 0 && !to.within(from):
		return e.moveMembers(from, to)
	default:
		return e.relocate(from, to, node.Value())
	}
}

// merge moves a node onto a key that is set. Tables and arrays join, and no value is lost.
func (e *editor) merge(from, to address) error {
	node, taken := e.find(from), e.find(to)
	switch {
	case from.within(to):
	case node.Kind == Table && taken.Kind == Table:
		return e.moveMembers(from, to)
	case node.Kind == Array && taken.Kind == Array:
		if err := e.appendTo(to, mapSlice(node.Children, (*Node).Value)); err != nil {
			return err
		}
		return e.remove(from)
	case reflect.DeepEqual(node.Value(), taken.Value()):
		return e.remove(from)
	}
	return cannot("`%s` is already set", FormatPath(e.current().Language, taken.Path()))
}

func (e *editor) moveMembers(from, to address) error {
	for _, member := range e.find(from).Children {
		if e.find(from.member(member.Key)) == nil {
			return cannot("fix its syntax first")
		}
		if err := e.move(from.member(member.Key), to.member(member.Key)); err != nil {
			return err
		}
	}
	e.retarget(from, to)
	return e.remove(from)
}

// relocate removes a node, and sets value in its new place.
func (e *editor) relocate(from, to address, value any) error {
	before := slices.Clone(e.targets)
	if err := e.remove(from); err != nil {
		return err
	}
	for i, target := range before {
		if target.within(from) {
			e.targets[i] = slices.Concat(to, target[len(from):])
		}
	}
	return e.set(to, value)
}

// canRenameHeaders reports whether a table is written only by headers, and may have headers at to.
func (e *editor) canRenameHeaders(node *Node, to address) bool {
	if node.form == dotted || node.KeySpan.Empty() {
		return false
	}
	for above, _ := e.nearest(to); above != nil; above = above.Parent {
		if above.Kind != Table || above.form == inline || above.form == dotted {
			return false
		}
	}
	return true
}

func (d *Document) renameHeaders(table *Node, path []string) []text.Edit {
	return mapSlice(d.KeySpans(table), func(key text.Span) text.Edit {
		header := d.sections[d.sectionAt(key.Start)]
		firstPart := d.mentions[d.mentionsUpTo(int(header.start))]
		return replace(min(int(firstPart.start), key.Start), key.End, FormatPath(TOML, path))
	})
}

// cargo is the text that a pair takes with it.
type cargo struct {
	value, indent string
	above         []string
	beside        string
}

// moveItem moves the text of a value, so that its spelling and its comments stay as they are.
func (e *editor) moveItem(from, to address) error {
	d, node := e.current(), e.find(from)
	load := cargo{value: node.Span.Of(d.Source), indent: indentAt(d.Source, int(node.start))}
	var comments []text.Edit
	for _, comment := range d.commentsAbove(int(node.start)) {
		load.above, comments = append(load.above, comment.Of(d.Source)), append(comments, erase(d.Source, comment))
	}
	if comment, ok := d.commentBeside(node); ok && startsLine(d.Source, int(node.start)) {
		load.beside = d.Source[blanksStart(d.Source, comment.Start):comment.End]
		comments = append(comments, erase(d.Source, comment))
	}
	if err := e.apply(comments...); err != nil {
		return err
	}
	if err := e.relocate(from, to, Literal("0")); err != nil {
		return err
	}
	if node = e.find(to); node == nil {
		return cannot("fix its syntax first")
	}
	return e.apply(e.current().unload(node, load)...)
}

// unload puts a moved value and its comments in the place that node holds for them.
func (d *Document) unload(node *Node, load cargo) []text.Edit {
	first := node // the item that starts the line, and so can have comments above it
	for first.Parent != nil && !startsLine(d.Source, int(first.start)) {
		first = first.container()
	}
	indent := indentAt(d.Source, int(first.start))
	if !strings.Contains(load.value, `"""`) && !strings.Contains(load.value, "'''") {
		load.value = strings.ReplaceAll(load.value, "\n"+load.indent, "\n"+indent)
	}
	edits := []text.Edit{{Span: node.Span, New: load.value}}
	if end := d.afterItem(node); isLineEnd(byteAt(d.Source, end)) {
		edits = append(edits, insert(end, load.beside))
	} else if load.beside != "" {
		load.above = append(load.above, strings.TrimSpace(load.beside))
	}
	for _, comment := range load.above {
		edits = append(edits, insert(int(first.start), comment+d.eol+indent))
	}
	return edits
}
