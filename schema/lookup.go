package schema

import (
	"iter"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
)

// Lookup returns the entry that describes a value of a document, or nil if there is none.
func Lookup(root *Node, value *syntax.Node) *Node {
	switch {
	case value == nil:
		return nil
	case value.Parent == nil:
		return root
	}
	return Lookup(root, value.Parent).entryOf(value)
}

// Find follows keys down from an entry, through arrays of tables and through tables that take
// any key. It returns nil if a key is unknown.
func (n *Node) Find(keys ...string) *Node {
	for _, key := range keys {
		for n != nil && n.Types&Table == 0 {
			n = n.Elem
		}
		n = n.Member(nil, key)
	}
	return n
}

// Member returns the entry for a key of table, which n describes: the key's own, or else Rest,
// unless such keys are unknown to the agent. With a nil table every case applies.
func (n *Node) Member(table *syntax.Node, key string) *Node {
	if entry := n.keyFor(table, key); entry != nil {
		return entry
	}
	if n == nil || n.Rest.is(flagUnknown) {
		return nil
	}
	return n.Rest
}

// Visit calls visit for value and everything below it that the catalogue describes,
// parents first. It passes over unknown keys, but not over values of the wrong type.
func Visit(root *Node, value *syntax.Node, visit func(value *syntax.Node, entry *Node)) {
	if root == nil || value == nil {
		return
	}
	visit(value, root)
	for _, child := range value.Children {
		Visit(root.entryOf(child), child, visit)
	}
}

// entryOf returns the entry of a child of the value that n describes.
func (n *Node) entryOf(child *syntax.Node) *Node {
	if n != nil && child.Parent.Kind == syntax.Array {
		return n.Elem
	}
	return n.Member(child.Parent, child.Key)
}

// KeysFor returns the entries of the keys that table may hold, given the case that it selects.
// If it selects none, the keys of every case are included, and a name may come more than once.
func (n *Node) KeysFor(table *syntax.Node) iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for key := range n.withRole(roleKey) {
			if !yield(key) {
				return
			}
		}
		for c := range n.withRole(roleCase) {
			if applies, certain := n.caseApplies(c, table); certain && !applies {
				continue
			}
			for key := range c.withRole(roleKey) {
				if !yield(key) {
					return
				}
			}
		}
	}
}

func (n *Node) keyFor(table *syntax.Node, name string) *Node {
	if key := n.child(roleKey, name); key != nil || !n.is(flagHasCases) {
		return key
	}
	for c := range n.withRole(roleCase) {
		if key := c.child(roleKey, name); key != nil {
			if applies, certain := n.caseApplies(c, table); applies || !certain {
				return key
			}
		}
	}
	return nil
}

// caseApplies is not certain while the key that selects the case is missing or has a bad value.
func (n *Node) caseApplies(c *Node, table *syntax.Node) (applies, certain bool) {
	selector := n.child(roleKey, c.Name)
	name, ok := table.Get(c.Name).Str()
	if !ok && table != nil {
		name, _ = selector.Default()
	}
	selected := selector.Value(name)
	if selected == nil {
		return false, false
	}
	return listHas(c.attributes, selected.Name), true
}
