package syntax

// This file reads brackets and braces that may be broken: all of JSON, and the TOML
// expressions that the engine refused.

// recovery is what the parser knows for guessing where an unclosed bracket should end.
type recovery struct {
	openTables, openArrays int
	byIndentation          bool // a JSON list ends where the indentation says
	ranOut                 bool // the text ended inside a list
	tolerated              int  // end of the last text that the engine refuses and Codex accepts
	lost                   bool // JSON brackets do not pair up, so keys may be in the wrong tables
	lastKeyAlone           bool // the previous key had no assignment
}

// failNesting records a mistake in the brackets. In JSON, where no header puts the reader
// back on track, that is usually the consequence of an earlier one.
func (p *parser) failNesting(e Error) {
	if p.lost = p.lang == JSON; p.lost && p.broken > 0 {
		p.quietUntil = max(p.quietUntil, e.Span.End)
	}
	p.fail(e)
}

func brackets(kind Kind) (opening, closing string) {
	if kind == Table {
		return "{", "}"
	}
	return "[", "]"
}

func (p *parser) inList() bool { return p.openTables+p.openArrays > 0 }

func (p *parser) openCount(kind Kind) *int {
	if kind == Table {
		return &p.openTables
	}
	return &p.openArrays
}

func (p *parser) value(node *Node) {
	start := p.pos
	if content, ok := p.plainString(); ok {
		node.Kind, node.Text, node.Span = String, content, span(start, p.pos)
		return
	}
	switch p.peek() {
	case '{':
		p.list(node, Table)
	case '[':
		p.list(node, Array)
	default:
		p.scalar(node)
	}
}

func (p *parser) list(node *Node, kind Kind) {
	node.Kind, node.Span = kind, span(p.pos, p.pos+1)
	p.pos++
	p.items(node, p.line)
}

// tableWithoutOpening reads members whose brace should have opened on the given line.
func (p *parser) tableWithoutOpening(node *Node, line int) {
	p.failNesting(malformed(p.charAt(p.pos), "An opening { is missing before this key."))
	node.Kind, node.Span = Table, span(p.pos, p.pos)
	p.items(node, line)
}

// items reads the members or elements of node, which opens on the given line, and its
// closing bracket.
func (p *parser) items(node *Node, line int) {
	if !p.descend(1) {
		return
	}
	*p.openCount(node.Kind)++
	broken := p.broken
	if !p.itemsThroughClosing(node, line) && p.broken == broken {
		p.reportUnclosed(node, line)
	}
	node.Span.End = p.pos
	*p.openCount(node.Kind)--
	p.depth--
}

// itemsThroughClosing leaves the position after the last item if there is no closing bracket.
func (p *parser) itemsThroughClosing(node *Node, line int) (closed bool) {
	_, closing := brackets(node.Kind)
	for first := true; !p.stopped; first = false {
		last := p.scanner
		comma := p.separator(first)
		if p.atWrongClosing(closing, line) {
			p.fail(malformed(p.charAt(p.pos), "This bracket does not match the open one. Write "+closing+".").repaired("Write "+closing, replace(p.pos, p.pos+1, closing)))
			p.pos++
			return true
		}
		if p.endsEarly(node, line) {
			p.scanner = last
			return false
		}
		if isOneOf(p.peek(), "]}") {
			if p.closeList(closing, comma, last.pos) {
				return true
			}
			continue
		}
		if !first && p.pos == last.pos {
			p.textAfterString()
		}
		broken := p.broken
		if !p.item(node, line) {
			p.scanner = last
			return false
		}
		if !first && comma < 0 && p.broken == broken {
			p.fail(malformed(p.charBefore(last.pos), "A comma is missing after this value.").repaired("Add the comma", insert(last.pos, ",")))
		}
	}
	return false
}

// separator passes what stands between two items, and returns the offset of the comma or -1.
func (p *parser) separator(first bool) (comma int) {
	comma = -1
	for p.skip(); p.peek() == ','; p.skip() {
		if first || comma >= 0 {
			p.fail(malformed(p.charAt(p.pos), "This comma has no value before it.").repaired("Remove the comma", replace(p.pos, p.pos+1, "")))
		} else {
			comma = p.pos
		}
		p.pos++
	}
	return comma
}

// atWrongClosing reports whether the other kind of bracket stands exactly where closing should.
func (p *parser) atWrongClosing(closing string, line int) bool {
	c := p.peek()
	return (c == ']' || c == '}') && c != closing[0] && !p.lastKeyAlone && p.line > line &&
		p.pos-p.line == p.indentation() && p.indentation() == p.indentationOf(line) && p.indentation() > 0
}

