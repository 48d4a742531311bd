package lsp

import (
	"context"

	"go.lsp.dev/protocol"

	"github.com/sbx-ls/sbx-ls/policy"
)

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
