package text

// LongestTypo bounds the work spent on a name, far above the length of any real one.
const LongestTypo = 80

// Nearest returns the one candidate that name is probably a misspelling of, or "".
func Nearest(name string, candidates []string) string {
	best, bestDistance := "", min(len(name)/4, 2)+1
	for _, candidate := range candidates {
		switch distance := EditDistance(name, candidate, bestDistance); {
		case distance < bestDistance:
			best, bestDistance = candidate, distance
		case distance == bestDistance && candidate != best:
			best = ""
		}
	}
	return best
}

// EditDistance counts insertions, deletions, changes and swaps of neighbours.
// It may return any larger number for a distance above limit.
func EditDistance(a, b string, limit int) int {
	if len(a) > len(b)+limit || len(b) > min(len(a)+limit, LongestTypo) {
		return limit + 1
	}
	var rows [3][LongestTypo + 1]int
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
