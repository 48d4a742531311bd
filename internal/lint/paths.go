package lint

import (
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/policy"
)

// paths yields the paths that the layer grants or denies.
func (p *pass) paths(yield func(*policy.PathUse) bool) {
	for i := range p.policy.Paths {
		if use := &p.policy.Paths[i]; use.Role != policy.Mentions && p.here(use.Origin) && !yield(use) {
			return
		}
	}
}

// misses says what follows when an entry does not name the path that its author meant.
func misses(use *policy.PathUse) string {
	if use.Role == policy.DeniesRead || use.Role == policy.DeniesWrite {
		return "protects nothing"
	}
	return "does not grant what it appears to"
}

// respell returns the remedy that writes a path another way, also inside a longer string.
func (p *pass) respell(use *policy.PathUse, spelling string) []policy.Remedy {
	node, title := use.Origin.Node, "Write "+spelling
	switch {
	case node == nil:
		return nil
	case use.InKey && node.Parent.Get(spelling) == nil:
		return []policy.Remedy{policy.Edit(title, p.layer.Path, syntax.Rename{Node: node, Key: spelling})}
	case use.InKey || !node.Is(syntax.String) || !strings.Contains(node.Text, use.Spelled):
		return nil
	}
	at := strings.LastIndex(node.Text, use.Spelled)
	value := node.Text[:at] + spelling + node.Text[at+len(use.Spelled):]
	return []policy.Remedy{policy.Edit(title, p.layer.Path, syntax.Replace{Node: node, Value: value})}
}

func choices(remedies []policy.Remedy) []policy.Remedy {
	for i := range remedies {
		remedies[i].Choice = true
	}
	return remedies
}
