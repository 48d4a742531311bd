package syntax

// Change describes an edit by its meaning. Building one is cheap; Document.Edits turns it
// into text only when someone wants the fix. Values are string, bool, int, float64, Literal,
// []string, []any or Object, and nil in JSON.
type Change interface{ isChange() }

// Object is a table value whose members keep their order.
type Object []Member

// Member is one entry of an Object.
type Member struct {
	Key   string
	Value any
}

// Values converts strings for Append.
func Values(values []string) []any { return mapSlice(values, func(s string) any { return s }) }

type (
	// Set gives the key at Path a value, creating the tables above it as needed.
	Set struct {
		Path  []string
		Value any
	}
	// Append adds values to the array at Path, creating it as needed, and skips those it holds.
	Append struct {
		Path   []string
		Values []any
	}
	// Replace gives Node another value.
	Replace struct {
		Node  *Node
		Value any
	}
	// Remove deletes a member or an element. A table goes with everything below it.
	Remove struct{ Node *Node }
	// Rename changes the key of Node wherever it is written.
	Rename struct {
		Node *Node
		Key  string
	}
	// Move puts Node, with its comments, at Path, whose last key is its new name.
	// If Path is taken, two tables or two arrays are merged, and differing scalars are an error.
	Move struct {
		Node *Node
		Path []string
	}
)

func (Set) isChange()     {}
func (Append) isChange()  {}
func (Replace) isChange() {}
func (Remove) isChange()  {}
func (Rename) isChange()  {}
func (Move) isChange()    {}
