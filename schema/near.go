package schema

import (
	"iter"
	"strings"
)

// longestTypo bounds the work spent on a name, far above the length of any real key.
const longestTypo = 80

// nearest returns the one current entry that name is very probably a misspelling of.
func nearest(name string, candidates iter.Seq[*Node]) *Node {
	if name == "" || len(name) > longestTypo {
		return nil
	}
	letters := lettersOf(name)
	var best *Node
	bestDistance, tied := typosAllowed(len(letters))+1, false
	for candidate := range candidates {
		if candidate.is(flagRetired) {
			continue
		}
		switch distance := editDistance(letters, lettersOf(candidate.Name), bestDistance); {
		case distance < bestDistance:
			best, bestDistance, tied = candidate, distance, false
		case distance == bestDistance && best != nil && best.Name != candidate.Name:
			tied = true
		}
	}
	if tied || best != nil && isOpposite(letters, lettersOf(best.Name)) {
		return nil
	}
	return best
}

func typosAllowed(length int) int {
	switch {
	case length < 3:
		return 0
	case length < 9:
		return 1
	}
	return 2
}

// isOpposite recognises names that are two letters apart and mean the reverse of each other.
func isOpposite(a, b string) bool {
	for _, pair := range [...][2]string{{"include", "exclude"}, {"min", "max"}, {"un", ""}, {"no", ""}} {
		if a != b && (strings.Replace(a, pair[0], pair[1], 1) == b || strings.Replace(b, pair[0], pair[1], 1) == a) {
			return len(a) != len(b) || strings.Contains(a, pair[1]) || strings.Contains(b, pair[1])
		}
	}
	return false
}

// lettersOf drops what differs between snake_case, kebab-case, camelCase and a --flag.
func lettersOf(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

func sameWords(a, b string) bool {
	return a != "" && b != "" && (a[0] == '-' || b[0] == '-' || a[0]|0x20 == b[0]|0x20) && lettersOf(a) == lettersOf(b)
}

// isCompound reports whether a name starts in lower case and has several words.
func isCompound(name string) bool {
	return name != "" && 'a' <= name[0] && name[0] <= 'z' &&
		strings.ContainsFunc(name, func(r rune) bool { return r == '_' || r == '-' || 'A' <= r && r <= 'Z' })
}

// editDistance counts insertions, deletions, changes and swaps of neighbours.
// It may return any larger number for a distance above limit.
func editDistance(a, b string, limit int) int {
	if len(a) > len(b)+limit || len(b) > min(len(a)+limit, longestTypo) {
		return limit + 1
	}
	var rows [3][longestTypo + 1]int
	older, previous, current := rows[0][:], rows[1][:], rows[2][:]
	for j := range len(b) + 1 {
		previous[j] = j
	}
	for i := 1; i <= len(a); i++ {
		current[0] = i
		for j := 1; j <= len(b); j++ {
			change := previous[j-1]
			if a[i-1] != b[j-1] {
				change++
			}
			current[j] = min(change, previous[j]+1, current[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				current[j] = min(current[j], older[j-2]+1)
			}
		}
		older, previous, current = previous, current, older
	}
	return previous[len(b)]
}