// closeList passes a closing bracket, and reports whether it ends the list.
func (p *parser) closeList(closing string, comma, lastEnd int) bool {
	matches := p.at(closing)
	p.pos++
	switch {
	case !matches && p.lastKeyAlone:
		p.broken++
	case !matches:
		p.failNesting(malformed(p.charAt(p.pos-1), "This bracket closes nothing. The open one needs "+closing+"."))
	case comma >= 0 && p.lang == JSON && lastEnd > p.quietUntil:
		p.report(Error{Kind: TrailingComma, Span: p.charAt(comma), Message: "JSON allows no comma after the last item."}.
			repaired("Remove the comma", replace(comma, comma+1, "")))
	}
	return matches
}

// item reads one member or element of a list that opens on the given line. It declines a pair
// in an array whose end is missing.
func (p *parser) item(list *Node, line int) bool {
	start := p.pos
	if list.Kind == Table {
		p.pair(list)
	} else if !p.plainElement(list) {
		switch pair := p.atPair(); {
		case pair && p.indentation() > p.indentationOf(line):
			p.tableWithoutOpening(p.newElement(list), line)
		case pair && (p.lang == JSON && p.openTables > 0 || startsLine(p.src, start)):
			return false
		default:
			p.value(p.newElement(list))
		}
	}
	if p.pos == start {
		p.pos = max(p.charAt(start).End, min(start+1, len(p.src)))
	}
	return true
}

// plainElement is the quick way through a long list of strings.
func (p *parser) plainElement(array *Node) bool {
	start := p.pos
	content, ok := p.plainString()
	if !ok || !isOneOf(p.peek(), ",\r\n]") {
		p.pos = start
		return false
	}
	element := p.newElement(array)
	element.Kind, element.Text, element.Span, element.start = String, content, span(start, p.pos), int32(start)
	return true
}

// textAfterString reports text that is glued to a closing quote.
func (p *parser) textAfterString() {
	if where := p.charAt(p.pos); !p.invisible(where) && isOneOf(p.src[p.pos-1], `"'`) && !isOneOf(p.peek(), `"'`) {
		p.fail(malformed(where, `The string ends at the quote before this text. Write \" for a quote inside it, or look for a missing one.`))
	}
}

// endsEarly reports whether what comes next lies outside a list that is still open.
func (p *parser) endsEarly(list *Node, line int) bool {
	c := p.peek()
	switch {
	case p.done():
		p.ranOut = true
		return true
	case c == '}' && list.Kind == Array:
		return p.openTables > 0
	case c == ']' && list.Kind == Table:
		return p.openArrays > 0
	case p.lang == JSON && !p.byIndentation || !startsLine(p.src, p.pos):
		return false
	}
	outdent := p.indentationOf(line) - p.indentation()
	switch {
	case c == '}' || c == ']':
		return p.lang == JSON && outdent > 0
	case p.lang == JSON:
		return outdent >= 0 && list.Parent != nil
	default:
		return p.atHeader() || list.Kind == Table && outdent >= 0 && !p.braceFollows()
	}
}

// braceFollows reports whether a closing brace starts one of the next lines of this paragraph.
func (p *parser) braceFollows() bool {
	const lines = 50
	at := p.pos
	for range lines {
		at = blanksEnd(p.src, nextLine(p.src, at))
		if c := byteAt(p.src, at); c == '}' || c == '[' || isLineEnd(c) {
			return c == '}'
		}
	}
	return false
}

func (p *parser) reportUnclosed(list *Node, line int) {
	opening, closing := brackets(list.Kind)
	e := malformed(p.charAt(list.Span.Start), "This "+opening+" is never closed. Add "+closing+" after its last item.")
	at := p.pos
	if p.line > line {
		closing = p.doc.eol + p.src[line:line+p.indentationOf(line)] + closing
	}
	if p.lang == TOML && p.depth > 0 && p.openTables+p.openArrays == 1 && p.accept(',') {
		at = p.pos
	}
	if !p.ranOut || p.openTables+p.openArrays == 1 {
		e = e.repaired("Close it", insert(at, closing))
	}
	if p.lost {
		p.failNesting(e)
	} else {
		p.fail(e)
		p.quietUntil = max(p.quietUntil, lineEnd(p.src, p.pos))
	}
}
