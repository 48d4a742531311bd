package codex

import (
	"slices"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
)

// merge lays upper over lower: tables merge key by key, and anything else, arrays included,
// replaces. A merged table is a copy of upper's. Every other node is the written one.
func merge(lower, upper *syntax.Node) *syntax.Node {
	switch {
	case upper == nil || upper.Kind == syntax.Invalid:
		return lower
	case upper.Kind != syntax.Table || len(lower.Members()) == 0:
		return upper
	}
	position := make(map[string]int, len(upper.Children))
	for i, member := range upper.Children {
		position[member.Key] = i
	}
	merged := *upper
	merged.Children = make([]*syntax.Node, 0, len(lower.Children)+len(upper.Children))
	for _, member := range lower.Children {
		if i, ok := position[member.Key]; ok {
			delete(position, member.Key)
			member = merge(member, upper.Children[i])
		}
		merged.Children = append(merged.Children, member)
	}
	for _, member := range upper.Children {
		if _, isNew := position[member.Key]; isNew {
			merged.Children = append(merged.Children, member)
		}
	}
	return &merged
}

// without returns a table less the member at a path of keys, copying only what changes.
func without(table *syntax.Node, keys ...string) *syntax.Node {
	if table.Get(keys...) == nil {
		return table
	}
	rest := *table
	rest.Children = slices.Clone(table.Children)
	i := slices.Index(rest.Children, table.Get(keys[0]))
	if len(keys) == 1 {
		rest.Children = slices.Delete(rest.Children, i, i+1)
	} else {
		rest.Children[i] = without(rest.Children[i], keys[1:]...)
	}
	return &rest
}

// written returns the node of the document that a merged table was copied from.
func written(node *syntax.Node) *syntax.Node {
	if node.Is(syntax.Table) && node.Parent.Is(syntax.Table) {
		if own := node.Parent.Get(node.Key); own != nil {
			return own
		}
	}
	return node
}

func keysOf(table *syntax.Node) []string {
	var keys []string
	for _, member := range table.Members() {
		keys = append(keys, member.Key)
	}
	return keys
}
