package claude

import (
	"strconv"
	"testing"

	"github.com/sbx-ls/sbx-ls/internal/testkit"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
	"github.com/sbx-ls/sbx-ls/schema"
)

func TestCatalogue(t *testing.T) {
	if err := schema.Check(catalogue()); err != nil {
		t.Error(err)
	}
}

// FuzzRule holds that a fix is itself sound, and that no rule upsets loading, hovering or judging.
func FuzzRule(f *testing.F) {
	for _, seed := range []string{"Bash(git:* push)*", "Read(!./a/**/[b)", "Edit(//**/{a,b}/)", "WebFetch(domain:http://*.a:1/)", "mcp__a__*(x)", "Agent(model:*)", "Read(.claude"} {
		f.Add(seed, "X=1 sudo cat <a | tee ~/b")
	}
	tree := testkit.NewTree(f, nil)
	m, name := format.NewMachine(tree.Environ()), tree.Path("ws/.claude/settings.json")
	f.Fuzz(func(t *testing.T, source, command string) {
		for _, list := range lists {
			if _, found := parseRule(source, list); found != nil && found.fixed != "" {
				if _, left := parseRule(found.fixed, list); left != nil && !left.mild {
					t.Errorf("%q is fixed as %q, but: %s", source, found.fixed, left.message)
				}
			}
		}
		rule := "[" + strconv.QuoteToASCII(source) + "]"
		settings := `{"permissions":{"allow":` + rule + `,"deny":` + rule + `},"sandbox":{"enabled":true,"excludedCommands":` + rule + `}}`
		loaded, _ := Format{}.Load(format.Request{Machine: m.With(m.Files.With(name, settings)), Dir: tree.Workspace, Focus: name})
		loaded.Policy.DecideCommand([]string{"sh", "-c", command})
		loaded.Policy.DecideTool(m.Files, policy.Write, tree.Path("ws/a"))
		for _, node := range loaded.Layers[0].Root().Get("permissions", "deny").Elements() {
			loaded.Assistant.(format.Describer).Describe(loaded.Layers[0], node, 0)
		}
	})
}
