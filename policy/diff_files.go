package policy

import (
	"fmt"
	"iter"
	"slices"
	"sort"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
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

// enoughProbes is how many paths are asked about for one rule, once more cannot hide a widening.
const enoughProbes = 100

func (d *differ) files(area string, op Op, before, after FileRules) {
	removed, added := unshared(before, after, (*FileRule).key)
	changed := slices.Concat(added, removed, reordered(before, after))
	if len(changed) == 0 {
		return
	}
	was, is := boundOf(before), boundOf(after)
	unchanged := map[string]bool{}
	edges := landmarksOf(op, before, after)
	for i, rule := range changed {
		if rule.Ops&op == 0 {
			continue
		}
		onlyNarrows := i < len(added) && rule.Verdict == Deny || i >= len(added) && i < len(added)+len(removed) && rule.Verdict == Allow
		asked, settled := 0, false
		for name := range edges.probes(rule) {
			if asked++; settled && asked > enoughProbes {
				break
			}
			if unchanged[name] {
				continue
			}
			old, now := was.match(op, name), is.match(op, name)
			if unchanged[name] = old.verdict() == now.verdict(); unchanged[name] {
				continue
			}
			settled = settled || onlyNarrows || now.verdict() > old.verdict()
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

// landmarks are the patterns at whose edges a verdict may change, by their verdict and then their base.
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
	for _, patterns := range found {
		slices.SortStableFunc(patterns, func(a, b Pattern) int { return strings.Compare(a.Base, b.Base) })
	}
	return found
}

// probes yields the rule's own samples, and paths that it shares with each rule of another verdict.
func (l *landmarks) probes(rule *FileRule) iter.Seq[string] {
	own := rule.Pattern
	return func(yield func(string) bool) {
		stops := func(name string) bool { return !yield(name) }
		if slices.ContainsFunc(own.Samples(), stops) {
			return
		}
		for verdict, patterns := range l {
			if Verdict(verdict) == rule.Verdict {
				continue
			}
			for _, run := range overlapping(patterns, own.Base) {
				for _, other := range run {
					if !other.Contains(own) && slices.ContainsFunc(own.Shared(other), stops) {
						return
					}
				}
			}
		}
	}
}

// overlapping returns the runs of sorted patterns whose base is dir, or is above or below it.
func overlapping(sorted []Pattern, dir string) (runs [][]Pattern) {
	from := func(base string) int {
		return sort.Search(len(sorted), func(i int) bool { return sorted[i].Base >= base })
	}
	for parent := range files.Parents(dir) {
		runs = append(runs, sorted[from(parent):from(parent+"\x00")])
	}
	stem := strings.TrimSuffix(dir, "/")
	return append(runs, sorted[from(stem+"/\x00"):from(stem+string('/'+1))])
}
