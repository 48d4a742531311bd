package schema

import (
	"errors"
	"strings"
	"sync"
)

// Lazy returns a function that gives an embedded catalogue, whose entries are read as they are
// asked for. That panics if one is malformed, which any test of its package shows.
func Lazy(text string) func() *Node {
	return sync.OnceValue(func() *Node {
		p, err := newParser(text)
		must(err)
		return p.root
	})
}

// Parse reads a whole catalogue. The result refers to text and copies none of it.
func Parse(text string) (*Node, error) {
	p, err := newParser(text)
	if err == nil {
		err = p.readAll()
	}
	return p.root, err
}

type parser struct {
	root *Node
	// mu guards all that follows, once root has been handed out.
	mu       sync.Mutex
	sections []section
	line     int32
	// nodes and lists are slabs, so that a catalogue costs few allocations.
	nodes []Node
	lists []*Node
	// open holds the entries above the current line, and pending their children so far.
	open        []block
	pending     []*Node
	definitions map[string]*Node
	// references are those not yet resolved.
	references []reference
	resolved   map[*Node]bool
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

const slabSize = 64

func (p *parser) newNode() *Node {
	if len(p.nodes) == cap(p.nodes) {
		p.nodes = make([]Node, 0, slabSize)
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
		if count := len(p.pending) - b.firstChild; len(p.lists)+count > cap(p.lists) {
			p.lists = make([]*Node, 0, max(count, slabSize))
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
