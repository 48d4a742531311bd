package syntax

import (
	"fmt"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

const (
	slabSize     = 256
	bytesPerNode = 24 // a guess, which sizes the slabs of small files
	indexFrom    = 16 // members, above which a table gets a map
)

// keyPart is one decoded part of a dotted key.
type keyPart struct {
	name string
	span text.Span
}

func (p *parser) slabLength() int { return min(slabSize, (len(p.src)-p.pos)/bytesPerNode+8) }

func (p *parser) newNode(parent *Node) *Node {
	if len(p.nodes) == 0 {
		p.nodes = make([]Node, p.slabLength())
		if p.allocated += len(p.nodes); p.allocated > MaxValues+slabSize {
			p.stopAtMaxValues()
		}
	}
	node := &p.nodes[0]
	p.nodes = p.nodes[1:]
	node.Parent = parent
	return node
}

// adopt appends child to its parent's children. Short lists come from a slab.
func (p *parser) adopt(child *Node) {
	parent := child.Parent
	if n := len(parent.Children); n == cap(parent.Children) && n < indexFrom {
		size := max(1, 4*n)
		if len(p.pointers) < size {
			p.pointers = make([]*Node, 2*p.slabLength())
		}
		parent.Children = append(p.pointers[:0:size], parent.Children...)
		p.pointers = p.pointers[size:]
	}
	parent.Children = append(parent.Children, child)
	if parent.Kind == Table && len(parent.Children) > indexFrom {
		parent.indexNewMembers()
	}
}

func (n *Node) indexNewMembers() {
	if n.index == nil {
		n.index = &memberIndex{n, make(map[string]int32, 4*indexFrom)}
	}
	for i := len(n.index.position); i < len(n.Children); i++ {
		n.index.position[n.Children[i].Key] = int32(i)
	}
}

func (p *parser) newElement(array *Node) *Node {
	element := p.newNode(array)
	element.start = int32(p.pos)
	p.adopt(element)
	return element
}

// newMember makes a node for a key, which its table does not list yet.
func (p *parser) newMember(table *Node, key keyPart, start int) *Node {
	member := p.newNode(table)
	member.Key, member.KeySpan, member.Span, member.start = key.name, key.span, key.span, int32(start)
	p.mention(member, key)
	return member
}

func (p *parser) mention(node *Node, key keyPart) {
	p.doc.mentions = append(p.doc.mentions, mention{int32(key.span.Start), int32(key.span.End), node})
}

// definePair makes the node for the value of a pair. A TOML pair that clashes with an earlier
// one gets a node too, which the tree does not list.
func (p *parser) definePair(table *Node, key []keyPart) *Node {
	start, last := key[0].span.Start, len(key)-1
	for _, part := range key[:last] {
		table = p.enter(table, part, start, dotted)
	}
	node := p.newMember(table, key[last], start)
	i := table.position(node.Key)
	if i < 0 {
		p.adopt(node)
		return node
	}
	first := table.Children[i]
	if p.lang == JSON {
		table.Children[i] = node
	}
	p.repeatKey(first, node)
	return node
}

// enter steps into the table that a leading part of a key names, creating it as needed.
func (p *parser) enter(table *Node, part keyPart, start int, as form) *Node {
	found := table.member(part.name)
	if found == nil || found.form == inline || as == dotted && found.Kind == Array {
		return p.openTable(table, part, start, as, found)
	}
	if as == dotted && found.form != dotted {
		p.clash(found, part.span, "already has a header, so a dotted key cannot add to it. Move this line under that header.")
		p.quietUntil = max(p.quietUntil, p.pos) // the further parts clash too
	}
	p.mention(found, part)
	if found.Kind == Array {
		return found.Children[len(found.Children)-1]
	}
	return found
}

// openTable makes a TOML table. If its key is taken, the tree does not list it.
func (p *parser) openTable(parent *Node, part keyPart, start int, as form, taken *Node) *Node {
	table := p.newMember(parent, part, start)
	table.Kind, table.form = Table, as
	switch {
	case taken == nil:
		p.adopt(table)
	case taken.Kind == Table && taken.form == inline:
		p.clash(taken, part.span, "is already defined in braces, and nothing can be added later. Put these keys inside the braces.")
	case taken.form == inline:
		p.clash(taken, part.span, "already has a value, so it cannot be a table too. Remove one of the two.")
	default:
		p.clash(taken, part.span, "is already defined with other brackets. Write [name] for one table, or [[name]] for each of a list.")
	}
	return table
}

// defineHeader starts the section of a header, and returns its table.
func (p *parser) defineHeader(key []keyPart, header text.Span, ofArray bool) *Node {
	p.reopened = false
	table, last := p.doc.Root, key[len(key)-1]
	for _, part := range key[:len(key)-1] {
		table = p.enter(table, part, header.Start, implied)
	}
	switch found := table.member(last.name); {
	case ofArray:
		table = p.appendTable(table, found, last, header)
	case !found.Is(Table) || found.form == inline:
		table = p.openTable(table, last, header.Start, headed, found)
		table.Span = header
	default:
		table = p.reopenTable(found, last, header)
	}
	p.startSection(table, header)
	return table
}

func (p *parser) startSection(table *Node, header text.Span) {
	if len(p.doc.sections) == MaxValues {
		p.stopAtMaxValues()
	}
	p.doc.sections = append(p.doc.sections, section{int32(header.Start), int32(header.End), int32(header.End), table})
}

func (p *parser) appendTable(parent, array *Node, key keyPart, header text.Span) *Node {
	if array.Is(Array) && array.form == headed {
		p.mention(array, key)
	} else {
		array = p.openTable(parent, key, header.Start, headed, array)
		array.Kind, array.Span = Array, header
	}
	table := p.newElement(array)
	table.Kind, table.form, table.Span, table.start = Table, headed, header, int32(header.Start)
	return table
}

func (p *parser) reopenTable(table *Node, key keyPart, header text.Span) *Node {
	p.mention(table, key)
	switch table.form {
	case implied:
		table.form, table.KeySpan, table.Span, table.start = headed, key.span, header, int32(header.Start)
	case dotted:
		p.clash(table, header, "is already defined by a dotted key, so it cannot have a header too. Move that key under this header.")
	default:
		p.repeatTable(table, header)
	}
	return table
}

// clash reports a key that is defined in two ways which exclude each other.
func (p *parser) clash(first *Node, where text.Span, problem string) {
	if p.reported[DuplicateKey] == MaxErrors || p.lost {
		return
	}
	p.report(Error{Kind: DuplicateKey, Span: where, Other: first.KeySpan, Message: "`" + FormatPath(p.lang, first.Path()) + "` " + problem})
}

// descend counts levels of nesting, and stops the parser if there are too many.
func (p *parser) descend(levels int) bool {
	if p.depth += levels; p.depth > MaxDepth {
		p.giveUp(fmt.Errorf("it nests deeper than the limit of %d levels", MaxDepth))
	}
	return !p.stopped
}

func (p *parser) stopAtMaxValues() {
	p.giveUp(fmt.Errorf("it holds more than the limit of %d values", MaxValues))
}

// giveUp stops at a limit of ours.
func (p *parser) giveUp(limit error) {
	if !p.stopped {
		p.doc.PastLimit = limit
		p.stopAt("The file is not read beyond this point: " + limit.Error() + ".")
	}
}

func (p *parser) stopAt(message string) {
	p.quietUntil = -1
	p.report(Error{Kind: TooDeep, Span: p.charAt(p.pos), Message: message})
	p.stopped = true
}
