package policy

import (
	"iter"
	"slices"
	"sort"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
)

// side is the one list that has a changed rule. A rule that only moved is inNeither.
type side uint8

const (
	inBefore side = iota
	inAfter
	inNeither
)

// places are a rule's last position in each list, counted from one.
type places [inNeither + 1]int

// landmark is a pattern at whose edges a verdict may change.
type landmark struct {
	Pattern
	// wins is the places of its rule, if that decides all of the pattern against earlier ones.
	wins places
}

// exceptions is where landmarks keeps the patterns that have no verdict of their own.
const exceptions = Allow + 1

type landmarks struct {
	// byVerdict are sorted by base.
	byVerdict [exceptions + 1][]landmark
	places    map[fileRuleKey]places
}

func landmarksOf(op Op, before, after FileRules) *landmarks {
	found := &landmarks{places: map[fileRuleKey]places{}}
	var distinct []*FileRule
	for side, rules := range [...]FileRules{inBefore: before, inAfter: after} {
		for i := range rules {
			key := rules[i].key()
			at, seen := found.places[key]
			if !seen && rules[i].Ops&op != 0 {
				distinct = append(distinct, &rules[i])
			}
			at[side] = i + 1
			found.places[key] = at
		}
	}
	for _, rule := range distinct {
		mark := landmark{Pattern: rule.Pattern}
		if rule.Except == nil && !rule.Restricts {
			mark.wins = found.places[rule.key()]
		}
		found.byVerdict[rule.Verdict] = append(found.byVerdict[rule.Verdict], mark)
		for _, exempt := range rule.Except {
			found.byVerdict[exceptions] = append(found.byVerdict[exceptions], landmark{Pattern: exempt})
		}
	}
	for _, marks := range found.byVerdict {
		slices.SortStableFunc(marks, func(a, b landmark) int { return strings.Compare(a.Base, b.Base) })
	}
	return found
}

// probes yields the rule's own samples, and paths that it shares with each rule of another verdict.
// It leaves out the rules that win over it, since there it changes nothing.
func (l *landmarks) probes(rule *FileRule, side side) iter.Seq[string] {
	own, place := rule.Pattern, l.places[rule.key()][side]
	return func(yield func(string) bool) {
		stops := func(name string) bool { return !yield(name) }
		if slices.ContainsFunc(own.Samples(), stops) {
			return
		}
		for verdict, marks := range l.byVerdict {
			if Verdict(verdict) == rule.Verdict {
				continue
			}
			for _, run := range overlapping(marks, own.Base) {
				for i := range run {
					if other := &run[i]; other.wins[side] <= place && !other.Contains(own) && slices.ContainsFunc(own.Shared(other.Pattern), stops) {
						return
					}
				}
			}
		}
	}
}

// overlapping returns the runs of sorted patterns whose base is dir, or is above or below it.
func overlapping(sorted []landmark, dir string) (runs [][]landmark) {
	from := func(base string) int {
		return sort.Search(len(sorted), func(i int) bool { return sorted[i].Base >= base })
	}
	for parent := range files.Parents(dir) {
		runs = append(runs, sorted[from(parent):from(parent+"\x00")])
	}
	stem := strings.TrimSuffix(dir, "/")
	return append(runs, sorted[from(stem+"/\x00"):from(stem+string('/'+1))])
}
