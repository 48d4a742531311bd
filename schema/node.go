package schema

import (
	"iter"
	"strings"
)

// Node is one entry of a catalogue: a key, an array's element or an allowed value.
// It is safe for concurrent use, and its methods accept a nil receiver.
type Node struct {
	// Name is the key or the value. It is "*" for any key, and "-" for an element.
	Name string
	// Doc is the description, in Markdown. For a retired entry or a hint it is the advice.
	Doc string
	// Elem describes the elements of an array, and Rest the members of a table that have no entry.
	Elem, Rest *Node
	// Line is the entry's line in the catalogue, counted from 1.
	Line  int32
	Types Type

	role       role
	flags      flag
	attributes string
	children   []*Node
	definition *Node
	// unread is set on a root whose children are read on demand.
	unread *parser
}

type role uint8

const (
	roleKey role = iota
	roleValue
	roleHint
	roleCase
	roleRest
	roleElem
	roleDefinition
)

// A flag answers without reading the attributes what the walker asks about every value.
type flag uint16

const (
	flagRequired flag = 1 << iota
	flagRetired
	flagAliased
	flagBounded
	flagNonEmpty
	flagOpen
	flagClosed
	flagUnknown
	flagLenient
	flagHasValues
	flagHasRequired
	flagHasCases
)

func (n *Node) is(f flag) bool { return n != nil && n.flags&f != 0 }

// Effect is what an agent does with a retired key or value.
type Effect string

// The effects of retirement.
const (
	Refused Effect = "refused"
	Ignored Effect = "ignored"
	Works   Effect = "works"
)

// Phrase says what the agent does, after its name: "ignores it".
func (e Effect) Phrase() string {
	switch e {
	case Refused:
		return "refuses the file"
	case Works:
		return "still accepts it"
	default:
		return "ignores it"
	}
}

// Retired returns what the agent does with a retired entry, and "" for a current one.
func (n *Node) Retired() Effect {
	if !n.is(flagRetired) {
		return ""
	}
	effect, _ := n.Attribute("retired")
	return Effect(effect)
}

// Replacement returns the use attribute of a retired entry or a hint.
func (n *Node) Replacement() string {
	replacement, _ := n.Attribute("use")
	return replacement
}

// Default returns the value that applies when the key is absent. A string has no quotes.
func (n *Node) Default() (value string, ok bool) { return n.Attribute("default") }

// Definition returns the @name entry that the type refers to, if there is one.
func (n *Node) Definition() *Node { return n.definition }

// Required reports whether the key must be present.
func (n *Node) Required() bool { return n.is(flagRequired) }

// IsEnum reports whether a string must be one of Values.
func (n *Node) IsEnum() bool { return n.is(flagHasValues) && !n.is(flagOpen) }

// Offered reports whether the entry is one to propose to a user: neither retired nor hidden.
func (n *Node) Offered() bool { return !n.is(flagRetired) && !n.Has(TagHidden) }

// Attribute returns the value of an attribute, which is empty for one that takes none.
func (n *Node) Attribute(name string) (value string, ok bool) {
	for ; n != nil; n = n.definition {
		for word, rest := cutWord(n.attributes); word != ""; word, rest = cutWord(rest) {
			if key, value, _ := strings.Cut(word, "="); key == name {
				return unquote(value), true
			}
		}
	}
	return "", false
}

// Aliases returns the other spellings of a key or a value.
func (n *Node) Aliases() iter.Seq[string] {
	return func(yield func(string) bool) {
		if aliases, ok := n.Attribute("alias"); ok {
			strings.SplitSeq(aliases, ",")(yield)
		}
	}
}

// Keys returns the entries of a table's keys in catalogue order, those of every case included.
func (n *Node) Keys() iter.Seq[*Node] { return n.KeysFor(nil) }

// Values returns the entries of the allowed values, retired ones included.
func (n *Node) Values() iter.Seq[*Node] { return n.withRole(roleValue) }

// Key returns the entry of a known key, by its name or an alias.
func (n *Node) Key(name string) *Node { return n.keyFor(nil, name) }

// Value returns the entry of an allowed value, by its name or an alias.
func (n *Node) Value(name string) *Node { return n.child(roleValue, name) }

func (n *Node) entries() []*Node {
	if n.unread != nil {
		n.unread.complete()
	}
	return n.children
}

func (n *Node) withRole(r role) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		if n == nil {
			return
		}
		for _, child := range n.entries() {
			if child.role == r && !yield(child) {
				return
			}
		}
	}
}

func (n *Node) child(r role, name string) *Node {
	if n == nil {
		return nil
	}
	if r == roleKey && n.unread != nil {
		if key := n.unread.key(name); key != nil {
			return key
		}
	}
	for _, child := range n.entries() {
		if child.role == r && (child.Name == name || child.flags&flagAliased != 0 && child.hasAlias(name)) {
			return child
		}
	}
	return nil
}

func (n *Node) hasAlias(name string) bool {
	aliases, _ := n.Attribute("alias")
	return listHas(aliases, name)
}

func listHas(commaSeparated, name string) bool {
	for item := range strings.SplitSeq(commaSeparated, ",") {
		if item == name {
			return true
		}
	}
	return false
}
