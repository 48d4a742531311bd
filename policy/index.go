package policy

import (
	"slices"

	"github.com/sbx-ls/sbx-ls/files"
)

// RuleIndex answers many questions about one list of rules without reading all of it each time.
type RuleIndex struct {
	rules  FileRules
	byBase map[string][]int
}

// Index prepares the rules for repeated matching.
func (rules FileRules) Index() *RuleIndex {
	index := &RuleIndex{rules, make(map[string][]int, len(rules))}
	for i := range rules {
		index.byBase[rules[i].Pattern.Base] = append(index.byBase[rules[i].Pattern.Base], i)
	}
	return index
}

// Match is FileRules.Match.
func (x *RuleIndex) Match(disk Disk, op Op, name string) *FileRule {
	last := -1
	for dir := range files.Parents(name) {
		for _, i := range slices.Backward(x.byBase[dir]) {
			if i < last {
				break
			}
			if rule := &x.rules[i]; rule.Ops&op != 0 && rule.Covers(disk, name) {
				last = i
			}
		}
	}
	if last < 0 {
		return nil
	}
	return &x.rules[last]
}

// Verdict is FileRules.Verdict.
func (x *RuleIndex) Verdict(disk Disk, op Op, name string) Verdict {
	return x.Match(disk, op, name).verdict()
}
