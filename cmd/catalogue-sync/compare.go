package main

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/schema"
)

type mark rune

const (
	mergeable mark = '+'
	manual    mark = '!'
	onlyOurs  mark = '-'
)

// A difference is one line of the report. A mergeable one rewrites the line of entry,
// or adds lines below it.
type difference struct {
	mark       mark
	path, what string

	entry   *schema.Node
	rewrite func(words []string) []string
	lines   []string
}

type comparison struct {
	differences []difference
	// users are the compared entries that refer to each definition.
	users map[*schema.Node][]*schema.Node
}

func compareSchema(root *schema.Node, text []byte) ([]difference, error) {
	upstream, err := readSchema(text)
	if err != nil {
		return nil, err
	}
	c := comparison{users: map[*schema.Node][]*schema.Node{}}
	c.compare(root, upstream, "")
	c.preferDefinitions()
	return c.differences, nil
}

func (c *comparison) note(d difference) { c.differences = append(c.differences, d) }

func (c *comparison) compare(entry *schema.Node, upstream *shape, path string) {
	if entry == nil || upstream == nil || entry.Types == schema.Any || entry.Retired() != "" {
		return
	}
	if definition := entry.Definition(); definition != nil {
		c.users[definition] = append(c.users[definition], entry)
	}
	c.compareTypes(entry, upstream, path)
	c.compareValues(entry, upstream, path)
	if entry.Types&schema.Table != 0 {
		c.compareKeys(entry, upstream, path)
	}
	c.compare(entry.Elem, upstream.elem, path+"[]")
}

func (c *comparison) compareTypes(entry *schema.Node, upstream *shape, path string) {
	added := upstream.types &^ entry.Types
	if added == 0 {
		return
	}
	if added&schema.Number != 0 {
		added |= upstream.types & schema.Number
	}
	d := difference{mark: mergeable, path: path, what: "new type " + added.String(), entry: entry}
	// An element or a member may share its line with its container, and a new container needs lines of its own.
	if entry.Name == "-" || entry.Name == "*" || entry.Line == 0 || added&(schema.Array|schema.Table) != 0 {
		d.mark = manual
	}
	d.rewrite = func(words []string) []string {
		words[1] += "|" + added.String()
		return words
	}
	c.note(d)
}

// compareValues leaves alone a string that the catalogue knows to take any value.
func (c *comparison) compareValues(entry *schema.Node, upstream *shape, path string) {
	ours := slices.Collect(entry.Values())
	if len(ours) == 0 || upstream.types&schema.String == 0 {
		return
	}
	if upstream.open && entry.IsEnum() {
		c.note(difference{mark: manual, path: path, what: "takes any string"})
	}
	for _, value := range upstream.values {
		if entry.Value(value) == nil {
			c.add(entry, path, "new value "+value, []string{"= " + quote(value)})
		}
	}
	for _, value := range ours {
		if value.Retired() == "" && !upstream.open && !slices.Contains(upstream.values, value.Name) {
			c.note(difference{mark: onlyOurs, path: path, what: "value " + value.Name})
		}
	}
}

func (c *comparison) compareKeys(entry *schema.Node, upstream *shape, path string) {
	for _, name := range slices.Sorted(maps.Keys(upstream.keys)) {
		key := upstream.keys[name]
		if ours := entry.Member(nil, name); ours != nil {
			c.compare(ours, key, join(path, name))
		} else {
			c.add(entry, join(path, name), "new key, "+typeOf(key), linesOf(quote(name), key))
		}
	}
	for key := range entry.Keys() {
		if key.Retired() == "" && upstream.keys != nil && upstream.keys[key.Name] == nil {
			c.note(difference{mark: onlyOurs, path: join(path, key.Name), what: "key"})
		}
	}
	if entry.Rest == nil && upstream.rest != nil && upstream.rest.types != 0 {
		c.note(difference{mark: manual, path: path, what: "takes any key, of type " + typeOf(upstream.rest)})
	}
	c.compare(entry.Rest, upstream.rest, join(path, "*"))
}

func (c *comparison) add(parent *schema.Node, path, what string, lines []string) {
	d := difference{mark: mergeable, path: path, what: what, entry: parent, lines: lines}
	if parent.Rest != nil && parent.Rest.Line == parent.Line { // lines below {T} would describe T
		d.mark = manual
	}
	c.note(d)
}

// preferDefinitions moves an addition to a definition if every user of the definition needs it.
func (c *comparison) preferDefinitions() {
	before := slices.Clone(c.differences)
	for i, d := range before {
		if d.lines == nil || d.entry.Definition() == nil {
			continue
		}
		doesWithout := func(user *schema.Node) bool {
			return !slices.ContainsFunc(before, func(other difference) bool {
				return other.entry == user && slices.Equal(other.lines, d.lines)
			})
		}
		if !slices.ContainsFunc(c.users[d.entry.Definition()], doesWithout) {
			c.differences[i].entry = d.entry.Definition()
		}
	}
}

func join(path, key string) string { return strings.TrimPrefix(path+"."+key, ".") }

// typeOf spells a shape's type, with brackets where that says it all.
func typeOf(s *shape) string {
	switch inner := innerOf(s); {
	case s.types == 0:
		return "any"
	case inner == nil:
		return s.types.String()
	case s.types == schema.Array:
		return "[" + typeOf(inner) + "]"
	default:
		return "{" + typeOf(inner) + "}"
	}
}

// innerOf returns the T of a shape that is written [T] or {T}.
func innerOf(s *shape) *shape {
	switch {
	case s.types == schema.Array:
		return cmp.Or(s.elem, &shape{})
	case s.types == schema.Table && len(s.keys) == 0:
		return cmp.Or(s.rest, &shape{})
	}
	return nil
}

// linesOf writes a new entry and everything below it.
func linesOf(name string, s *shape) []string {
	lines := []string{name + " " + typeOf(s)}
	for innerOf(s) != nil {
		s = innerOf(s)
	}
	if s.open && s.values != nil {
		lines[0] += " open"
	}
	var below []string
	for _, value := range s.values {
		below = append(below, "= "+quote(value))
	}
	for _, key := range slices.Sorted(maps.Keys(s.keys)) {
		below = append(below, linesOf(quote(key), s.keys[key])...)
	}
	if s.rest != nil {
		below = append(below, linesOf("*", s.rest)...)
	}
	if s.elem != nil {
		below = append(below, linesOf("-", s.elem)...)
	}
	for _, line := range below {
		lines = append(lines, "  "+line)
	}
	return lines
}
