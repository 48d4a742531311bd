package portable

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// review remarks on the entries that do not do what they appear to.
func (c *config) review(allowed, readOnly, denied []entry) {
	c.reviewSwitches()
	rules := c.p.Files.Index()
	for _, e := range allowed {
		c.reviewGrant(e, rules)
	}
	for _, e := range readOnly {
		c.reviewHidden(e, rules)
	}
	all := slices.Concat(allowed, readOnly, denied)
	for _, e := range all {
		c.reviewSpelling(e)
	}
	if i := slices.IndexFunc(all, func(e entry) bool { return e.pattern.Needs != policy.NeedsNothing }); i >= 0 {
		c.note(all[i].origin, false, "On Linux a glob covers only the files that exist at launch: it neither grants nor protects a file that is created later.")
	}
	c.reviewSystemFiles(denied)
}

func (c *config) reviewSwitches() {
	if !c.read.on && !c.write.on && c.write.origin.Name != "$SBX_WRITE" {
		for _, key := range [...]string{allowedPaths, readOnlyPaths} {
			c.remarkSwitchedOff(key, c.read, policy.Inert, "This list has no effect: neither permissions.read nor permissions.write is true, so no path can be reached. Turn a switch on.")
		}
	}
	if c.items(allowedPaths) != nil || c.items(readOnlyPaths) != nil || c.Access != "" {
		return
	}
	for _, place := range [...]setting{c.top("sandbox", allowedPaths), c.top("sandbox", "enabled"), c.top("permissions", "read"), c.top("permissions", "write"), c.top("permissions")} {
		if place.Node != nil {
			c.ignore(policy.Inert, place.at(), `Nothing is reachable: the sandbox is enabled and sandbox.allowedPaths is empty, so commands get only the system files. List a path, such as ".".`,
				policy.Edit("Allow this project", place.layer.Path, appendTo(allowedPaths, ".")).AsChoice())
			return
		}
	}
}

// loser returns the deny that covers all of an entry for an operation, or nil.
func loser(e entry, rules *policy.RuleIndex, op policy.Op) *policy.FileRule {
	rule := rules.Match(nil, op, e.pattern.Base)
	if rule == nil || rule.Verdict != policy.Deny || rule.Origin == e.origin ||
		rule.Group == "" && rule.Origin.Key() != deniedPaths && rule.Origin.Key() != readOnlyPaths {
		return nil
	}
	return rule
}

func (c *config) reviewHidden(e entry, rules *policy.RuleIndex) (hidden bool) {
	deny := loser(e, rules, policy.Read)
	if deny != nil {
		c.remarkShadowed(e, deny, "This entry has no effect: `%s` is denied, and a deny always wins, even over a narrower grant. Narrow the deny instead.")
	}
	return deny != nil
}

func (c *config) reviewGrant(e entry, rules *policy.RuleIndex) {
	if e.origin.Node == nil || c.reviewHidden(e, rules) {
		return
	}
	switch deny := loser(e, rules, policy.Write); {
	case deny == nil:
	case deny.Group != "":
		c.ignore(policy.Protected, e.origin, fmt.Sprintf("This entry cannot make `%s` writable, as it is always protected: %s. To say that it is only read, move it to readOnlyPaths.", c.p.Display(deny.Pattern.Base), deny.Why))
	case deny.Pattern.Base != e.pattern.Base && e.pattern.Glob == "":
		c.remarkShadowed(e, deny, "This entry makes nothing writable: `%s` is read-only, and that wins even over a narrower grant. Narrow the entry of readOnlyPaths instead.")
	}
}

func (c *config) remarkShadowed(e entry, deny *policy.FileRule, message string) {
	// A local file that takes a grant away is a deliberate choice.
	if deny.Origin.File != e.origin.File && deny.Origin.File != c.layers[0].File {
		return
	}
	ignored := c.ignore(policy.Shadowed, e.origin, fmt.Sprintf(message, c.p.Display(deny.Pattern.String())), e.origin.Removal().AsChoice())
	ignored.Cause, ignored.CauseNote = deny.Origin, "restricted here"
	ignored.Local = format.IsRelative(e.spelled) != format.IsRelative(deny.Origin.Node.Text)
}

func (c *config) remarkEscape(e entry) {
	target := path.Join(c.p.Display(e.pattern.Base), e.pattern.Glob)
	c.ignore(policy.NeverMatches, e.origin, "This is a symbolic link that leaves the project, so it grants nothing. If you mean its target, write `"+target+"`.",
		e.origin.Rewrite(target).AsChoice()).Local = true
}

// reviewSpelling finds paths written as in .gitignore.
func (c *config) reviewSpelling(e entry) {
	spelled, restricts := e.spelled, e.origin.Key() != allowedPaths
	switch {
	case e.origin.Node == nil:
	case strings.HasPrefix(spelled, "!"):
		c.ignore(policy.NeverMatches, e.origin, "A leading `!` does not make an exception: it is taken as part of a file name. Put the exception in readOnlyPaths or deniedPaths.")
	case path.IsAbs(spelled) && !c.Files.Exists(e.meant) && !files.Within(e.meant, c.dir) && c.Files.Exists(path.Join(c.dir, e.meant)):
		c.ignore(policy.NeverMatches, e.origin, fmt.Sprintf("A leading slash makes a path absolute, and `%s` does not exist, so this does not cover the project's `%s`. Write `.%s`, which is relative to this file.", e.meant, e.meant[1:], spelled),
			e.origin.Rewrite("."+spelled)).Local = true
	case restricts && strings.HasPrefix(spelled, "*.") && !strings.Contains(spelled, "/"):
		c.ignore(policy.NeverMatches, e.origin, "This matches only beside this file, and not in subfolders. Write `**/"+spelled+"` for any depth.", e.origin.Rewrite("**/"+spelled).AsChoice()).Mild = true
	}
}
