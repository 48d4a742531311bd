package lsp

import (
	"context"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/sbx-ls/sbx-ls/internal/analysis"
	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/lsp/position"
	"github.com/sbx-ls/sbx-ls/policy"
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

func (s *server) symbols(_ context.Context, v *view, params *protocol.DocumentSymbolParams) (any, error) {
	file, ok := s.open(v, params.TextDocument)
	if !ok {
		return nil, nil
	}
	nested := nestedSymbols(file.Mapper, file.Symbols())
	if s.client.nestedSymbols {
		return protocol.DocumentSymbolSlice(nested), nil
	}
	return flatSymbols(protocol.SymbolInformationSlice{}, s.uriOf(v, file.Layer.Path), nil, nested), nil
}

func nestedSymbols(positions *position.Mapper, symbols []analysis.Symbol) []protocol.DocumentSymbol {
	converted := make([]protocol.DocumentSymbol, len(symbols))
	for i, symbol := range symbols {
		converted[i] = protocol.DocumentSymbol{
			Name: symbol.Name, Kind: symbolKinds[symbol.Kind],
			Range: positions.Range(symbol.Span), SelectionRange: positions.Range(symbol.NameSpan),
		}
		if symbol.Children != nil {
			converted[i].Children = nestedSymbols(positions, symbol.Children)
		}
	}
	return converted
}

func flatSymbols(flat protocol.SymbolInformationSlice, in uri.URI, container *string, nested []protocol.DocumentSymbol) protocol.SymbolInformationSlice {
	for i := range nested {
		symbol := &nested[i]
		flat = append(flat, protocol.SymbolInformation{
			BaseSymbolInformation: protocol.BaseSymbolInformation{Name: symbol.Name, Kind: symbol.Kind, ContainerName: container},
			Location:              protocol.Location{URI: in, Range: symbol.Range},
		})
		flat = flatSymbols(flat, in, &symbol.Name, symbol.Children)
	}
	return flat
}

func (s *server) links(_ context.Context, v *view, params *protocol.DocumentLinkParams) (any, error) {
	file, ok := s.open(v, params.TextDocument)
	if !ok {
		return nil, nil
	}
	var links []protocol.DocumentLink
	for _, link := range file.Links() {
		links = append(links, protocol.DocumentLink{Range: file.Range(link.Span), Target: new(s.uriOf(v, link.Target))})
	}
	return links, nil
}

func (s *server) definition(params *protocol.DefinitionParams) any {
	return s.mentions(params.TextDocumentPositionParams, func(definitions, _ []policy.Origin) []policy.Origin { return definitions })
}

func (s *server) references(params *protocol.ReferenceParams) any {
	return s.mentions(params.TextDocumentPositionParams, func(definitions, uses []policy.Origin) []policy.Origin {
		if params.Context.IncludeDeclaration {
			return append(definitions, uses...)
		}
		return uses
	})
}

func (s *server) mentions(at protocol.TextDocumentPositionParams, choose func(definitions, uses []policy.Origin) []policy.Origin) any {
	v := s.current()
	file, ok := s.open(v, at.TextDocument)
	if !ok {
		return nil
	}
	locations := protocol.LocationSlice{}
	for _, origin := range choose(file.References(file.Offset(at.Position))) {
		locations = append(locations, s.location(v, origin))
	}
	return locations
}
