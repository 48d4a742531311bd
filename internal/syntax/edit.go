package syntax

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

// ErrCannotEdit is in every error of Edits.
var ErrCannotEdit = errors.New("cannot edit the file")

func cannot(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrCannotEdit, fmt.Sprintf(format, args...))
}

// Edits turns changes into ordered edits of Source that do not overlap. Each change sees the
// result of those before it, while its Node is one of this document. Edits keeps layout and
// comments, except for the comments of a removed table, and never adds a syntax error.
// To create a file, edit the parse of an empty one.
func (d *Document) Edits(changes ...Change) ([]text.Edit, error) {
	e, err := d.edit(changes)
	if err != nil {
		return nil, err
	}
	if breakage(e.current()) > breakage(d) || breakage(d) > 0 && e.lostLast(changes) {
		return nil, cannot("the result would not be valid; fix its syntax first")
	}
	return e.edits, nil
}

// lostLast reports whether the last change set a key that the result lacks, as inside an open string.
func (e *editor) lostLast(changes []Change) bool {
	if len(changes) == 0 {
		return false
	}
	set, ok := changes[len(changes)-1].(Set)
	return ok && e.current().Root.Get(set.Path...) == nil
}

// UncheckedEdits is Edits for a caller that parses the result itself. A simple change then costs no parse.
func (d *Document) UncheckedEdits(changes ...Change) ([]text.Edit, error) {
	e, err := d.edit(changes)
	if err != nil {
		return nil, err
	}
	return e.edits, nil
}

func (d *Document) edit(changes []Change) (*editor, error) {
	e := &editor{doc: d, targets: make([]address, len(changes))}
	for i, change := range changes {
		if node, needed := nodeOf(change); needed {
			e.targets[i] = addressOf(node)
			if found := e.find(e.targets[i]); found == nil || found.Span != node.Span {
				return nil, cannot("the setting is not part of it")
			}
		}
	}
	for len(changes) > 0 {
		n, err := e.change(changes)
		if err != nil {
			return nil, err
		}
		changes, e.targets = changes[n:], e.targets[n:]
	}
	e.edits = slices.DeleteFunc(slices.Clone(e.edits), func(edit text.Edit) bool { return edit.Of(d.Source) == edit.New })
	return e, nil
}

func breakage(d *Document) (errors int) {
	for _, e := range d.Errors {
		if e.Kind != Empty {
			errors++
		}
	}
	return errors
}

func nodeOf(change Change) (node *Node, needed bool) {
	switch change := change.(type) {
	case Replace:
		return change.Node, true
	case Remove:
		return change.Node, true
	case Rename:
		return change.Node, true
	case Move:
		return change.Node, true
	default:
		return nil, false
	}
}

// editor makes changes one after another, and parses again when it needs the result.
type editor struct {
	doc     *Document   // the text that was last parsed
	pending []text.Edit // from that text to the current one
	edits   []text.Edit // from the original text to the current one
	targets []address   // of the nodes of the changes still to make
}

func (e *editor) current() *Document {
	if e.pending != nil {
		source, _ := text.Apply(e.doc.Source, e.pending) // apply has checked them
		eol := e.doc.eol
		e.doc, e.pending = Parse(e.doc.Language, source), nil
		e.doc.eol = eol // a removal may have left no line to tell it by
	}
	return e.doc
}

// change makes the first change, or a run of like ones, and returns how many it made.
func (e *editor) change(changes []Change) (n int, err error) {
	target := e.targets[0]
	switch change := changes[0].(type) {
	case Set:
		if n, err = e.addStrings(changes); n > 0 {
			return n, err
		}
		return 1, e.set(addressAt(change.Path), change.Value)
	case Append:
		return 1, e.appendTo(addressAt(change.Path), change.Values)
	case Remove:
		for n < len(changes) && reflect.TypeOf(changes[n]) == reflect.TypeFor[Remove]() {
			n++
		}
		return n, e.remove(e.targets[:n]...)
	case nil:
		return 1, nil
	}
	if e.find(target) == nil {
		return 0, cannot("an earlier change removes the setting")
	}
	switch change := changes[0].(type) {
	case Rename:
		return 1, e.rename(target, change.Key)
	case Move:
		return 1, e.move(target, addressAt(change.Path))
	case Replace:
		if n, err = e.replaceScalars(changes); n > 0 {
			return n, err
		}
		return 1, e.set(target, change.Value)
	default:
		return 0, cannot("%T is not a change", change)
	}
}

