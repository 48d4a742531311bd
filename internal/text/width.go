package text

import "unicode/utf8"

// Width is the number of columns that value takes.
func (u Unit) Width(value string) (columns int) {
	for at := 0; at < len(value); {
		r, size := utf8.DecodeRuneInString(value[at:])
		columns += u.width(r, size)
		at += size
	}
	return columns
}
