package claude

import (
	"path"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/policy"
)

// maxAlike bounds the rules with one literal start that a rule is compared with, which keeps the
// search for shadowed rules linear.
const maxAlike = 128

// literalStart is what begins every text that a rule's key matches.
func literalStart(key string) string {
	start, _, _ := strings.Cut(key, "*")
	return strings.TrimSuffix(start, " ")
}

// findBlocker returns a rule of a stricter list that covers r.
func (c *config) findBlocker(index *text.Prefixes, key string, r *rule, covers func(blocker, r *rule) bool) *rule {
	for alike := range index.Groups(key) {
		for _, i := range alike[:min(len(alike), maxAlike)] {
			if blocker := c.blockers[i]; blocker.list < r.list && covers(blocker, r) {
				return blocker
			}
		}
	}
	return nil
}

// key is the text by which a rule is filed and looked up.
func (r *rule) key() string {
	switch r.kind {
	case wholeTool:
		return r.tool
	case pathRule:
		return r.path.Base
	default:
		return r.spec
	}
}

// reportShadowed finds the rules that always lose to one of a stricter list, in any layer.
func (c *config) reportShadowed() {
	var index [ruleKinds]text.Prefixes
	for i, blocker := range c.blockers {
		if blocker.kind != wholeTool || !c.sandboxAnswers(blocker) {
			index[blocker.kind].Add(literalStart(blocker.key()), i)
		}
	}
	for i := range c.rules {
		r := &c.rules[i]
		if r.list == policy.Deny {
			continue
		}
		blocker := c.findBlocker(&index[wholeTool], r.tool, r, coversTool)
		if blocker == nil && r.kind != wholeTool {
			blocker = c.findBlocker(&index[r.kind], r.key(), r, coversSpecifier)
		}
		if blocker != nil {
			c.reportShadow(r, blocker)
		} else if r.kind == pathRule && r.list == policy.Allow && r.tool == toolEdit {
			c.reportProtectedEdit(r)
		}
	}
}

func coversTool(blocker, r *rule) bool { return blocker.names(r.tool) }

// coversSpecifier matches one pattern against the text of the other, in which only a wildcard can match a *.
func coversSpecifier(blocker, r *rule) bool {
	switch {
	case r.kind == pathRule:
		return coversPath(blocker, r)
	case blocker.tool != r.tool || blocker.mixed:
		return false
	case r.kind == domainRule:
		return blocker.matchesHost(r.spec)
	}
	return blocker.matchesCommand(r.spec)
}

// matchesHost follows WebFetch, where only a leading "*." or a lone * crosses dots.
func (r *rule) matchesHost(host string) bool {
	if r.spec == "*" || strings.HasPrefix(r.spec, "*.") {
		return matchStars(r.spec, host)
	}
	return strings.Count(r.spec, ".") == strings.Count(host, ".") && matchStars(r.spec, host)
}

func coversPath(blocker, r *rule) bool {
	stopsEdits := blocker.deniesRead() && r.list == policy.Allow
	outer, inner := blocker.path, r.path
	if blocker.tool != r.tool && !stopsEdits || outer.doubt != "" || !files.Within(inner.Base, outer.Base) {
		return false
	}
	// Most pairs differ in the glob's literal ending, which is quick to see.
	if tail := outer.Glob[strings.LastIndexAny(outer.Glob, `*?]\/`)+1:]; !strings.Contains(inner.Base, tail) && !strings.Contains(inner.Glob, tail) {
		return false
	}
	covering := policy.FileRule{Pattern: outer.Pattern, Except: outer.except}
	if inner.deep {
		inner = &pathSpec{Pattern: policy.Pattern{Base: inner.Base, Glob: strings.TrimPrefix(inner.Glob, "**/")}}
	}
	for _, folders := range [...]string{"", policy.Anything + "/" + policy.Anything + "/"} {
		sample := strings.ReplaceAll(strings.ReplaceAll(inner.Glob, "**/", folders), "*", policy.Anything+policy.Anything)
		if !covering.Covers(nil, path.Join(inner.Base, sample)) {
			return false
		}
	}
	return !slices.ContainsFunc(outer.except, func(exempt policy.Pattern) bool { return inner.Glob != "" && exempt.Overlaps(inner.Pattern) })
}

func (c *config) reportShadow(r, blocker *rule) {
	effect := "is still refused"
	if blocker.list == policy.Ask {
		effect = "still prompts"
	}
	where := ""
	if blocker.layer != r.layer {
		where = " at " + c.policy.Where(blocker.at())
	}
	found := c.ignore(policy.Shadowed, r.at(), "This "+r.listName()+" rule is shadowed by the "+blocker.listName()+" rule "+quote(blocker.Text)+where+
		", so what it matches "+effect+": Claude Code checks deny, then ask, then allow, however specific a rule is. Narrow that rule, or remove this one.",
		r.removal().AsChoice())
	blame(found, blocker.setting, "this "+blocker.listName()+" rule wins")
	// A project or a person may well mean to be stricter than the wider settings.
	if blocker.layer.inRepo() && rank(blocker.layer.Role) > rank(r.layer.Role) {
		found.Mild, found.Local = true, true
	}
}