// replaceScalars makes a run of string replacements at once, since a fix may touch thousands.
func (e *editor) replaceScalars(changes []Change) (n int, err error) {
	var edits []text.Edit
	seen := map[*Node]bool{}
	for i, change := range changes {
		replacement, _ := change.(Replace)
		content, ok := replacement.Value.(string)
		node := e.find(e.targets[i])
		if !ok || !node.Is(String) || seen[node] {
			break
		}
		seen[node] = true
		edits = append(edits, e.current().replaceValue(node, content))
	}
	return len(edits), e.apply(edits...)
}

// addStrings adds a run of new keys to one section at once, since a fix may add thousands.
func (e *editor) addStrings(changes []Change) (n int, err error) {
	doc, seen := e.current(), map[string]bool{}
	var table, last *Node
	var edits []text.Edit
	for _, change := range changes {
		set, _ := change.(Set)
		if _, ok := set.Value.(string); !ok || len(set.Path) == 0 {
			break
		}
		parent, key := e.find(addressAt(set.Path[:len(set.Path)-1])), set.Path[len(set.Path)-1]
		if table == nil && parent.Is(Table) && parent.form == headed {
			table, last = parent, doc.lastPair(parent, parent)
		}
		if last == nil || parent != table || seen[key] || table.member(key) != nil {
			break
		}
		seen[key] = true
		edits = append(edits, doc.pairAfter(last, FormatKey(TOML, key), set.Value))
	}
	return len(edits), e.apply(edits...)
}

func (e *editor) apply(edits ...text.Edit) error {
	if len(edits) == 0 {
		return nil
	}
	edits, err := text.Ordered(e.current().Source, edits)
	if err != nil {
		return cannot("%v", err)
	}
	e.pending = edits
	if len(e.edits) == 0 {
		e.edits = edits
		return nil
	}
	for _, edit := range slices.Backward(edits) {
		e.edits = compose(e.edits, edit)
	}
	return nil
}

// compose adds next, which addresses the text after edits, to edits of the text before them.
func compose(edits []text.Edit, next text.Edit) []text.Edit {
	first, shift := 0, 0
	growth := func(edit text.Edit) int { return len(edit.New) - (edit.End - edit.Start) }
	for ; first < len(edits) && edits[first].Start+shift+len(edits[first].New) < next.Start; first++ {
		shift += growth(edits[first])
	}
	merged, last := replace(next.Start-shift, next.End-shift, next.New), first
	for ; last < len(edits) && edits[last].Start+shift <= next.End; last++ {
		edit := edits[last]
		start := edit.Start + shift
		if start < next.Start {
			merged.Start, merged.New = edit.Start, edit.New[:next.Start-start]+merged.New
		}
		shift += growth(edit)
		merged.End = next.End - shift
		if next.End < start+len(edit.New) {
			merged.End, merged.New = edit.End, merged.New+edit.New[next.End-start:]
		}
	}
	return slices.Replace(edits, first, last, merged)
}

func (e *editor) rename(target address, key string) error {
	node := e.find(target)
	switch {
	case node.KeySpan.Empty():
		return cannot("only a key can be renamed")
	case key == node.Key:
		return nil
	case node.Parent.member(key) != nil:
		return cannot("`%s` is already set", FormatPath(e.current().Language, node.Parent.member(key).Path()))
	}
	e.retarget(target, target[:len(target)-1].member(key))
	return e.apply(mapSlice(e.current().KeySpans(node), func(where text.Span) text.Edit {
		return text.Edit{Span: where, New: FormatKey(e.current().Language, key)}
	})...)
}
