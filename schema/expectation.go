package schema

import (
	"iter"
	"slices"
	"strings"
)

// longestList is the most allowed values or keys that a message spells out.
const longestList = 12

// Expectation says in words what the entry accepts, such as `"a", "b" or a table`.
func (n *Node) Expectation() string {
	var choices []string
	for _, i := range n.Types.parts() {
		words, described := n.Attribute("expect")
		switch name := typeNames[i]; {
		case name.Type == String && described:
			choices = append(choices, words)
		case name.Type == String && n.IsEnum():
			values := offeredNames(n.Values(), `"`)
			if len(values) > longestList {
				values = append(values[:longestList], "another known name")
			}
			choices = append(choices, values...)
		case name.Type == Array && n.Elem != nil && len(n.Elem.Types.parts()) == 1 && n.Elem.Types != Any:
			choices = append(choices, "an array of "+n.Elem.Types.String()+"s")
		default:
			choices = append(choices, name.prose+n.boundsProse(name.Type))
		}
	}
	return joinWords(choices, "or")
}

func (n *Node) boundsProse(t Type) string {
	low, hasLow := n.Attribute("min")
	high, hasHigh := n.Attribute("max")
	above, hasAbove := n.Attribute("above")
	longest, hasLongest := n.Attribute("maxlen")
	switch {
	case t == String && hasLongest:
		return " of at most " + longest + " characters"
	case t != Integer && t != Number:
		return ""
	case hasLow && hasHigh:
		return " from " + low + " to " + high
	case hasAbove && hasHigh:
		return " above " + above + " and up to " + high
	case hasLow:
		return " of " + low + " or more"
	case hasAbove:
		return " above " + above
	case hasHigh:
		return " up to " + high
	}
	return ""
}

// offeredNames stops at one name more than a message spells out.
func offeredNames(entries iter.Seq[*Node], quote string) []string {
	var names []string
	for entry := range entries {
		if len(names) > longestList {
			break
		}
		if name := quote + entry.Name + quote; entry.Offered() && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func joinWords(words []string, conjunction string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " " + conjunction + " " + words[len(words)-1]
}
