package policy

import (
	"fmt"
	"slices"
)

type fileRuleKey struct {
	ops     Op
	verdict Verdict
	pattern Pattern
	except  string
}

func (r *FileRule) key() fileRuleKey {
	key := fileRuleKey{ops: r.Ops, verdict: r.Verdict, pattern: r.Pattern}
	if r.Except != nil {
		key.except = fmt.Sprintf("%#v", r.Except)
	}
	return key
}

// The changed rules share enoughProbes paths to ask about, and each gets at least minProbes. Past
// its share a rule is followed further only while that could show a first widening.
const (
	enoughProbes = 20_000
	minProbes    = 3
)

func (d *differ) files(area string, op Op, before, after FileRules) {
	if d.stopped() {
		return
	}
	removed, added := unshared(before, after, (*FileRule).key)
	changed := slices.Concat(added, removed, reordered(before, after))
	if len(changed) == 0 {
		return
	}
	was, is := boundOf(before), boundOf(after)
	unchanged := map[string]bool{}
	edges, share := landmarksOf(op, before, after), max(minProbes, enoughProbes/len(changed))
	for i, rule := range changed {
		side, settled := inNeither, false
		if i < len(added) {
			side, settled = inAfter, rule.Verdict == Deny || rule.Restricts
		} else if i < len(added)+len(removed) {
			side, settled = inBefore, rule.Verdict == Allow
		}
		if rule.Ops&op == 0 || settled && d.onlyWider || d.stopped() {
			continue
		}
		asked := 0
		for name := range edges.probes(rule, side) {
			if asked++; settled && asked > share {
				break
			}
			if unchanged[name] {
				continue
			}
			old, now := was.match(op, name), is.match(op, name)
			if unchanged[name] = old.verdict() == now.verdict(); unchanged[name] {
				continue
			}
			settled = settled || now.verdict() > old.verdict()
			subject := narrower(old, now)
			if subject != rule && subject.Pattern.Contains(rule.Pattern) {
				subject = rule
			}
			d.addVerdicts(area, d.after.Describe(subject.Pattern), old.verdict(), now.verdict(), subject.Origin)
		}
	}
}

// bound finds the rule that says the most which a list may permit.
type bound struct{ all, sure *RuleIndex }

func boundOf(rules FileRules) bound {
	return bound{rules.Index(), slices.DeleteFunc(slices.Clone(rules), func(rule FileRule) bool { return rule.Restricts }).Index()}
}

func (b bound) match(op Op, name string) *FileRule {
	rule := b.all.Match(nil, op, name)
	if rule != nil && rule.Restricts {
		if below := b.sure.Match(nil, op, name); below.verdict() < Unknown {
			return below
		}
	}
	return rule
}

// reordered returns the rules of both lists that now come before one that they used to follow.
func reordered(before, after FileRules) (moved []*FileRule) {
	position := make(map[fileRuleKey]int, len(before))
	for i := range before {
		position[before[i].key()] = i
	}
	lowest := len(before)
	for i := range slices.Backward(after) {
		if was, shared := position[after[i].key()]; shared && was > lowest {
			moved = append(moved, &after[i])
		} else if shared {
			lowest = was
		}
	}
	return moved
}

// narrower picks the rule that best names the paths on which two rules meet. One may be nil.
func narrower(old, now *FileRule) *FileRule {
	if now == nil || old != nil && old.Pattern != now.Pattern && now.Pattern.Contains(old.Pattern) {
		return old
	}
	if old != nil && now.Pattern.Glob == "" && old.Pattern.Glob != "" {
		return old
	}
	return now
}
