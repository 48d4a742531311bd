package lint

import (
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/policy"
)

var backslashEscape = Rule{"backslash-escape", "A backslash in a path was read as an escape.", func(p *pass) {
	if p.layer.Doc == nil || !strings.Contains(p.layer.File.Text, `\`) {
		return
	}
	walk(p.layer.Root(), func(node *syntax.Node) {
		if strings.ContainsFunc(node.Key, isControl) {
			p.reportEscapes(node.KeySpan, func(meant string) syntax.Change { return syntax.Rename{Node: node, Key: meant} })
		}
		if node.Is(syntax.String) && strings.ContainsFunc(node.Text, isControl) {
			p.reportEscapes(node.Span, func(meant string) syntax.Change { return syntax.Replace{Node: node, Value: meant} })
		}
	})
}}

func isControl(r rune) bool { return r < ' ' }

func (p *pass) reportEscapes(span text.Span, write func(meant string) syntax.Change) {
	meant, ok := p.layer.Doc.EscapedPath(span)
	if !ok {
		return
	}
	advice := "Use single quotes (a literal string) or forward slashes."
	if p.layer.Doc.Language == syntax.JSON {
		advice = "Double each backslash, or use forward slashes."
	}
	p.report(Warning, policy.Remark{
		Origin:   policy.Origin{File: p.layer.File, Span: span},
		Message:  "In double quotes a backslash starts an escape, such as `\\t` for a tab or `\\n` for a new line, so this is not the path that it looks like. " + advice,
		Remedies: []policy.Remedy{policy.Edit("Keep the backslashes", p.layer.Path, write(meant))},
	})
}

// walk visits a node and everything below it.
func walk(node *syntax.Node, visit func(*syntax.Node)) {
	visit(node)
	for _, child := range node.Children {
		walk(child, visit)
	}
}
