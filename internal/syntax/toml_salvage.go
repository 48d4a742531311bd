package syntax

import "strings"

// salvage reads the expression that the engine refused at offset, to keep what is sound in it
// and to name the mistake. It leaves the position at the start of a later line.
func (t *tomlParser) salvage(offset int, reason string) {
	errors, from := len(t.doc.Errors), t.pos
	t.skip()
	if t.pos <= offset && !t.done() {
		t.salvageExpression()
		t.pos = nextLine(t.src, t.pos)
	}
	if len(t.doc.Errors) == errors && t.tolerated <= offset {
		t.fail(malformed(t.charAt(max(from, offset)), t.explainRefusal(offset, reason)))
	}
}

func (t *tomlParser) explainRefusal(offset int, reason string) string {
	if byteAt(t.src, offset) == '\r' {
		return "A carriage return stands here without a line feed. Save the file with LF or CRLF line ends."
	}
	reason, _, _ = strings.Cut(reason, " U+") // what follows quotes the text
	return "This is not valid TOML: " + strings.TrimSuffix(strings.TrimSuffix(reason, ":"), " but got") + "."
}

func (t *tomlParser) salvageExpression() {
	if t.at("<<<<<<<") || t.at("=======") || t.at(">>>>>>>") {
		t.fail(malformed(span(t.pos, lineEnd(t.src, t.pos)), "This line is left from a merge conflict. Keep one side and remove the markers."))
		return
	}
	switch t.peek() {
	case '[':
		t.salvageHeader()
	case ';':
		t.fail(malformed(t.charAt(t.pos), "A comment starts with # in TOML.").repaired("Start the comment with #", replace(t.pos, t.pos+1, "#")))
		return
	default:
		if ahead := t.lookout(); ahead.skipKey() && ahead.peek() == ']' {
			t.fail(malformed(span(t.pos, t.pos+ahead.pos+1), "This header has no opening [."))
			t.setAside(t.pos)
			return
		}
		t.depth = t.tableDepth
		t.pair(t.table)
		t.endPair()
	}
	t.finishLine()
}

func (t *tomlParser) salvageHeader() {
	start := t.pos
	t.pos++
	ofArray := t.accept('[')
	t.skipBlanks()
	named := t.key(true)
	keyEnd, closing := blanksStart(t.src, t.pos), headerClose(ofArray)
	switch {
	case !named:
		t.fail(malformed(span(start, t.pos), "This header needs a table name, as in [features]."))
	case t.at(closing) && !t.at(closing+"]"):
		t.pos += len(closing)
	default:
		for t.accept(']') {
		}
		e := malformed(span(start, t.pos), "This header is not closed. End it with "+closing+".")
		t.skipBlanks()
		if t.pos-keyEnd > len(closing) && t.src[t.pos-1] == ']' {
			e.Message = "The brackets of this header do not pair up. Write [name] for one table, or [[name]] for each of a list."
		} else if t.atLineEnd() || t.atComment() {
			e = e.repaired("Close the header", replace(keyEnd, max(keyEnd, blanksStart(t.src, t.pos)), closing))
		}
		t.fail(e)
		named = false
	}
	if named {
		t.openSection(span(start, t.pos), ofArray)
	} else {
		t.setAside(start)
	}
}

// setAside gives the pairs below an unfinished header a table that the tree does not list,
// since nobody knows yet where they belong.
func (t *tomlParser) setAside(start int) {
	t.table, t.reopened = t.newNode(nil), false
	t.table.Kind, t.table.form, t.table.Span, t.table.start = Table, headed, span(start, t.pos), int32(start)
	t.startSection(t.table, t.table.Span)
}

// finishLine reports whatever follows a complete expression.
func (t *tomlParser) finishLine() {
	end := t.pos
	t.skipBlanks()
	if t.stopped || t.atLineEnd() {
		return
	}
	if isOneOf(t.peek(), ",;") {
		mark := t.pos
		t.pos = blanksEnd(t.src, mark+1)
		if t.atLineEnd() || t.atComment() {
			t.fail(malformed(t.charAt(mark), "A TOML line ends without a comma or semicolon.").repaired("Remove it", replace(end, mark+1, "")))
		}
	}
	rest := span(t.pos, lineEnd(t.src, t.pos))
	switch {
	case t.atLineEnd():
	case t.atComment():
		t.comment()
	case t.atPair() || t.atHeader():
		t.fail(malformed(rest, "Each key and each header needs a line of its own.").repaired("Start a new line", replace(end, t.pos, t.doc.eol)))
	default:
		if end == t.pos && end > 0 {
			t.textAfterString()
		}
		t.fail(malformed(rest, "The line should end before this text. A list needs [brackets], and a comment starts with #."))
	}
}
