package preview

import (
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/policy"
)

const unsandboxedRule = "allow rule"

func (b *builder) escapes() []Row {
	var lists []*list
	listFor := func(kind policy.EscapeKind) *list {
		label := strings.ToUpper(string(kind[:1])) + string(kind[1:])
		at := slices.IndexFunc(lists, func(l *list) bool { return l.label == label })
		if at < 0 {
			at, lists = len(lists), append(lists, &list{label: label})
		}
		return lists[at]
	}
	for _, rule := range b.policy.Commands.Rules {
		if rule.Unsandboxed {
			listFor(unsandboxedRule).add(literal(rule.Text).then(": runs outside the agent's sandbox"), rule.Origin)
		}
	}
	for _, escape := range b.policy.Escapes {
		line := literal(escape.Name)
		if escape.Kind == policy.TrustedProject {
			line = literal(b.policy.Display(escape.Name))
		}
		if escape.Detail != "" {
			line = append(line.then(": "), sentence(escape.Detail)...)
		}
		listFor(escape.Kind).add(line, escape.Origin)
	}
	return b.rows(lists...)
}

// escapeCounts is one row that counts what runs outside the sandbox. Trusted projects are left
// to the full preview: they concern other folders.
func (b *builder) escapeCounts() []Row {
	var kinds []policy.EscapeKind
	var counts []int
	count := func(kind policy.EscapeKind) {
		at := slices.Index(kinds, kind)
		if at < 0 {
			at, kinds, counts = len(kinds), append(kinds, kind), append(counts, 0)
		}
		counts[at]++
	}
	for i := range b.policy.Escapes {
		if kind := b.policy.Escapes[i].Kind; kind != policy.TrustedProject {
			count(kind)
		}
	}
	for i := range b.policy.Commands.Rules {
		if b.policy.Commands.Rules[i].Unsandboxed {
			count(unsandboxedRule)
		}
	}
	if kinds == nil {
		return nil
	}
	parts := make([]string, len(kinds))
	for i, kind := range kinds {
		parts[i] = text.Counted(counts[i], string(kind))
	}
	return []Row{row("Unsandboxed", words(strings.Join(parts, ", ")))}
}
