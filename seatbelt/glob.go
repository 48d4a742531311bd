package seatbelt

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sbx-ls/sbx-ls/policy"
)

// Regexes here use only what Seatbelt is known to support: anchors, * + ?, classes, plain groups
// and alternation. They avoid ".", which may not match a newline.

// globRegexes returns a regex for each alternative of a pattern's glob that can match at all.
func globRegexes(pattern policy.Pattern) (regexes []string) {
	var base strings.Builder
	for _, c := range []byte(strings.TrimSuffix(pattern.Base, "/")) {
		quoteByte(&base, c)
	}
	for _, glob := range pattern.Alternatives() {
		if body, ok := globRegex(glob, pattern); ok {
			regexes = append(regexes, "^"+base.String()+body)
		}
	}
	return regexes
}

func globRegex(glob string, pattern policy.Pattern) (regex string, possible bool) {
	if pattern.FoldCase {
		glob = strings.ToLower(glob)
	}
	var out strings.Builder
	components := splitGlob(glob)
	for i, component := range components {
		switch {
		case component == "":
			return "", false
		case component == "**" && i < len(components)-1:
			out.WriteString("(/[^/]+)*")
		case component == "**":
			out.WriteString("(/[^/]+)+")
		case strings.Trim(component, "*") == "":
			out.WriteString("/[^/]+")
		case !writeComponent(&out, component, pattern.FoldCase):
			return "", false
		}
	}
	if pattern.Exact {
		return out.String() + "$", true
	}
	return out.String() + "(/|$)", true
}

// splitGlob splits at the slashes outside classes.
func splitGlob(glob string) (components []string) {
	start := 0
	for i, c := range policy.GlobStructure(glob) {
		if c == '/' {
			components, start = append(components, glob[start:i]), i+1
		}
	}
	return append(components, glob[start:])
}

func writeComponent(out *strings.Builder, glob string, foldCase bool) (possible bool) {
	out.WriteByte('/')
	for glob != "" {
		switch glob[0] {
		case '*':
			out.WriteString("[^/]*")
			glob = strings.TrimLeft(glob, "*")
		case '?':
			out.WriteString("[^/]")
			glob = glob[1:]
		case '[':
			var c class
			glob = c.parse(glob[1:], foldCase)
			if !c.write(out) {
				return false
			}
		default:
			var r rune
			r, glob = nextLiteral(glob)
			c := class{}
			c.add(r, r, foldCase)
			c.write(out)
		}
	}
	return true
}

// nextLiteral takes one character, which may be escaped.
func nextLiteral(glob string) (r rune, rest string) {
	if len(glob) > 1 && glob[0] == '\\' {
		glob = glob[1:]
	}
	r, size := utf8.DecodeRuneInString(glob)
	return r, glob[size:]
}

func quoteByte(out *strings.Builder, c byte) {
	if strings.IndexByte(`\.+*?()|[]{}^$`, c) >= 0 {
		out.WriteByte('\\')
	}
	out.WriteByte(c)
}

// class is a set of characters.
type class struct {
	negated bool
	ascii   [utf8.RuneSelf]bool
	// wide holds the ranges beyond ASCII.
	wide [][2]rune
}

// parse reads a glob class after its opening bracket, and returns what follows it.
func (c *class) parse(glob string, foldCase bool) (rest string) {
	if c.negated = strings.HasPrefix(glob, "!") || strings.HasPrefix(glob, "^"); c.negated {
		glob = glob[1:]
	}
	for glob != "" && glob[0] != ']' {
		var low, high rune
		low, glob = nextLiteral(glob)
		if len(glob) > 1 && glob[0] == '-' && glob[1] != ']' {
			high, glob = nextLiteral(glob[1:])
		}
		c.add(low, max(low, high), foldCase)
	}
	return strings.TrimPrefix(glob, "]")
}

// add takes in a range. With foldCase, a character belongs if its lower case is in the range.
func (c *class) add(low, high rune, foldCase bool) {
	for r := max(low, 1); r <= min(high, unicode.MaxASCII); r++ {
		if !foldCase {
			c.ascii[r] = true
		} else if !unicode.IsUpper(r) {
			c.ascii[r], c.ascii[unicode.ToUpper(r)] = true, true
		}
	}
	if low = max(low, utf8.RuneSelf); low > high {
		return
	}
	c.wide = append(c.wide, [2]rune{low, high})
	for r := low; foldCase && r <= min(high, low+MaxPatternBytes); r++ {
		if upper := unicode.ToUpper(r); (upper < low || upper > high) && unicode.ToLower(upper) == r {
			c.wide = append(c.wide, [2]rune{upper, upper})
		}
	}
}

// write prints the class, unless nothing belongs to it. Single characters beyond ASCII become
// alternatives, which mean the same whether Seatbelt matches bytes or characters.
func (c *class) write(out *strings.Builder) (possible bool) {
	var alternatives []string
	if !c.negated {
		c.wide = slices.DeleteFunc(c.wide, func(span [2]rune) bool {
			if span[0] == span[1] {
				alternatives = append(alternatives, string(span[0]))
			}
			return span[0] == span[1]
		})
	}
	switch members := c.members(); {
	case c.negated:
		alternatives = append(alternatives, "[^"+members+"]")
	case len(members) == 1 || members == `\\`:
		var single strings.Builder
		quoteByte(&single, members[0])
		alternatives = append(alternatives, single.String())
	case members == "^-":
		alternatives = append(alternatives, "[-^]")
	case members != "":
		alternatives = append(alternatives, "["+members+"]")
	}
	if len(alternatives) > 1 {
		out.WriteString("(" + strings.Join(alternatives, "|") + ")")
	} else {
		out.WriteString(strings.Join(alternatives, ""))
	}
	return alternatives != nil
}

// members spells the inside of the brackets. Whether a backslash escapes there is not known, so
// each special character goes where it needs no escape, and a backslash is doubled.
func (c *class) members() string {
	var out []byte
	addIfMember := func(special byte, spelling string) {
		if c.ascii[special] {
			out = append(out, spelling...)
		}
	}
	plain := func(b byte) bool { return b < utf8.RuneSelf && c.ascii[b] && strings.IndexByte(`]\[^-`, b) < 0 }
	addIfMember(']', "]")
	for b := byte(1); b < utf8.RuneSelf; b++ {
		if !plain(b) {
			continue
		}
		out = append(out, b)
		if plain(b+1) && plain(b+2) {
			for plain(b + 1) {
				b++
			}
			out = append(out, '-', b)
		}
	}
	for _, span := range c.wide {
		out = utf8.AppendRune(out, span[0])
		if span[0] != span[1] {
			out = utf8.AppendRune(append(out, '-'), span[1])
		}
	}
	addIfMember('\\', `\\`)
	addIfMember('[', "[")
	addIfMember('^', "^")
	addIfMember('-', "-")
	return string(out)
}
