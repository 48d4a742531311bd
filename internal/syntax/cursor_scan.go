package syntax

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// CursorAt tells what is being typed at offset. It takes its bearings from the last key
// that the tree knows, and scans the text from there.
func (d *Document) CursorAt(offset int) Cursor {
	offset = min(max(offset, textStart(d.Source)), len(d.Source))
	s := cursorScanner{scanner: newScanner(d.Language, d.Source), doc: d, offset: offset}
	s.cursor = Cursor{lang: d.Language, Span: span(offset, offset), token: span(offset, offset)}
	s.begin()
	for !s.found && len(s.open) <= MaxDepth {
		s.advance()
	}
	return s.cursor
}

// place is a position in the tree, whose node may not exist.
type place struct {
	path []Step
	node *Node
}

func (p place) member(key string) place {
	return place{append(slices.Clip(p.path), Step{Key: key}), p.node.member(key)}
}

// element is the element of an array that starts at or last before offset.
func (p place) element(offset int) place {
	return place{append(slices.Clip(p.path), Step{Element: true}), p.node.elementUpTo(offset)}
}

// frame is a bracket that is open, or the section of a TOML document.
type frame struct {
	place
	closing byte  // 0 for a section
	holder  *Node // the table that holds an array's key
}

type cursorScanner struct {
	scanner
	doc    *Document
	offset int

	open   []frame
	expect Expectation
	value  place // of the pair whose value is expected
	holder *Node // the table of that pair

	cursor Cursor
	found  bool
}

func (s *cursorScanner) begin() {
	s.expect, s.value = ExpectValue, place{node: s.doc.Root}
	if s.lang == TOML {
		s.beginSection()
	}
	pair := s.doc.pairBefore(s.offset)
	if s.found || pair == nil || int(pair.start) < s.pos {
		return
	}
	base, section := len(s.open), frame{}
	if base > 0 {
		section = s.open[0]
	}
	for list := pair.Parent; list != nil && list.form != headed && list.form != implied; list = list.Parent {
		if list.form == inline {
			_, closing := brackets(list.Kind)
			s.open = slices.Insert(s.open, base, frame{place{stepsFrom(section.place, list), list}, closing[0], list.Parent})
		}
	}
	s.pos, s.expect = int(pair.start), ExpectKey
}

// stepsFrom also serves a section that is set aside, whose nodes do not know their path.
func stepsFrom(section place, node *Node) []Step {
	if section.node != nil && section.node.Parent == nil {
		return slices.Concat(section.path, node.Steps())
	}
	return node.Steps()
}

func (s *cursorScanner) beginSection() {
	i := s.doc.sectionAt(s.offset)
	section := s.doc.sections[i]
	s.open, s.expect = []frame{{place: place{node: section.table}}}, ExpectKey
	if s.pos = int(section.start); i == 0 || s.pos == s.offset {
		s.found = i > 0
		return
	}
	s.accept('[')
	s.cursor.OfArray = s.accept('[')
	if s.pos > s.offset {
		s.found = true
		return
	}
	table, _ := s.key(place{node: s.doc.Root}, ExpectHeader)
	if !s.found {
		s.open[0].path, s.cursor.OfArray = table.path, false
		if section.table.Parent != nil {
			s.open[0].path = section.table.Steps()
		}
		s.pos, s.expect = lineEnd(s.src, s.pos), ExpectNothing
		s.found = s.pos >= s.offset
	}
}

// pairBefore returns the value of the last pair that starts at or before offset.
func (d *Document) pairBefore(offset int) *Node {
	i := d.mentionsUpTo(offset)
	for i < len(d.mentions) && d.mentions[i].node.form == dotted {
		i++ // offset may be in a leading part of the key
	}
	for i = min(i, len(d.mentions)-1); i >= 0; i-- {
		node := d.mentions[i].node
		if node.form == inline && int(node.start) <= offset {
			return node
		}
		if node.form == headed && int(d.mentions[i].start) <= offset {
			break
		}
	}
	return nil
}

func (s *cursorScanner) top() frame {
	if len(s.open) == 0 {
		return frame{}
	}
	return s.open[len(s.open)-1]
}

// expectItem prepares for the next member or element of the innermost list.
func (s *cursorScanner) expectItem() {
	switch {
	case len(s.open) == 0:
		s.expect = ExpectNothing
	case s.top().closing == ']':
		s.expect = ExpectValue
	default:
		s.expect = ExpectKey
	}
}

// advance passes one piece of text, or finds the cursor.
func (s *cursorScanner) advance() {
	s.skipToOffset()
	switch c := s.peek(); {
	case s.pos > s.offset:
		s.found = true
	case s.pos == s.offset:
		s.item()
		s.found = true
	case s.atComment():
		block := s.at("/*")
		closed := s.skipComment()
		s.found = s.offset < s.pos || s.offset == s.pos && (!block || !closed)
	case c == ',':
		s.pos++
		s.expect = ExpectNothing
		if s.top().closing != 0 {
			s.expectItem()
		}
	case c == ']' || c == '}':
		s.pos++
		s.closeList(c)
	case c == '[' || c == '{':
		s.openList()
	default:
		start := s.pos
		s.item()
		if s.pos == start {
			s.pos++
		}
	}
}

// skipToOffset passes blanks and line ends. A new line forgives a missing comma.
func (s *cursorScanner) skipToOffset() {
	start := s.pos
	s.skipSpace()
	if start <= s.offset {
		s.pos = min(s.pos, s.offset)
	}
	if (s.expect == ExpectNothing || s.lang == TOML) && strings.Contains(s.src[start:s.pos], "\n") {
		s.expectItem()
	}
}

