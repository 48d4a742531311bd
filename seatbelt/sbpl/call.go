package sbpl

// call is one application of a builtin. Its accessors report an argument of the wrong type and
// return a zero value, after which the builtin's result is discarded.
type call struct {
	*machine
	name   string
	args   []term
	at     Position
	failed *opaque
}

func (b *builtin) invoke(m *machine, args []term, at Position) value {
	switch {
	case len(args) < b.least:
		return m.fail(BadCall, at, "%s needs more arguments: at least %d", b.name, b.least)
	case len(args) > b.most:
		return m.fail(BadCall, at, "%s has too many arguments: it takes at most %d", b.name, b.most)
	}
	for _, arg := range args {
		if unknown, ok := arg.value.(*opaque); ok && !b.takesOpaque {
			return &opaque{why: unknown.why}
		}
	}
	c := &call{machine: m, name: b.name, args: args, at: at}
	result := b.run(c)
	if c.failed != nil {
		return c.failed
	}
	return result
}

// reject reports that an argument is not what the builtin wants.
func (c *call) reject(arg term, want string) value {
	if c.failed != nil {
		return c.failed
	}
	hint := ""
	if isFalse(arg.value) {
		hint = ", which is the value of a parameter that is not set"
	}
	c.failed = c.fail(BadCall, arg.at, "%s needs %s here, but gets %s%s", c.name, want, describe(arg.value), hint)
	return c.failed
}

func argument[T any](c *call, i int, want string) T {
	v, ok := c.args[i].value.(T)
	if !ok {
		c.reject(c.args[i], want)
	}
	return v
}

func (c *call) text(i int) string {
	s := argument[*str](c, i, "a string")
	if s == nil {
		return ""
	}
	c.spend(len(s.text)/16, c.at)
	return s.text
}

func (c *call) number(i int) int64 { return argument[int64](c, i, "a number") }

func (c *call) list(i int) []term {
	items, proper := c.items(c.args[i].value, c.at)
	if !proper {
		c.reject(c.args[i], "a list")
	}
	return items
}

// library is the table of predefined names.
type library map[symbol]value

// function defines a builtin, and returns it so that its flags can be set.
func (l library) function(name string, least, most int, run func(c *call) value) *builtin {
	b := &builtin{name: name, least: least, most: most, run: run}
	l[symbol(name)] = b
	return b
}
