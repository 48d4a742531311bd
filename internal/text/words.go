package text

import "strconv"

// Counted returns a number with its noun: "1 file", "2 files".
func Counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return strconv.Itoa(count) + " " + noun
}