func (s *cursorScanner) openList() {
	list := frame{place: s.value, closing: '}', holder: s.holder}
	if s.peek() == '[' {
		list.closing = ']'
	}
	if top := s.top(); top.closing == ']' {
		list.place, list.holder = top.element(s.pos), top.holder
	}
	s.pos++
	if element := list.node.elementUpTo(s.offset); element != nil && list.node.Span.Start == s.pos-1 {
		s.pos = element.Span.Start // a short cut through a long array
	}
	s.open = append(s.open, list)
	s.expectItem()
}

func (s *cursorScanner) closeList(closing byte) {
	for i, list := range slices.Backward(s.open) {
		if list.closing == closing {
			s.open = s.open[:i]
			break
		}
	}
	s.expect, s.value = ExpectNothing, place{}
}

func (s *cursorScanner) item() {
	switch s.expect {
	case ExpectKey:
		s.value, s.holder = s.key(s.top().place, ExpectKey)
		s.expect = ExpectNothing
		if s.pos < s.offset && (s.accept('=') || s.accept(':')) {
			s.expect = ExpectValue
		}
	case ExpectValue:
		s.scalar()
		s.expect = ExpectNothing
	default:
		s.scanKeyPart()
	}
}

// key scans a key, and returns where it leads and the table that holds its last part.
func (s *cursorScanner) key(table place, as Expectation) (place, *Node) {
	for {
		if s.pos <= s.offset {
			s.pos = min(blanksEnd(s.src, s.pos), s.offset)
		}
		part := s.scanKeyPart()
		if s.capture(part, as) {
			s.cursor.Path, s.cursor.Table = table.path, table.node.asTable()
			s.cursor.Followed = isOneOf(byteAt(s.src, blanksEnd(s.src, s.cursor.token.End)), s.followers(as))
			return table, nil
		}
		next := table.member(s.decoded(part, part.content(s.src)))
		s.skipBlanks()
		if s.lang == JSON || s.pos >= s.offset || len(next.path) > MaxDepth || !s.accept('.') {
			return next, table.node.asTable()
		}
		if table = next; table.node.Is(Array) {
			table = table.element(s.pos)
		}
	}
}

func (s *cursorScanner) followers(as Expectation) string {
	switch {
	case s.lang == JSON:
		return ":"
	case as == ExpectHeader:
		return "]."
	default:
		return "=."
	}
}

func (n *Node) asTable() *Node {
	if n.Is(Table) {
		return n
	}
	return nil
}

func (s *cursorScanner) scalar() {
	token := quoted{start: s.pos, end: s.pos}
	if open := s.openingQuote(); open != "" {
		token = s.scanQuoted(open)
	} else {
		for !s.atLineEnd() && !isOneOf(s.peek(), " \t,[]{}#\"") {
			s.pos++
		}
		token.end = s.pos
	}
	if !s.capture(token, ExpectValue) {
		return
	}
	s.cursor.Path, s.cursor.Table = s.value.path, s.holder
	if top := s.top(); top.closing == ']' {
		s.cursor.Path, s.cursor.Table = top.element(0).path, top.holder.asTable()
		if top.node.Is(Array) {
			s.cursor.Array = top.node
		}
	}
}

func (s *cursorScanner) decoded(q quoted, content string) string {
	if q.escapes() {
		content, _ = decode(s.lang, content)
	}
	return content
}

// capture fills in the cursor if it is in the token. After a closing quote it is not.
func (s *cursorScanner) capture(q quoted, as Expectation) bool {
	if s.offset < q.start || s.offset > q.end || s.offset == q.end && q.close != "" {
		return false
	}
	s.found = true
	c, from := &s.cursor, q.start+len(q.open)
	line := span(lineStartWithin(s.src, q.start, s.offset), max(s.offset, lineEndWithin(s.src, s.offset, q.end)))
	switch {
	case q.open == "" || s.offset == q.start && line.End == q.end:
		c.Span, c.token, c.Prefix = span(q.start, q.end), span(q.start, q.end), s.src[q.start:s.offset]
	case s.offset < from || s.offset > q.end-len(q.close) || line != span(q.start, q.end) || q.open[0] >= utf8.RuneSelf:
		return true // within the quotes themselves, or in prose of several lines
	default:
		q = s.asTyped(q, as)
		c.Span, c.token = span(from, q.end-len(q.close)), span(q.start, q.end)
		c.Quote, c.Prefix = q.open, s.decoded(q, s.src[from:s.offset])
		if q.close == "" {
			c.closer = q.open
		}
	}
	c.Expect = as
	return true
}

// asTyped ends a string at the cursor if its closing quote is missing, or is really the
// opening quote of a later string.
func (s *cursorScanner) asTyped(q quoted, as Expectation) quoted {
	rest := s.src[s.offset : q.end-len(q.close)]
	if q.close != "" && (isOneOf(byteAt(s.src, q.end), " \t\r\n,.:=]}#") || !strings.ContainsAny(rest, ",:=")) {
		return q
	}
	stop := " \t,]}"
	if as != ExpectValue {
		stop += ":="
	}
	if n := strings.IndexAny(rest, stop); n >= 0 {
		rest = rest[:n]
	}
	q.end, q.close = s.offset+len(rest), ""
	return q
}

func lineStartWithin(src string, from, offset int) int {
	return from + strings.LastIndexByte(src[from:offset], '\n') + 1
}

func lineEndWithin(src string, offset, end int) int { return lineEnd(src[:end], offset) }
