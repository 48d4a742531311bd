package policy

import "strings"

// RuleIndex answers many questions about a list of rules without reading all of it each time.
type RuleIndex struct {
	rules []*FileRule
	// Rules with one base form a chain from the last to the first. Positions count from one.
	last     map[string]int32
	previous []int32
}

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
	index := &RuleIndex{rules, make(map[string]int32, len(rules)), make([]int32, len(rules)+1)}
	for i, rule := range rules {
		index.previous[i+1], index.last[rule.Pattern.Base] = index.last[rule.Pattern.Base], int32(i+1)
	}
	return index
}

// Match is FileRules.Match.
func (x *RuleIndex) Match(disk Disk, op Op, name string) *FileRule {
	return x.MatchAmong(len(x.rules), disk, op, name)
}

// MatchAmong is Match for the first count rules only.
func (x *RuleIndex) MatchAmong(count int, disk Disk, op Op, name string) *FileRule {
	found := int32(0)
	for end := len(name); end >= 0; end = strings.LastIndexByte(name[:end], '/') {
		for at := x.last[name[:max(end, 1)]]; at > found; at = x.previous[at] {
			if rule := x.rules[at-1]; int(at) <= count && rule.Ops&op != 0 && rule.Covers(disk, name) {
				found = at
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
