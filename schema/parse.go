package schema

import (
	"errors"
	"fmt"
	"strings"
	"sync"
)

// Lazy returns a function that parses an embedded catalogue on its first call.
// That call panics if the catalogue is malformed, which any test of its package shows.
func Lazy(text string) func() *Node {
	return sync.OnceValue(func() *Node {
		root, err := Parse(text)
		if err != nil {
			panic(err)
		}
		return root
	})
}

// Parse reads a catalogue. The result refers to text and copies none of it.
func Parse(text string) (*Node, error) {
	lines := strings.Count(text, "\n") + 1
	p := parser{
		nodes:       make([]Node, 0, lines+lines/8),
		lists:       make([]*Node, 0, lines),
		definitions: make(map[string]*Node, lines/32),
		references:  make([]reference, 0, lines/3),
	}
	root := p.newNode()
	root.Types = Table
	p.open = append(p.open, block{entry: root, owner: root})
	for line := range strings.Lines(text) {
		p.line++
		if err := p.parseLine(line); err != nil {
			return nil, fmt.Errorf("catalogue line %d: %w", p.line, err)
		}
	}
	p.closeTo(0)
	return root, p.resolveReferences()
}

type parser struct {
	line int32
	// nodes and lists are slabs, so that a catalogue costs a handful of allocations.
	nodes []Node
	lists []*Node
	// open holds the entries above the current line, and pending their children so far.
	open        []block
	pending     []*Node
	definitions map[string]*Node
	references  []reference
}

// A block is an entry whose indented lines are being read. They belong to owner, which for
// [T] and {T} is the node of T.
type block struct {
	entry, owner *Node
	firstChild   int
}

type reference struct {
	from *Node
	name string
}

func (p *parser) newNode() *Node {
	if len(p.nodes) == cap(p.nodes) {
		p.nodes = make([]Node, 0, 64)
	}
	p.nodes = p.nodes[:len(p.nodes)+1]
	node := &p.nodes[len(p.nodes)-1]
	node.Line = p.line
	return node
}

func (p *parser) parseLine(line string) error {
	for line != "" && line[len(line)-1] <= ' ' {
		line = line[:len(line)-1]
	}
	content := skipSpaces(line)
	if content == "" || content[0] == '#' {
		return nil
	}
	indent := len(line) - len(content)
	if indent%2 != 0 || indent/2 >= len(p.open) || content[0] == '\t' {
		return errors.New("indent by two spaces a level")
	}
	p.closeTo(indent/2 + 1)
	head, doc := cutDescription(content)
	name, rest := cutWord(head)
	if name == "." && indent == 0 {
		root := p.open[0].entry
		root.Doc = doc
		_, err := p.parseTypeAndAttributes(root, rest)
		return err
	}
	entry := p.newNode()
	entry.Doc = doc
	return p.parseEntry(entry, name, rest)
}

func (p *parser) parseEntry(entry *Node, name, rest string) (err error) {
	entry.role, entry.Name = roleOf(name), unquote(name)
	owner := entry
	switch entry.role {
	case roleValue, roleHint:
		name, entry.attributes = cutWord(rest)
		entry.Name = unquote(name)
		entry.flags, err = parseAttributes(entry.attributes)
	case roleCase:
		entry.Name, entry.attributes, _ = strings.Cut(strings.Trim(name, "()"), "=")
	default:
		owner, err = p.parseTypeAndAttributes(entry, rest)
	}
	p.attach(entry)
	p.open = append(p.open, block{entry, owner, len(p.pending)})
	return err
}

func roleOf(name string) role {
	switch {
	case name == "=":
		return roleValue
	case name == "?":
		return roleHint
	case name == "*":
		return roleRest
	case name == "-":
		return roleElem
	case name[0] == '(':
		return roleCase
	case name[0] == '@':
		return roleDefinition
	}
	return roleKey
}

func (p *parser) attach(entry *Node) {
	parent := p.open[len(p.open)-1].owner
	switch entry.role {
	case roleRest:
		parent.Rest = entry
	case roleElem:
		parent.Elem = entry
	case roleDefinition:
		p.definitions[entry.Name] = entry
	default:
		p.pending = append(p.pending, entry)
	}
	switch {
	case entry.role == roleValue:
		parent.flags |= flagHasValues
	case entry.role == roleCase:
		parent.flags |= flagHasCases
	case entry.is(flagRequired):
		parent.flags |= flagHasRequired
	}
}

// closeTo hands their children to all but the first depth open blocks.
func (p *parser) closeTo(depth int) {
	for len(p.open) > depth {
		b := p.open[len(p.open)-1]
		p.open = p.open[:len(p.open)-1]
		if len(p.pending) == b.firstChild {
			continue
		}
		start := len(p.lists)
		p.lists = append(p.lists, p.pending[b.firstChild:]...)
		p.pending = p.pending[:b.firstChild]
		b.owner.children = p.lists[start:len(p.lists):len(p.lists)]
		if b.owner == b.entry.Elem && b.entry.Types&b.owner.Types != 0 { // T|[T]
			b.entry.children = b.owner.children
			b.entry.flags |= b.owner.flags & (flagHasValues | flagHasCases | flagHasRequired)
		}
	}
}
