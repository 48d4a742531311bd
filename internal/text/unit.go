package text

import (
	"unicode/utf16"
	"unicode/utf8"
)

// Unit is what a column counts.
type Unit uint8

// The units that editors and people count columns in.
const (
	UTF16 Unit = iota
	Bytes
	Runes
)

func (u Unit) width(r rune, size int) int {
	switch u {
	case UTF16:
		return utf16.RuneLen(r)
	case Bytes:
		return size
	default:
		return 1
	}
}

// Width is the number of columns that UTF-8 text takes. A character counts at its first byte, so
// the widths of a text's parts add up wherever it is cut.
func (u Unit) Width(value string) (columns int) {
	if u == Bytes {
		return len(value)
	}
	const fourBytes = 0xF0 // starts a character that UTF-16 writes as a pair
	for _, c := range []byte(value) {
		if c >= fourBytes && u == UTF16 {
			columns += 2
		} else if utf8.RuneStart(c) {
			columns++
		}
	}
	return columns
}
