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

// LinkFinder finds the symbolic links that globs name. It lists each folder once.
type LinkFinder struct {
	*Machine
	links map[string][]string
}

// Matching returns the links that a glob names directly in its base. A link is judged at its
// target, so a deny has to cover that too. Deeper links would take a walk.
func (f *LinkFinder) Matching(pattern policy.Pattern) []string {
	if pattern.Glob == "" || strings.Contains(strings.TrimPrefix(pattern.Glob, "**/"), "/") {
		return nil
	}
	links, listed := f.links[pattern.Base]
	if !listed {
		for _, entry := range f.Files.List(pattern.Base) {
			if entry.Kind == files.Link {
				links = append(links, path.Join(pattern.Base, entry.Name))
			}
		}
		if f.links == nil {
			f.links = map[string][]string{}
		}
		f.links[pattern.Base] = links
	}
	return slices.DeleteFunc(slices.Clone(links), func(link string) bool { return !pattern.Covers(nil, link) })
}
