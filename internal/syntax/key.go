package syntax

import "strings"

// key fills p.parts and passes the blanks after the key. It is false if a part is missing.
func (p *parser) key(inHeader bool) bool {
	p.parts = p.parts[:0]
	for {
		start := p.pos
		name, ok := p.plainString()
		if !ok || p.peek() != ':' {
			p.pos = start
			name = p.keyName(inHeader)
		}
		if p.pos == start {
			return false
		}
		p.parts = append(p.parts, keyPart{name, span(start, p.pos)})
		p.skipBlanks()
		if p.lang == JSON || len(p.parts) > MaxDepth+1 || !p.accept('.') {
			return true
		}
		p.skipBlanks()
	}
}

func (p *parser) keyName(inHeader bool) string {
	if name, ok := p.halfQuotedKey(); ok {
		return name
	}
	if open := p.openingQuote(); open != "" {
		name, _ := p.stringLiteral(open)
		return name
	}
	start := p.pos
	if p.lang == TOML && p.peek() == ':' && isLetter(byteAt(p.src, start+1)) {
		p.pos++ // a name such as :root
	}
	p.scanBareKey()
	if p.lang == TOML {
		p.extendBareKey(start, inHeader)
	}
	name, where := p.src[start:p.pos], span(start, p.pos)
	switch {
	case name == "" || p.lang == TOML && isBareKey(name) || p.invisible(where):
	case p.peek() == '"':
		p.fail(malformed(where, "This key needs a quote at each end."))
	case p.lang == JSON:
		p.fail(p.needsQuotes(where, name, "A key needs double quotes in JSON."))
	case inHeader || p.peek() == '=' || byteAt(p.src, blanksEnd(p.src, p.pos)) == '=':
		p.fail(p.needsQuotes(where, name, "This key needs quotes: a bare key holds only letters, digits, - and _."))
	}
	return name
}

// halfQuotedKey reads a key with a quote at only one end, as in "name: 1 and name": 1.
func (p *parser) halfQuotedKey() (name string, ok bool) {
	line := p.ahead(p.pos)
	line = line[:lineEnd(line, 0)]
	written, _, assigned := strings.Cut(line, strings.TrimSuffix(p.lang.pairSeparator(), " ")+" ")
	name = strings.Trim(written, `"`)
	if !assigned || len(written)-len(name) != 1 || strings.ContainsAny(name, "\"'\\ {[,"+curlyQuotes) || name == "" ||
		(strings.Count(line, `"`)-strings.Count(line, `\"`))%2 == 0 || p.lang == TOML && written[0] != '"' && strings.Contains(name, ".") {
		return "", false
	}
	p.pos += len(written)
	p.fail(p.needsQuotes(span(p.pos-len(written), p.pos), name, "This key needs a quote at each end."))
	return name, true
}

// extendBareKey takes in the rest of an unquoted path or phrase, whose dots, colons and blanks
// are not meant to end the key.
func (p *parser) extendBareKey(start int, inHeader bool) {
	rest := p.ahead(start)
	n := strings.IndexAny(rest, "=]\"'#[{,\n")
	if n < 0 || rest[n] != '=' && (!inHeader || rest[n] != ']') {
		return
	}
	whole, part := strings.TrimRight(rest[:n], " \t"), p.src[start:p.pos]
	path := strings.ContainsAny(part, `/\~*`) || inHeader && p.peek() == ':'
	phrase := isBlank(p.peek()) && !strings.ContainsAny(whole, ".:")
	if path || phrase {
		p.pos = max(p.pos, start+len(whole))
	}
}
