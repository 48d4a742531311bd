package policy

import (
	"fmt"
	"path"
	"slices"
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

func (d *differ) files(area string, op Op, before, after FileRules) {
	removed, added := unshared(before, after, (*FileRule).key)
	changed := slices.Concat(added, removed, reordered(before, after))
	if len(changed) == 0 {
		return
	}
	was, is := before.Index(), after.Index()
	landmarks := landmarksOf(op, before, after)
	for _, rule := range changed {
		if rule.Ops&op == 0 {
			continue
		}
		for _, name := range probesFor(rule, landmarks) {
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

// landmarksOf returns every pattern at whose edge a verdict may change, sorted by base.
func landmarksOf(op Op, lists ...FileRules) (patterns []Pattern) {
	seen := map[Pattern]bool{}
	for _, rule := range slices.Concat(lists...) {
		for _, pattern := range append([]Pattern{rule.Pattern}, rule.Except...) {
			if rule.Ops&op != 0 && !seen[pattern] {
				seen[pattern], patterns = true, append(patterns, pattern)
			}
		}
	}
	slices.SortStableFunc(patterns, func(a, b Pattern) int { return strings.Compare(a.Base, b.Base) })
	return patterns
}

// probesFor returns the rule's own samples, and its samples within each pattern below its base.
func probesFor(rule *FileRule, landmarks []Pattern) []string {
	own := rule.Pattern
	probes := own.Samples()
	first, _ := slices.BinarySearchFunc(landmarks, own.Base, func(p Pattern, base string) int { return strings.Compare(p.Base, base) })
	for _, inner := range landmarks[first:] {
		if !strings.HasPrefix(inner.Base, own.Base) {
			break
		}
		if inner == own || !files.Within(inner.Base, own.Base) {
			continue
		}
		probes = append(probes, inner.Samples()...)
		if own.Glob != "" && inner.Base != own.Base {
			probes = append(probes, tailSamples(own, inner.Base)...)
		}
	}
	return slices.DeleteFunc(probes, func(name string) bool { return !own.Covers(nil, name) })
}

// tailSamples places each tail of a glob in a folder that its head may have matched.
func tailSamples(p Pattern, dir string) (samples []string) {
	for _, glob := range p.Alternatives() {
		for more := true; more; _, glob, more = strings.Cut(glob, "/") {
			samples = append(samples, path.Join(dir, globSamples(glob, 0)[0]))
		}
	}
	return samples
}
