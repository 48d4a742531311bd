package format

import (
	"iter"
	"path"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/policy"
)

// LinkFinder finds the symbolic links that globs name. It lists each folder once.
type LinkFinder struct {
	*Machine
	links map[string][]string
}

// Reached yields what a glob reaches through the links directly in its base: a link that it names,
// with "", and a linked folder, with the glob that goes on there. A link is judged at its target,
// so a deny has to cover those too. Deeper links would take a walk.
func (f *LinkFinder) Reached(pattern policy.Pattern) iter.Seq2[string, string] {
	return func(yield func(name, glob string) bool) {
		if pattern.Glob == "" {
			return
		}
		for _, link := range f.linksIn(pattern.Base) {
			if pattern.Covers(nil, link) && !yield(link, "") {
				return
			}
			for _, glob := range pattern.Beyond(f.Files, link) {
				if !yield(f.Resolve(link), glob) {
					return
				}
			}
		}
	}
}

func (f *LinkFinder) linksIn(folder string) []string {
	links, listed := f.links[folder]
	if !listed {
		for _, entry := range f.Files.List(folder) {
			if entry.Kind == files.Link {
				links = append(links, path.Join(folder, entry.Name))
			}
		}
		if f.links == nil {
			f.links = map[string][]string{}
		}
		f.links[folder] = links
	}
	return links
}
