package schema

import "github.com/sbx-ls/sbx-ls/internal/syntax"

// ProblemKind tells apart the ways in which a document can differ from its catalogue.
type ProblemKind uint8

// The kinds of Problem.
const (
	// UnknownKey is a key that the catalogue does not have at this place.
	UnknownKey ProblemKind = iota + 1
	// Misplaced is a setting of an enclosing table inside a table that takes any key.
	Misplaced
	WrongType
	// BadValue has the right type, but is not an allowed value, out of bounds or empty.
	BadValue
	MissingKey
	RetiredKey
	RetiredValue
	// RepeatedKey is a key that the table also holds under an alias.
	RepeatedKey
)

// Problem is one mistake in a document.
type Problem struct {
	Kind ProblemKind
	// Value is the member or element at fault. For MissingKey it is the table.
	Value *syntax.Node
	// Entry describes Value, or is the missing key, the retired value, or the hint that an
	// unknown key matches. It is nil for any other unknown key.
	Entry *Node
	// Refused says that the agent refuses the whole file.
	Refused bool
	// Message names the key's full path and says what to write. It holds no secret.
	Message string
	// Suggestion is the key (if OnKey) or the string to write instead, at the same place.
	// A key is suggested only if the value is valid under it and the table does not hold it yet.
	Suggestion string
	// Belongs is the full path, last key included, at which the value would be valid and mean what
	// its author meant. It is set only if the value has to move to another table.
	Belongs []string
	// Converted, if not nil, is the value to write instead, along with any Suggestion or Belongs.
	Converted any
	// Twin is the member that already holds the key which was meant.
	Twin *syntax.Node
	// Parts are where the contents of a table belong, if the table itself is the mistake.
	Parts []Part

	// meant is the key that the author probably meant, even if renaming would not mend the line.
	meant string
}

// Part is a value inside a table, and the full path at which it would be valid.
type Part struct {
	Value   *syntax.Node
	Belongs []string
}

// OnKey reports whether the mistake lies in the key rather than in the value.
func (p Problem) OnKey() bool {
	return p.Kind != WrongType && p.Kind != BadValue && p.Kind != RetiredValue
}
