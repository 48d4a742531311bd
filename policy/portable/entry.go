package portable

import (
	"path"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

const (
	allowedPaths  = "allowedPaths"
	readOnlyPaths = "readOnlyPaths"
	deniedPaths   = "deniedPaths"

	globSpecials = `*?[]{}\`
)

// entry is one meaning of an item of a path list.
type entry struct {
	spelled string
	origin  policy.Origin
	pattern policy.Pattern
	// meant is pattern.Base before links are followed.
	meant string
}

// parse reads a path or a glob. A trailing /** after a plain path is that folder itself.
func (c *config) parse(spelled string) (entry, error) {
	e := entry{spelled: spelled, meant: c.Locate(spelled, c.dir)}
	if tree := strings.TrimSuffix(path.Clean(spelled), "**"); (tree == "" || strings.HasSuffix(tree, "/")) && !strings.ContainsAny(tree, globSpecials) {
		e.meant = c.Locate(tree, c.dir)
	} else if folder, glob := format.CutGlob(spelled, globSpecials); glob != "" {
		pattern, err := policy.GlobPattern(c.Locate(folder, c.dir), path.Clean(glob))
		if err != nil {
			return e, err
		}
		e.meant, e.pattern = pattern.Base, pattern
		if c.OS == policy.Linux {
			e.pattern.Needs = policy.NeedsPath
		}
	}
	e.pattern.Base = c.Resolve(e.meant)
	return e, nil
}

func (c *config) entries(key string, role policy.PathRole) (entries []entry) {
	for _, item := range c.items(key) {
		e, err := c.parse(item.Text)
		e.origin = item.at()
		if err != nil {
			c.refuse(policy.Remark{Origin: e.origin, Message: "This is not a valid glob: " + err.Error() + "."})
			continue
		}
		c.p.Paths = append(c.p.Paths, policy.PathUse{Spelled: item.Text, Meant: e.meant, Glob: e.pattern.Glob != "", Role: role, Origin: e.origin})
		entries = append(entries, e)
		// Brackets may also spell a name that exists, as in app/[id].
		if plain := c.Locate(item.Text, c.dir); strings.Contains(e.pattern.Glob, "[") && c.Files.Exists(plain) {
			entries = append(entries, entry{item.Text, e.origin, policy.Tree(c.Resolve(plain)), plain})
		}
	}
	return entries
}

// escapes reports whether a relative entry is a link that leaves the project. Whoever wrote the
// repository chose its target, and a reader of the file would not see it.
func (c *config) escapes(e entry) bool {
	return format.IsRelative(e.spelled) && e.pattern.Base != e.meant && !files.Within(e.pattern.Base, c.dir)
}

func (e entry) rule(ops policy.Op, verdict policy.Verdict) policy.FileRule {
	rule := policy.FileRule{Ops: ops, Verdict: verdict, Pattern: e.pattern, Origin: e.origin}
	if e.meant != e.pattern.Base {
		rule.Link = e.meant
	}
	return rule
}
