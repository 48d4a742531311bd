package syntax

import "github.com/sbx-ls/sbx-ls/internal/text"

// duplicate is a repeated key or table, whose repair waits until its text has been read.
type duplicate struct {
	err           int // index in Errors, or -1 for a key of a repeated table
	first, second *Node
	section       int // index of the repeated section, or 0 for a key
}

func (p *parser) repeatKey(first, second *Node) {
	if p.reopened && p.inSection(second) && first.start < p.doc.sections[len(p.doc.sections)-1].start {
		p.duplicates = append(p.duplicates, duplicate{err: -1, first: first, second: second})
		return
	}
	problem := "is set twice, which TOML forbids. Remove one of the two."
	if p.lang == JSON {
		problem = "is set twice, and the duplicate replaces the first value. Keep one, or merge the two."
	}
	n := len(p.doc.Errors)
	if p.clash(first, second.KeySpan, problem); len(p.doc.Errors) > n {
		p.duplicates = append(p.duplicates, duplicate{err: n, first: first, second: second})
	}
}

// inSection reports whether a pair stands directly below a header, outside any braces.
func (p *parser) inSection(pair *Node) bool { return pair.container().form != inline }

// container returns the table or array in whose section or brackets the node is written.
func (n *Node) container() *Node {
	parent := n.Parent
	for parent.form == dotted {
		parent = parent.Parent
	}
	return parent
}

func (p *parser) repeatTable(table *Node, header text.Span) {
	p.reopened = true
	n := len(p.doc.Errors)
	if p.clash(table, header, "is opened twice, which TOML forbids. Move these keys under its first header."); len(p.doc.Errors) > n {
		p.duplicates = append(p.duplicates, duplicate{err: n, first: table, section: len(p.doc.sections)})
	}
}

func (p *parser) repairDuplicates() {}
