package format

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
)

// Identity spells values so that any change to them changes the text.
func Identity(nodes ...*syntax.Node) string {
	var buffer [256]byte
	identity := buffer[:0]
	for _, node := range nodes {
		identity = appendIdentity(identity, node)
	}
	return string(identity)
}

func appendIdentity(to []byte, node *syntax.Node) []byte {
	if node == nil {
		return to
	}
	for _, part := range [...]string{node.Key, node.Text} {
		to = append(append(strconv.AppendInt(to, int64(len(part)), 10), ':'), part...)
	}
	children := node.Children
	if node.Kind == syntax.Table {
		children = slices.SortedFunc(slices.Values(children), func(a, b *syntax.Node) int { return cmp.Compare(a.Key, b.Key) })
	}
	for _, child := range children {
		to = appendIdentity(to, child)
	}
	return append(to, ';')
}
