package schema

import (
	"errors"
	"fmt"
	"strconv"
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
		definitions: map[string]*Node{},
	}
	root := p.newNode(Node{Types: Table})
	p.open = append(p.open, block{entry: root, owner: root})
	for line := range strings.Lines(text) {
		p.line++
		if err := p.parseLine(strings.TrimRight(line, " \r\n")); err != nil {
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

func (p *parser) newNode(node Node) *Node {
	if len(p.nodes) == cap(p.nodes) {
		p.nodes = make([]Node, 0, 64)
	}
	node.Line = p.line
	p.nodes = append(p.nodes, node)
	return &p.nodes[len(p.nodes)-1]
}

func (p *parser) parseLine(line string) error {
	content := strings.TrimLeft(line, " ")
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
	return p.parseEntry(p.newNode(Node{Doc: doc}), name, rest)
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

func (p *parser) parseTypeAndAttributes(entry *Node, text string) (owner *Node, err error) {
	var expression string
	expression, entry.attributes = cutWord(text)
	if entry.flags, err = parseAttributes(entry.attributes); err != nil {
		return entry, err
	}
	return p.parseType(entry, expression)
}

// parseType returns the innermost node of the expression.
func (p *parser) parseType(node *Node, expression string) (owner *Node, err error) {
	owner = node
	for more := true; more && err == nil; {
		var term string
		term, expression, more = cutAlternative(expression)
		if bare, ok := strings.CutSuffix(term, "!"); ok {
			term = bare
			node.flags |= flagNonEmpty
		}
		switch {
		case enclosed(term, '[', ']'):
			node.Types |= Array
			node.Elem = p.innerNode(node, "-", roleElem)
			owner, err = p.parseType(node.Elem, term[1:len(term)-1])
		case enclosed(term, '{', '}'):
			node.Types |= Table
			node.Rest = p.innerNode(node, "*", roleRest)
			owner, err = p.parseType(node.Rest, term[1:len(term)-1])
		case strings.HasPrefix(term, "@"):
			p.references = append(p.references, reference{node, term})
		default:
			named := typeNamed(term)
			if named == 0 {
				err = fmt.Errorf("%q is not a type", term)
			}
			node.Types |= named
		}
	}
	return owner, err
}

func (p *parser) innerNode(outer *Node, name string, r role) *Node {
	const ofValues = flagBounded | flagOpen | flagClosed
	return p.newNode(Node{Name: name, role: r, attributes: outer.attributes, flags: outer.flags & ofValues})
}

func parseAttributes(attributes string) (flags flag, err error) {
	for word, rest := cutWord(attributes); word != ""; word, rest = cutWord(rest) {
		if word[0] == '+' {
			continue
		}
		f, ok := attributeFlag(word)
		if !ok {
			return 0, fmt.Errorf("%q is not an attribute", word)
		}
		flags |= f
	}
	return flags, nil
}

func attributeFlag(word string) (f flag, ok bool) {
	switch name, value, _ := strings.Cut(word, "="); name {
	case "default", "use", "agent", "javascript", "expect":
		return 0, true
	case "pattern":
		return flagBounded, true
	case "required":
		return flagRequired, true
	case "alias":
		return flagAliased, true
	case "open":
		return flagOpen, true
	case "closed":
		return flagClosed, true
	case "unknown":
		return flagUnknown, true
	case "lenient":
		return flagLenient, true
	case "min", "max", "above", "maxlen", "maxitems":
		_, err := strconv.ParseFloat(value, 64)
		return flagBounded, err == nil
	case "retired":
		effect := Effect(value)
		return flagRetired, effect == Refused || effect == Ignored || effect == Works
	}
	return 0, false
}

// resolveReferences first completes the definitions that are themselves references,
// so that their users inherit all of it.
func (p *parser) resolveReferences() error {
	for _, ref := range p.references {
		if ref.from.definition != nil {
			return fmt.Errorf("catalogue line %d: a type may name only one definition outside brackets", ref.from.Line)
		}
		if ref.from.definition = p.definitions[ref.name]; ref.from.definition == nil {
			return fmt.Errorf("catalogue line %d: %s is not defined", ref.from.Line, ref.name)
		}
	}
	resolved := map[*Node]bool{}
	for _, ref := range p.references {
		if !resolve(ref.from, resolved, len(p.definitions)) {
			return fmt.Errorf("catalogue line %d: %s is defined as itself", ref.from.Line, ref.name)
		}
	}
	return nil
}

func resolve(node *Node, resolved map[*Node]bool, hopsLeft int) bool {
	if node.definition == nil || resolved[node] {
		return true
	}
	if hopsLeft == 0 || !resolve(node.definition, resolved, hopsLeft-1) {
		return false
	}
	node.inherit(node.definition)
	if node.role == roleDefinition {
		resolved[node] = true
	}
	return true
}

func (n *Node) inherit(definition *Node) {
	n.Types |= definition.Types
	n.flags |= definition.flags
	if n.Doc == "" {
		n.Doc = definition.Doc
	}
	if n.Elem == nil {
		n.Elem = definition.Elem
	}
	if n.Rest == nil {
		n.Rest = definition.Rest
	}
	if n.children == nil {
		n.children = definition.children
		return
	}
	for _, child := range definition.children {
		if child.role == roleCase || n.child(child.role, child.Name) == nil {
			n.children = append(n.children, child)
		}
	}
}
