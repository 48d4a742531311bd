package schema

import (
	"fmt"
	"strings"
)

// A config uses a few of its catalogue's keys, so each is parsed when it is first looked up.

// A section is an entry at the left margin, with the lines below it.
type section struct {
	// word is the first of text.
	word, text string
	line       int32
	isRead     bool
	// entry is nil unless the section is a child of the root.
	entry *Node
}

func cutSections(text string) []section {
	sections, start, end := append(make([]section, 0, len(text)/256), section{line: 1}), 0, 0
	number := int32(0)
	for line := range strings.Lines(text) {
		if number++; line[0] > ' ' && line[0] != '#' {
			word, _ := cutWord(strings.TrimSpace(line))
			sections, start = append(sections, section{word: word, line: number}), end
		}
		end += len(line)
		sections[len(sections)-1].text = text[start:end]
	}
	return sections
}

// shapesRoot reports whether reading the section may change the root itself.
func (s *section) shapesRoot() bool {
	if s.word == "" || s.word == "." {
		return true
	}
	head, _, _ := strings.Cut(s.text, "\n")
	r := roleOf(s.word)
	return r != roleKey && r != roleHint && r != roleDefinition || strings.Contains(head, " required")
}

func newParser(text string) (*parser, error) {
	p := &parser{root: &Node{Types: Table}, sections: cutSections(text), definitions: map[string]*Node{}, resolved: map[*Node]bool{}}
	p.open = []block{{entry: p.root, owner: p.root}}
	for i := range p.sections {
		if s := &p.sections[i]; s.shapesRoot() {
			if err := p.read(s); err != nil {
				return p, err
			}
		}
	}
	if len(p.references) > 0 && p.references[0].from == p.root {
		return p, p.readAll()
	}
	err := p.resolveReferences()
	p.root.unread = p
	return p, err
}

// sectionOf returns nil if no section starts with the word.
func (p *parser) sectionOf(word string) *section {
	for i := range p.sections {
		if p.sections[i].word == word {
			return &p.sections[i]
		}
	}
	return nil
}

// read parses a section, unless it is nil or has been read. Its references are left to resolve.
func (p *parser) read(s *section) error {
	if s == nil || s.isRead {
		return nil
	}
	s.isRead, p.line = true, s.line
	for line := range strings.Lines(s.text) {
		if err := p.parseLine(line); err != nil {
			return fmt.Errorf("catalogue line %d: %w", p.line, err)
		}
		p.line++
	}
	if p.closeTo(1); len(p.pending) > 0 {
		s.entry, p.pending = p.pending[0], p.pending[:0]
	}
	return nil
}

func (p *parser) readAll() error {
	if p.sections == nil {
		return nil
	}
	for i := range p.sections {
		if err := p.read(&p.sections[i]); err != nil {
			return err
		}
		if entry := p.sections[i].entry; entry != nil {
			p.root.children = append(p.root.children, entry)
		}
	}
	p.sections = nil
	return p.resolveReferences()
}

// key returns a key of the root by its own name, or nil if that takes the whole catalogue.
func (p *parser) key(name string) *Node {
	p.mu.Lock()
	defer p.mu.Unlock()
	s := p.sectionOf(name)
	must(p.read(s))
	must(p.resolveReferences())
	if s == nil || s.entry == nil || s.entry.role != roleKey || s.entry.Name != name {
		return nil
	}
	return s.entry
}

func (p *parser) complete() {
	p.mu.Lock()
	defer p.mu.Unlock()
	must(p.readAll())
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
