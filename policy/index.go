package policy

import (
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
)

// RuleIndex answers many questions about a list of rules without reading all of it each time.
type RuleIndex struct {
	rules []*FileRule
	// Rules that are filed together form a chain from the last to the first. Positions count from one.
	previous []int32
	// last goes by base. A glob that has a clue is in globs instead, by base and then that clue.
	last  map[string]int32
	globs map[string]*clueChains
	// longest is the length of the longest base.
	longest int
}

type clueChains struct {
	last map[string]int32
	// starts and ends are the lengths of the clues that are not whole components.
	starts, ends []int
}

// fewRules are quicker read through than filed, which counts in a hover.
const fewRules = 24

// Index prepares the rules for repeated matching.
func (rules FileRules) Index() *RuleIndex {
	all := make([]*FileRule, len(rules))
	for i := range rules {
		all[i] = &rules[i]
	}
	return IndexRules(all)
}

// IndexRules is Index for a selection of rules, in their order.
func IndexRules(rules []*FileRule) *RuleIndex {
	if len(rules) <= fewRules {
		return &RuleIndex{rules: rules}
	}
	index := &RuleIndex{rules, make([]int32, len(rules)+1), make(map[string]int32, len(rules)), map[string]*clueChains{}, 0}
	for i, rule := range rules {
		chains, key := index.last, rule.Pattern.Base
		index.longest = max(index.longest, len(key))
		if clues := cluesOf(rule.Pattern.Glob); clues != nil {
			if index.globs[key] == nil {
				index.globs[key] = &clueChains{last: map[string]int32{}}
			}
			chains, key = index.globs[key].last, index.globs[key].choose(clues)
		}
		index.previous[i+1], chains[key] = chains[key], int32(i+1)
	}
	return index
}

// cluesOf returns the literal starts and ends of a glob's components, such as "/.env" and ".key/".
// Each is in every path that the glob covers, once that is lower-cased and put between slashes.
func cluesOf(glob string) (clues []string) {
	if glob == "" {
		return nil
	}
	if open := strings.IndexAny(glob, `{[\`); open >= 0 {
		// What is bracketed or escaped may hold slashes, or swallow the next one.
		rest := ""
		if !strings.Contains(glob, `\`) {
			rest = strings.TrimLeft(glob[strings.LastIndexAny(glob, "[]{}")+1:], "*/")
		}
		glob = glob[:open] + "*" + rest
	}
	for component := range strings.SplitSeq(strings.ToLower(glob), "/") {
		first, last := strings.IndexAny(component, "*?"), strings.LastIndexAny(component, "*?")
		if first < 0 && component != "" {
			clues = append(clues, "/"+component+"/")
		}
		if first > 0 {
			clues = append(clues, "/"+component[:first])
		}
		if 0 <= last && last+1 < len(component) {
			clues = append(clues, component[last+1:]+"/")
		}
	}
	return clues
}

// choose takes the clue that has gone unused for longest, which keeps the chains short.
func (c *clueChains) choose(clues []string) string {
	clue := slices.MinFunc(clues, func(a, b string) int { return int(c.last[a] - c.last[b]) })
	switch starts, ends := clue[0] == '/', clue[len(clue)-1] == '/'; {
	case !ends && !slices.Contains(c.starts, len(clue)):
		c.starts = append(c.starts, len(clue))
	case !starts && !slices.Contains(c.ends, len(clue)):
		c.ends = append(c.ends, len(clue))
	}
	return clue
}

// follow visits the chains whose clue is in a path, which is lower-cased and between slashes.
func (c *clueChains) follow(name string, visit func(chain int32)) {
	for previous := ""; len(name) > 1; {
		component := name[:strings.IndexByte(name[1:], '/')+2]
		if name = name[len(component)-1:]; component == previous {
			continue
		}
		previous = component
		visit(c.last[component])
		for _, length := range c.starts {
			if length < len(component) {
				visit(c.last[component[:length]])
			}
		}
		for _, length := range c.ends {
			if length < len(component) {
				visit(c.last[component[len(component)-length:]])
			}
		}
	}
}

// Match is FileRules.Match.
func (x *RuleIndex) Match(disk Disk, op Op, name string) *FileRule {
	return x.MatchAmong(len(x.rules), disk, op, name)
}

// MatchAmong is Match for the first count rules only.
func (x *RuleIndex) MatchAmong(count int, disk Disk, op Op, name string) *FileRule {
	if x.last == nil {
		for _, rule := range slices.Backward(x.rules[:count]) {
			if rule.Ops&op != 0 && rule.Covers(disk, name) {
				return rule
			}
		}
		return nil
	}
	found := int32(0)
	follow := func(at int32) {
		for ; at > found; at = x.previous[at] {
			if rule := x.rules[at-1]; int(at) <= count && rule.Ops&op != 0 && rule.Covers(disk, name) {
				found = at
			}
		}
	}
	for end := len(name); end >= 0; end = files.ParentEnd(name[:end]) {
		base := name[:max(end, 1)]
		if len(base) > x.longest {
			continue
		}
		follow(x.last[base])
		if globs := x.globs[base]; globs != nil {
			globs.follow(strings.ToLower(name[end:])+"/", follow)
		}
	}
	if found == 0 {
		return nil
	}
	return x.rules[found-1]
}

// Verdict is FileRules.Verdict.
func (x *RuleIndex) Verdict(disk Disk, op Op, name string) Verdict {
	return x.Match(disk, op, name).verdict()
}
