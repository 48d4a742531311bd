package schema

import (
	"iter"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

// nearest returns the one current entry that name is very probably a misspelling of.
func nearest(name string, candidates iter.Seq[*Node]) *Node {
	if name == "" || len(name) > text.LongestTypo {
		return nil
	}
	letters := lettersOf(name)
	var best *Node
	bestDistance, tied := typosAllowed(len(letters))+1, false
	for candidate := range candidates {
		if candidate.is(flagRetired) {
			continue
		}
		switch distance := text.EditDistance(letters, lettersOf(candidate.Name), bestDistance); {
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

// sameWords compares the first letters before the rest, as that spares most names an allocation.
func sameWords(a, b string) bool {
	return a != "" && b != "" && (a[0] == '-' || b[0] == '-' || a[0]|0x20 == b[0]|0x20) && lettersOf(a) == lettersOf(b)
}

// isCompound reports whether a name starts in lower case and has several words.
func isCompound(name string) bool {
	return name != "" && 'a' <= name[0] && name[0] <= 'z' &&
		strings.ContainsFunc(name, func(r rune) bool { return r == '_' || r == '-' || 'A' <= r && r <= 'Z' })
}
