package format

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/policy"
)

// Origin is the origin of whatever the access mode sets.
func (mode AccessMode) Origin() policy.Origin {
	return policy.Origin{Name: "--access-mode " + string(mode)}
}

// RefuseCodexFlags returns an error if the request has a flag that only Codex knows.
func (r Request) RefuseCodexFlags(agent policy.Agent) error {
	if r.Profile != "" || len(r.Overrides) > 0 {
		return fmt.Errorf("the %s format has neither --profile nor -c", agent)
	}
	return nil
}

// GrantTitle names the remedy that meets a need for paths.
func (m *Machine) GrantTitle(need Need) string {
	shown := make([]string, len(need.Paths))
	for i, name := range need.Paths {
		shown[i] = m.Abbreviate(name)
	}
	return "Allow commands to " + need.Op.String() + " " + strings.Join(shown, ", ")
}

// Spellings returns the boundary's paths as a config writes them: under ~, or relative.
func (b Boundary) Spellings() []string {
	spellings := slices.Concat(b.HomePaths, b.WorkspaceGlobs)
	for i := range b.HomePaths {
		spellings[i] = "~/" + spellings[i]
	}
	return spellings
}

// LinksMatching returns the symbolic links that a glob names directly in its base. A link is
// judged at its target, so a deny has to cover that too. Deeper links would take a walk.
func (m *Machine) LinksMatching(pattern policy.Pattern) (links []string) {
	if pattern.Glob == "" || strings.Contains(strings.TrimPrefix(pattern.Glob, "**/"), "/") {
		return nil
	}
	for _, entry := range m.Files.List(pattern.Base) {
		if entry.Kind != files.Link {
			continue
		}
		if name := path.Join(pattern.Base, entry.Name); pattern.Covers(nil, name) {
			links = append(links, name)
		}
	}
	return links
}
