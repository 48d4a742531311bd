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

func (d *differ) files(area string, op Op, before, after FileRules) {
	removed, added := unshared(before, after, (*FileRule).key)
	changed := slices.Concat(added, removed, reordered(before, after))
	if len(changed) == 0 {
		return
	}
	was, is := before.Index(), after.Index()
	edges := landmarksOf(op, before, after)
	for _, rule := range changed {
		if rule.Ops&op == 0 {
			continue
		}
		for _, name := range probesFor(rule, edges) {
			old, now := was.Match(nil, op, name), is.Match(nil, op, name)
			if old.verdict() == now.verdict() {
				continue
			}
			subject := narrower(old, now)
			if subject != rule && subject.Pattern.Contains(rule.Pattern) {
				subject = rule
			}
			d.addVerdicts(area, d.after.Describe(subject.Pattern), old.verdict(), now.verdict(), subject.Origin)
		}
	}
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

// landmarks are the patterns at whose edges a verdict may change, by their verdict.
type landmarks [Allow + 2][]Pattern

// exceptions is where landmarks keeps the patterns that have no verdict of their own.
const exceptions = Allow + 1

func landmarksOf(op Op, lists ...FileRules) (found landmarks) {
	seen := map[fileRuleKey]bool{}
	for _, rule := range slices.Concat(lists...) {
		if key := rule.key(); rule.Ops&op != 0 && !seen[key] {
			seen[key] = true
			found[rule.Verdict] = append(found[rule.Verdict], rule.Pattern)
			found[exceptions] = append(found[exceptions], rule.Except...)
		}
	}
	return found
}

// probesFor returns the rule's own samples, and paths that it shares with each rule of another verdict.
func probesFor(rule *FileRule, others landmarks) []string {
	own := rule.Pattern
	probes := own.Samples()
	for verdict, patterns := range others {
		if Verdict(verdict) == rule.Verdict {
			continue
		}
		for _, other := range patterns {
			if own.Overlaps(other) && !other.Contains(own) {
				probes = append(probes, own.Shared(other)...)
			}
		}
	}
	return probes
}
