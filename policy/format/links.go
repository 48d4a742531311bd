package format

import (
	"path"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/policy"
)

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
