package lsp

import (
	"context"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/sbx-ls/sbx-ls/internal/analysis"
	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/lsp/position"
)

var symbolKinds = [...]protocol.SymbolKind{
	syntax.Invalid:  protocol.SymbolKindKey,
	syntax.Table:    protocol.SymbolKindObject,
	syntax.Array:    protocol.SymbolKindArray,
	syntax.String:   protocol.SymbolKindString,
	syntax.Integer:  protocol.SymbolKindNumber,
	syntax.Float:    protocol.SymbolKindNumber,
	syntax.Bool:     protocol.SymbolKindBoolean,
	syntax.Null:     protocol.SymbolKindNull,
	syntax.DateTime: protocol.SymbolKindConstant,
}

// outline writes symbols straight to JSON. Editors ask after every edit, and the answer is several
// times the size of the file, so it is built once and in a buffer that need not grow.
type outline struct {
	positions *position.Mapper
	// uri is quoted. It is set for a client that takes only a flat list.
	uri  []byte
	json []byte
}

func (s *server) symbols(_ context.Context, v *view, params *protocol.DocumentSymbolParams) (any, error) {
	file, ok := s.open(v, params.TextDocument)
	if !ok {
		return nil, nil
	}
	const usualSize = 240 // of one symbol
	symbols, o := file.Symbols(), &outline{positions: file.Mapper}
	if !s.client.nestedSymbols {
		o.uri = encode(s.uriOf(v, file.Layer.Path))
	}
	o.json = append(make([]byte, 0, countSymbols(symbols)*(usualSize+len(o.uri))), '[')
	o.add(symbols, "")
	return jsonrpc2.RawMessage(append(o.json, ']')), nil
}

func countSymbols(symbols []analysis.Symbol) int {
	count := len(symbols)
	for i := range symbols {
		count += countSymbols(symbols[i].Children)
	}
	return count
}

func (o *outline) add(symbols []analysis.Symbol, container string) {
	for _, symbol := range symbols {
		if o.json[len(o.json)-1] != '[' {
			o.raw(",")
		}
		o.raw(`{"name":`).quoted(symbol.Name).raw(`,"kind":`).raw(strconv.Itoa(int(symbolKinds[symbol.Kind])))
		if o.uri != nil {
			if container != "" {
				o.raw(`,"containerName":`).quoted(container)
			}
			o.json = append(o.raw(`,"location":{"uri":`).json, o.uri...)
			o.raw(`,"range":`).span(symbol.Span).raw("}}").add(symbol.Children, symbol.Name)
			continue
		}
		o.raw(`,"range":`).span(symbol.Span).raw(`,"selectionRange":`).span(symbol.NameSpan)
		if len(symbol.Children) > 0 {
			o.raw(`,"children":[`).add(symbol.Children, symbol.Name)
			o.raw("]")
		}
		o.raw("}")
	}
}

func (o *outline) raw(code string) *outline {
	o.json = append(o.json, code...)
	return o
}

func (o *outline) quoted(name string) *outline {
	o.json, _ = jsontext.AppendQuote(o.json, name) // it replaces what is not UTF-8
	return o
}

func (o *outline) span(span text.Span) *outline {
	at := o.positions.Range(span)
	json := appendPosition(append(o.json, `{"start":`...), at.Start)
	o.json = append(appendPosition(append(json, `,"end":`...), at.End), '}')
	return o
}

func appendPosition(json []byte, at protocol.Position) []byte {
	json = strconv.AppendUint(append(json, `{"line":`...), uint64(at.Line), 10)
	json = strconv.AppendUint(append(json, `,"character":`...), uint64(at.Character), 10)
	return append(json, '}')
}
