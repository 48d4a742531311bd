package sbpl

import "fmt"

// value is a Scheme value: bool, int64, char, symbol, *str, *pair, empty, void, operation,
// *filter, *modifier, *closure, *builtin, *syntax, *macro or *opaque.
type value any

type (
	symbol string
	char   byte
	empty  struct{}
	void   struct{}
)

// str is a string. at is the literal that it was read from, if any.
type str struct {
	text string
	at   Position
}

// pair is a list cell. at locates the source of its head, and is zero in computed lists.
type pair struct {
	head, tail value
	at         Position
}

// opaque stands for a value that we cannot compute, such as the result of a function from a
// missing import. Whatever is computed from it is opaque too.
type opaque struct {
	why string
	// sketch is the outline of a string of which some parts are known, with hole for the rest.
	sketch string
}

const hole = "\x00"

// term is an expression or an evaluated argument, with its place in the source.
type term struct {
	value value
	at    Position
}

type closure struct {
	params value
	body   []term
	scope  *scope
	// entered is one more than the machine's guess depth at the running call, or zero.
	entered int
	called  bool
}

// builtin is a function. Unless it takes opaque arguments, one makes its result opaque.
type builtin struct {
	name        string
	least, most int
	run         func(c *call) value
	takesOpaque bool
	// takesWords means that a bare unbound word is an argument, as in (target self).
	takesWords bool
}

const many = 1 << 30

// syntax is a special form: it receives its arguments unevaluated.
type syntax struct {
	least int
	run   func(m *machine, args []term, at Position, s *scope) value
}

// macro rewrites a form. It takes the whole form, or with spread its arguments one by one.
type macro struct {
	expand *closure
	spread bool
}

func isFalse(v value) bool { return v == value(false) }

func listOf(items []term, tail value) value {
	for i := len(items) - 1; i >= 0; i-- {
		tail = &pair{items[i].value, tail, items[i].at}
	}
	return tail
}

// describe names the type of a value for a message.
func describe(v value) string {
	switch v := v.(type) {
	case bool:
		if v {
			return "#t"
		}
		return "#f"
	case int64:
		return "a number"
	case char:
		return "a character"
	case symbol:
		return fmt.Sprintf("the word %q", string(v))
	case *str:
		return "a string"
	case *pair, empty:
		return "a list"
	case operation:
		return "the operation " + string(v)
	case *filter:
		return "a filter"
	case *modifier:
		return "a modifier"
	case *closure, *builtin, *syntax, *macro:
		return "a function"
	default:
		return "no value"
	}
}
