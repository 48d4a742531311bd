package fork

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/policy"
)

// Move returns a policy under which each path in the folder to is treated as its twin in the
// checkout from was, and under which that checkout and its git folders cannot be written.
// All the paths are resolved.
func Move(p *policy.Policy, from, to string, gitDirs ...string) *policy.Policy {
	moved := *p
	inside, _ := files.Below(p.Workspace, from)
	moved.Workspace = path.Join(to, inside)
	moved.Files = slices.Clone(p.Files)
	for _, dir := range append([]string{from}, gitDirs...) {
		moved.Files = append(moved.Files, policy.FileRule{
			Ops: policy.Write, Pattern: policy.Tree(dir), Origin: policy.Ours, Why: "the command works in a fork of it",
		})
	}
	moved.Files = append(moved.Files, policy.FileRule{
		Ops: policy.ReadWrite, Pattern: policy.Tree(to), Origin: p.Mode.Origin, Why: "no rule allows that in the original",
	})
	for _, rule := range p.Files {
		var except []policy.Pattern
		for _, pattern := range rule.Except {
			except = append(except, movePattern(pattern, from, to)...)
		}
		for _, pattern := range movePattern(rule.Pattern, from, to) {
			rule.Pattern, rule.Except, rule.Link = pattern, except, ""
			moved.Files = append(moved.Files, rule)
		}
	}
	moved.Environment = append(slices.Clip(p.Environment),
		policy.EnvStep{Action: policy.EnvDrop, Names: gitLocations(), Origin: policy.Ours},
		policy.EnvStep{Action: policy.EnvSet, Names: []string{"PWD"}, Value: moved.Workspace, Origin: policy.Ours})
	return &moved
}

// movePattern returns the part of a pattern that lies in from, as patterns in to.
func movePattern(pattern policy.Pattern, from, to string) (moved []policy.Pattern) {
	if inside, ok := files.Below(pattern.Base, from); ok {
		pattern.Base = path.Join(to, inside)
		return []policy.Pattern{pattern}
	}
	way, above := files.Below(from, pattern.Base)
	steps := strings.Split(way, "/")
	switch {
	case !above:
		return nil
	case !pattern.Exact && (pattern.Glob == "" || pattern.Needs != policy.NeedsFile) && pattern.Covers(nil, from):
		return []policy.Pattern{policy.Tree(to)}
	case pattern.Glob == "" || pattern.MaxDepth > 0 && pattern.MaxDepth <= len(steps):
		return nil
	}
	rest := pattern
	rest.Base, rest.MaxDepth = to, max(0, pattern.MaxDepth-len(steps))
	for _, glob := range pattern.Alternatives() {
		for _, rest.Glob = range remainders(strings.Split(glob, "/"), steps, pattern.FoldCase) {
			moved = append(moved, rest)
		}
	}
	return moved
}

// remainders returns what may be left of a glob once it has matched the steps.
func remainders(glob, steps []string, foldCase bool) (left []string) {
	// reached[i] means that the steps so far can be matched with glob[i] still to come.
	reached := make([]bool, len(glob)+1)
	reached[0] = true
	for _, step := range steps {
		next := make([]bool, len(reached))
		for i, part := range glob {
			if foldCase {
				part, step = strings.ToLower(part), strings.ToLower(step)
			}
			switch {
			case !reached[i]:
			case part == "**":
				next[i], reached[i+1] = true, true
			case doublestar.MatchUnvalidated(part, step):
				next[i+1] = true
			}
		}
		reached = next
	}
	for i := range glob {
		if reached[i] {
			left = append(left, strings.Join(glob[i:], "/"))
		}
	}
	return left
}
