package lint

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/schema"
)

// invisible are the characters that come along when text is copied from a web page.
const invisible = "\u00a0\u200b\u2060\ufeff"

var invisibleCharacter = Rule{"invisible-character", "A rule or path holds a character that cannot be seen.", func(p *pass) {
	if p.layer.Doc == nil {
		p.reportLoneReturns()
		return
	}
	if !hasInvisible(p.layer.File.Text) {
		return
	}
	for _, setting := range p.layer.Root().Members() {
		if p.layer.Dialect.Catalogue().Key(setting.Key).Has(schema.TagSandbox) {
			walk(setting, p.reportInvisible)
		}
	}
}}

// reportLoneReturns is for rules files and profiles, where only a line feed ends a comment.
func (p *pass) reportLoneReturns() {
	source := p.layer.File.Text
	if p.layer.Unreadable != nil || !strings.Contains(source, "\r") {
		return
	}
	marker := byte(';')
	if p.policy.Agent == policy.Codex {
		marker = '#'
	}
	var edits []text.Edit
	inComment := false
	for at := range len(strings.TrimRight(source, "\r\n")) {
		c := source[at]
		if inComment = c == marker || inComment && c != '\n'; inComment && c == '\r' && source[at+1] != '\n' && source[at+1] != '\r' {
			edits = append(edits, text.Edit{Span: text.Span{Start: at, End: at + 1}, New: "\n"})
		}
	}
	if edits != nil {
		p.report(Warning, policy.Remark{
			Origin: policy.Origin{File: p.layer.File, Span: edits[0].Span}, Remedies: p.retype("End the lines with line feeds", edits),
			Message: "A carriage return without a line feed does not end a line, so a comment before it swallows the rules after it. Save the file with LF or CRLF line ends.",
		})
	}
}

// hasInvisible searches once for each character, which is far quicker than decoding a whole file.
func hasInvisible(spelled string) bool {
	for _, character := range invisible {
		if strings.Contains(spelled, string(character)) {
			return true
		}
	}
	return false
}

func (p *pass) reportInvisible(node *syntax.Node) {
	origin, spelled := p.layer.AtKey(node), node.Key
	change := func(plain string) syntax.Change { return syntax.Rename{Node: node, Key: plain} }
	if node.Parent.Is(syntax.Array) {
		spelled, change = node.Text, func(plain string) syntax.Change { return syntax.Replace{Node: node, Value: plain} }
	}
	at := strings.IndexAny(spelled, invisible)
	if at < 0 {
		return
	}
	character, _ := utf8.DecodeRuneInString(spelled[at:])
	plain := strings.NewReplacer("\u00a0", " ", "\u200b", "", "\u2060", "", "\ufeff", "").Replace(spelled)
	p.report(Warning, policy.Remark{
		Origin: origin, Remedies: p.edit("Retype it with plain characters", change(strings.TrimSpace(plain))),
		Message: fmt.Sprintf("This holds the invisible character %U, probably from copying and pasting. %s compares it as written, so it does not match what it looks like. Retype it.",
			character, p.policy.Agent.Title()),
	})
}
