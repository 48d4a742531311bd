package schema

import (
	"fmt"
	"strconv"
	"strings"
)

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
	if named := typeNamed(expression); named != 0 {
		node.Types |= named
		return owner, nil
	}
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
	inner := p.newNode()
	inner.Name, inner.role, inner.attributes, inner.flags = name, r, outer.attributes, outer.flags&ofValues
	return inner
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
