package analysis

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/secret"
	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/internal/text"
)

// Symbol is one entry of a file's outline. It never shows a value, which may be a secret.
type Symbol struct {
	Name string
	Kind syntax.Kind
	// Span covers the whole entry, and so NameSpan and the children.
	Span, NameSpan text.Span
	Children       []Symbol
}

// Symbols returns the keys of the file, and the tables in its arrays.
func (f *File) Symbols() []Symbol {
	if f.Layer.Doc == nil {
		return nil
	}
	return symbolsBelow(f.Layer.Doc, f.Layer.Doc.Root)
}

func symbolsBelow(doc *syntax.Document, parent *syntax.Node) (symbols []Symbol) {
	symbols = slices.Grow(symbols, len(parent.Members()))
	for i, node := range parent.Children {
		symbol := Symbol{Kind: node.Kind, NameSpan: cmp.Or(node.KeySpan, node.Span)}
		switch {
		case parent.Is(syntax.Table):
			symbol.Name = text.Printable(secret.Redact(node.Key))
			if strings.TrimSpace(symbol.Name) == "" {
				symbol.Name = strconv.Quote(node.Key)
			}
		case node.Is(syntax.Table):
			symbol.Name = "[" + strconv.Itoa(i) + "]"
		default:
			continue
		}
		extent := doc.Extent(node)
		symbol.Span = text.Span{Start: min(extent.Start, symbol.NameSpan.Start), End: max(extent.End, symbol.NameSpan.End)}
		symbol.Children = symbolsBelow(doc, node)
		symbols = append(symbols, symbol)
	}
	return symbols
}
