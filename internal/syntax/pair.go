package syntax

import "github.com/sbx-ls/sbx-ls/internal/text"

// pair reads a key, its assignment and its value.
func (p *parser) pair(table *Node) {
	start := p.pos
	if !p.key(false) {
		p.failNesting(malformed(p.charAt(start), "A key is expected here."))
		if p.lang == JSON && isOneOf(p.peek(), "[{") {
			p.value(p.newNode(table)) // read only to keep the brackets paired
		} else {
			p.scanWord(p.inList())
		}
		return
	}
	keyEnd, levels := p.parts[len(p.parts)-1].span.End, len(p.parts)-1
	if p.assign(span(start, keyEnd)) && p.descend(levels) {
		p.pairValue(p.definePair(table, p.parts))
		p.depth -= levels
	}
}

// assign passes the sign between a key and its value. It is false of a key that stands alone,
// which is left out of the tree: it is usually half typed.
func (p *parser) assign(key text.Span) bool {
	sign := p.lang.assignment()
	if p.peek() != sign && (p.lang == JSON || p.openTables > 0) {
		ahead := p.scanner
		ahead.skipTrivia()
		if ahead.peek() == sign {
			p.skipBesideSign()
		}
	}
	alone := p.lastKeyAlone
	p.lastKeyAlone = false
	if p.accept(sign) {
		return true
	}
	e := malformed(key, "This key needs "+string(sign)+" and a value after it.")
	written := p.lang.pairSeparator()
	switch c := p.peek(); {
	case c == ':' || c == '=':
		e = malformed(p.charAt(p.pos), "Write "+string(sign)+" between a key and its value, not "+string(c)+".")
		p.pos = blanksEnd(p.src, p.pos+1)
	case p.pos > key.End && (isOneOf(c, `"'[{`) || isDigit(c) || p.at("true") || p.at("false")):
		e.Message = "A " + string(sign) + " is missing between this key and its value."
	default:
		p.lastKeyAlone = p.inList()
		if !alone {
			p.fail(e)
		}
		p.pos = key.End
		p.scanWord(p.inList())
		return false
	}
	p.fail(e.repaired("Write "+string(sign)+" after the key", replace(key.End, p.pos, written)))
	return true
}

func (p *parser) pairValue(node *Node) {
	sign := p.scanner
	if p.lang == JSON {
		p.skip()
	} else {
		p.skipBlanks()
	}
	if p.lang == TOML && (p.atLineEnd() || p.peek() == '#') {
		p.joinNextLine(sign.pos)
	}
	if p.lang == JSON && p.line > sign.line && p.atPair() {
		if p.indentation() > sign.indentation() {
			p.tableWithoutOpening(node, sign.line)
			return
		}
	} else if !p.atLineEnd() && !isOneOf(p.peek(), ",]}#") {
		p.value(node)
		return
	}
	p.scanner = sign
	node.Span = span(p.pos, p.pos)
	p.fail(malformed(span(int(node.start), p.pos), "This key has no value. Write one after "+string(p.lang.assignment())+" on the same line."))
}

// joinNextLine moves on to a TOML value that stands on the line after its key.
func (p *parser) joinNextLine(afterSign int) {
	ahead := p.scanner
	ahead.skipTrivia()
	if p.openTables > 0 && !ahead.done() && !isOneOf(ahead.peek(), ",]}") && !ahead.atPair() && !ahead.atHeader() {
		p.skipBesideSign()
		return
	}
	ahead = p.scanner
	ahead.skipSpace()
	list := ahead.peek() == '[' && !ahead.atHeader() && (ahead.indentation() > 0 || isLineEnd(byteAt(p.src, ahead.pos+1)))
	if list || isOneOf(ahead.peek(), `"'{`) && !ahead.atPair() {
		p.fail(malformed(span(afterSign-1, afterSign), "A value must start on the line of its key.").repaired("Join the lines", replace(afterSign, ahead.pos, " ")))
		p.scanner = ahead
	}
}

// skipBesideSign passes line breaks before or after the sign of a pair in braces.
// TOML 1.1 does not allow them, but Codex 0.177.4 does.
func (p *parser) skipBesideSign() {
	p.skip()
	p.tolerated = p.pos
}
