package syntax

import (
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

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
		problem = "is set twice. Remove the duplicate, or merge the two."
	}
	n := len(p.doc.Errors)
	p.clash(first, second.KeySpan, problem)
	if len(p.doc.Errors) > n {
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
	p.clash(table, header, "is opened twice, which TOML forbids. Move these keys under its first header.")
	if len(p.doc.Errors) > n {
		p.duplicates = append(p.duplicates, duplicate{err: n, first: table, section: len(p.doc.sections)})
	}
}

// repairDuplicates offers an edit wherever no value would be lost by it.
func (p *parser) repairDuplicates() {
	for i, d := range p.duplicates {
		switch {
		case d.section > 0 && d.section < len(p.doc.sections):
			p.repairTable(d, p.duplicates[i+1:])
		case d.err >= 0 && d.second != nil && p.sameValue(d):
			p.repairKey(d)
		}
	}
}

func (p *parser) sameValue(d duplicate) bool {
	return d.first.form == inline && d.first.Kind != Invalid && d.first.Span.Of(p.src) == d.second.Span.Of(p.src)
}

func (p *parser) repairKey(d duplicate) {
	spare := d.first // in braces, the earlier of the two is sure to have a comma
	if p.inSection(d.second) {
		spare = d.second
	}
	e := &p.doc.Errors[d.err]
	*e = e.repaired("Remove the duplicate", p.doc.eraseItem(spare)...)
}

// repairTable moves the pairs of a repeated section, with its comments, below the first.
func (p *parser) repairTable(d duplicate, later []duplicate) {
	again := p.doc.sections[d.section]
	whole := p.doc.sectionLines(again)
	dropped := []text.Edit{erase(p.src, span(int(again.start), int(again.headerEnd)))}
	for _, key := range later {
		if key.section > 0 || key.second.start > again.end {
			break
		}
		if key.err < 0 && !p.sameValue(key) {
			return
		}
		if key.err < 0 {
			dropped = append(dropped, p.doc.eraseItem(key.second)...)
		}
	}
	edits := []text.Edit{p.doc.eraseSection(again)}
	if body := strings.Trim(without(p.src, whole, dropped), "\r\n"); body != "" {
		first := p.doc.sections[p.doc.sectionAt(d.first.Span.Start)]
		edits = append(edits, insert(lineEnd(p.src, int(first.end)), p.doc.eol+body))
	}
	e := &p.doc.Errors[d.err]
	*e = e.repaired("Merge into the first table", edits...)
}
