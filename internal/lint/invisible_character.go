package lint

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/schema"
)

// invisible are the characters that come along when text is copied from a web page.
const invisible = "\u00a0\u200b\u2060\ufeff"

var invisibleCharacter = Rule{"invisible-character", "A rule or path holds a character that cannot be seen.", func(p *pass) {
	if p.layer.Doc == nil || !hasInvisible(p.layer.File.Text) {
		return
	}
	for _, setting := range p.layer.Root().Members() {
		if p.layer.Dialect.Catalogue().Key(setting.Key).Has(schema.TagSandbox) {
			walk(setting, p.reportInvisible)
		}
	}
}}

// hasInvisible searches once for each character, which is far quicker than decoding a whole file.
func hasInvisible(text string) bool {
	for _, character := range invisible {
		if strings.Contains(text, string(character)) {
			return true
		}
	}
	return false
}

func (p *pass) reportInvisible(node *syntax.Node) {
	origin, text := p.layer.AtKey(node), node.Key
	change := func(plain string) syntax.Change { return syntax.Rename{Node: node, Key: plain} }
	if node.Parent.Is(syntax.Array) {
		text, change = node.Text, func(plain string) syntax.Change { return syntax.Replace{Node: node, Value: plain} }
	}
	at := strings.IndexAny(text, invisible)
	if at < 0 {
		return
	}
	character, _ := utf8.DecodeRuneInString(text[at:])
	plain := strings.NewReplacer("\u00a0", " ", "\u200b", "", "\u2060", "", "\ufeff", "").Replace(text)
	p.report(Warning, policy.Remark{
		Origin: origin, Remedies: p.edit("Retype it with plain characters", change(strings.TrimSpace(plain))),
		Message: fmt.Sprintf("This holds the invisible character %U, probably from copying and pasting. %s compares it as written, so it does not match what it looks like. Retype it.",
			character, p.policy.Agent.Title()),
	})
}
