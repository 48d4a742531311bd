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
	// last goes by base. A glob that ends in a plain name is in lastNamed instead, by base and then that name.
	last      map[string]int32
	lastNamed map[string]map[string]int32
}

// fewRules are quicker read through than filed.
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
	index := &RuleIndex{rules, make([]int32, len(rules)+1), make(map[string]int32, len(rules)), map[string]map[string]int32{}}
	for i := range rules {
		chains, key := index.last, rules[i].Pattern.Base
		if name := rules[i].Pattern.plainEnding(); name != "" {
			if index.lastNamed[key] == nil {
				index.lastNamed[key] = map[string]int32{}
			}
			chains, key = index.lastNamed[key], name
		}
		index.previous[i+1], chains[key] = chains[key], int32(i+1)
	}
	return index
}

// plainEnding is the last component of every path that Glob names, or "" if that varies.
func (p Pattern) plainEnding() string {
	name := p.Glob[strings.LastIndexByte(p.Glob, '/')+1:]
	if p.FoldCase || strings.ContainsAny(name, globSpecials) {
		return ""
	}
	return name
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
		follow(x.last[base])
		if named := x.lastNamed[base]; named != nil {
			for component := range strings.SplitSeq(name[end:], "/") {
				follow(named[component])
			}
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
