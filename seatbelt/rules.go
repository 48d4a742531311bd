package seatbelt

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/policy"
)

// rule is a file rule for one operation, with patterns that do not depend on the disk.
type rule struct {
	policy.FileRule
	// guards are the protected names that are printed inside this rule, and not after it.
	guards []*rule
	// folded marks such a guard.
	folded bool
	// key is Pattern.Base in lower case, for comparing as a Mac's volumes usually do.
	key string
}

func (r *rule) allows() bool { return r.Verdict == policy.Allow }

func (r *rule) isTree() bool { return r.Pattern.Glob == "" && !r.Pattern.Exact && len(r.Except) == 0 }

func (r *rule) coversEverything() bool { return r.isTree() && r.Pattern.Base == "/" }

func (r *rule) overlaps(other *rule) bool {
	return files.Within(r.key, other.key) || files.Within(other.key, r.key)
}

func opensWithEverything(rules []*rule) bool {
	return len(rules) > 0 && rules[0].allows() && rules[0].coversEverything()
}

// rulesFor returns the rules for op, from the last one that covers every path.
func (g *generator) rulesFor(op policy.Op) (rules []*rule) {
	for _, source := range g.policy.Files {
		if source.Ops&op == 0 {
			continue
		}
		source.Except = g.settle(source.Except, source.Origin)
		for _, pattern := range g.settle([]policy.Pattern{source.Pattern}, source.Origin) {
			source.Pattern = pattern
			r := &rule{FileRule: source, key: strings.ToLower(pattern.Base)}
			if r.coversEverything() {
				rules = nil
			}
			rules = append(rules, r)
		}
	}
	return rules
}

// settle replaces each pattern that covers only what exists by the paths that exist now.
func (g *generator) settle(patterns []policy.Pattern, origin policy.Origin) (settled []policy.Pattern) {
	for _, pattern := range patterns {
		switch {
		case pattern.Needs != policy.NeedsNothing:
			for _, name := range g.expand(g.Disk, pattern, origin) {
				settled = append(settled, policy.Pattern{Base: name, Exact: pattern.Exact})
			}
		case pattern.Glob == "":
			settled = append(settled, pattern)
		case pattern.MaxDepth > 0:
			g.refuse(fmt.Sprintf("the depth of %q cannot be limited", pattern), origin)
		case globRegexes(pattern) != nil:
			settled = append(settled, pattern)
		}
	}
	return settled
}

func (g *generator) expand(disk policy.Disk, pattern policy.Pattern, origin policy.Origin) []string {
	found, err := pattern.Expand(context.Background(), disk)
	if err != nil {
		g.refuse(fmt.Sprintf("%q: %v", pattern, err), origin)
	}
	return found
}

// foldProtectedNames turns each built-in denial directly under a root into a guard on all the
// earlier rules that could allow it. What no rule allows is denied, so the meaning is the same.
func foldProtectedNames(rules []*rule) {
	const maxGuards = 16
	allowsAt, holdsAllow := map[string][]*rule{}, map[string]bool{}
	for _, r := range rules {
		if r.allows() {
			allowsAt[r.key] = append(allowsAt[r.key], r)
			for folder := range files.Parents(r.key) {
				holdsAllow[folder] = true
			}
			continue
		}
		if r.Origin != policy.BuiltIn || !r.isTree() || holdsAllow[r.key] || allowsAt[path.Dir(r.key)] == nil {
			continue
		}
		var above []*rule
		for folder := range files.Parents(r.key) {
			above = append(above, allowsAt[folder]...)
		}
		if r.folded = !slices.ContainsFunc(above, func(a *rule) bool { return len(a.guards) == maxGuards }); r.folded {
			for _, allow := range above {
				allow.guards = append(allow.guards, r)
			}
		}
	}
}
