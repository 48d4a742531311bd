// Package text addresses source text by byte offset. Lines, columns and UTF-16
// exist only where a person or an editor needs them.
package text

import "slices"

// Span is the half-open byte range [Start, End) of a file, counting any byte order mark.
type Span struct{ Start, End int }

// Touches reports whether a cursor at offset is inside the span or at either end.
func (s Span) Touches(offset int) bool { return s.Start <= offset && offset <= s.End }

// Empty reports whether the span covers no bytes.
func (s Span) Empty() bool { return s.End <= s.Start }

// Of returns the bytes of source that the span covers.
func (s Span) Of(source string) string { return source[s.Start:s.End] }

// Union orders spans and merges those that overlap or touch. It reuses the slice.
func Union(spans []Span) []Span {
	slices.SortFunc(spans, func(a, b Span) int { return a.Start - b.Start })
	merged := spans[:0]
	for _, span := range spans {
		if n := len(merged); n > 0 && span.Start <= merged[n-1].End {
			merged[n-1].End = max(merged[n-1].End, span.End)
		} else {
			merged = append(merged, span)
		}
	}
	return merged
}
