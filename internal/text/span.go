// Package text addresses source text by byte offset. Lines, columns and UTF-16
// exist only where a person or an editor needs them.
package text

// Span is the half-open byte range [Start, End) of a file, counting any byte order mark.
type Span struct{ Start, End int }

// Touches reports whether a cursor at offset is inside the span or at either end.
func (s Span) Touches(offset int) bool { return s.Start <= offset && offset <= s.End }

// Empty reports whether the span covers no bytes.
func (s Span) Empty() bool { return s.End <= s.Start }

// Of returns the bytes of source that the span covers.
func (s Span) Of(source string) string { return source[s.Start:s.End] }
