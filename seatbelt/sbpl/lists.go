package sbpl

import (
	"slices"
	"strings"
)

// addLists defines the functions on lists, and those that take any value.
func (l library) addLists() {
	for name, holds := range map[string]func(value) bool{
		"not": isFalse, "null?": is[empty], "pair?": is[*pair], "string?": is[*str], "symbol?": is[symbol],
		"number?": is[int64], "integer?": is[int64], "boolean?": is[bool], "char?": is[char],
		"sbpl-filter?": is[*filter], "sbpl-operation?": is[operation], "sbpl-modifier?": is[*modifier],
		"list?":      func(v value) bool { return is[empty](v) || is[*pair](v) },
		"procedure?": func(v value) bool { return is[*closure](v) || is[*builtin](v) },
	} {
		l.function(name, 1, 1, func(c *call) value { return holds(c.args[0].value) })
	}
	for name := range strings.FieldsSeq("eq? eqv?") {
		l.function(name, 2, 2, func(c *call) value { return c.args[0].value == c.args[1].value })
	}
	l.function("equal?", 2, 2, func(c *call) value { return c.equal(c.args[0].value, c.args[1].value) })
	l.function("list", 0, many, func(c *call) value { return listOf(c.args, empty{}) }).takesOpaque = true
	l.function("cons", 2, 2, func(c *call) value { return listOf(c.args[:1], c.args[1].value) })
	l.function("length", 1, 1, func(c *call) value { return int64(len(c.list(0))) })
	for name := range strings.FieldsSeq("car cdr caar cadr cdar cddr cadar caddr cdddr cadddr") {
		l.function(name, 1, 1, walkCells)
	}
	l.function("reverse", 1, 1, func(c *call) value {
		items := c.list(0)
		slices.Reverse(items)
		return listOf(items, empty{})
	})
	l.function("list-ref", 2, 2, func(c *call) value {
		items, i := c.list(0), c.number(1)
		if i < 0 || i >= int64(len(items)) {
			return c.reject(c.args[1], "a position within the list")
		}
		return items[i].value
	})
	l.function("append", 0, many, appendLists)
	for name := range strings.FieldsSeq("member memq memv assoc assq assv") {
		l.function(name, 2, 2, search)
	}
	l.function("apply", 2, many, higherOrder(applyToList)).takesOpaque = true
	l.function("map", 2, many, higherOrder(mapLists)).takesOpaque = true
	l["for-each"] = l["map"]
}

// walkCells follows the a's and d's in the function's own name.
func walkCells(c *call) value {
	v := c.args[0].value
	for i := len(c.name) - 2; i > 0 && !is[*opaque](v); i-- {
		cell, ok := v.(*pair)
		if !ok {
			return c.reject(c.args[0], "a longer list")
		}
		v = cell.tail
		if c.name[i] == 'a' {
			v = cell.head
		}
	}
	return v
}

// equal compares by content. Its result is a bool, or opaque if a part of either value is.
func (c *call) equal(a, b value) value {
	c.descend(c.at)
	defer func() { c.depth-- }()
	if is[*opaque](b) {
		return b
	}
	switch a := a.(type) {
	case *opaque:
		return a
	case *str:
		c.spend(len(a.text)/16, c.at)
		other, ok := b.(*str)
		return ok && a.text == other.text
	case *pair:
		other, ok := b.(*pair)
		if !ok {
			return false
		}
		if heads := c.equal(a.head, other.head); heads != value(true) {
			return heads
		}
		return c.equal(a.tail, other.tail)
	default:
		return a == b
	}
}

func appendLists(c *call) value {
	var items []term
	for i := range c.args {
		items = append(items, c.list(i)...)
	}
	return listOf(items, empty{})
}

// search is member, which returns the list from the match on, and assoc, which returns the entry.
func search(c *call) value {
	items := c.list(1)
	for i, item := range items {
		key, keyed := item.value, strings.HasPrefix(c.name, "ass")
		if entry, ok := key.(*pair); ok && keyed {
			key = entry.head
		}
		switch same := c.equal(c.args[0].value, key); {
		case is[*opaque](same):
			return same
		case isFalse(same):
		case keyed:
			return item.value
		default:
			return listOf(items[i:], empty{})
		}
	}
	return false
}

// higherOrder guards a builtin that calls a function on a list. If the list is unknown, so are
// the rules that the calls add.
func higherOrder(run func(c *call) value) func(c *call) value {
	return func(c *call) value {
		for _, arg := range c.args[1:] {
			if unknown, ok := arg.value.(*opaque); ok {
				return c.unseen(c.at, unknown.why)
			}
		}
		return run(c)
	}
}

func applyToList(c *call) value {
	last := len(c.args) - 1
	return c.apply(c.args[0].value, slices.Concat(c.args[1:last], c.list(last)), c.at)
}

func mapLists(c *call) value {
	var lists [][]term
	shortest := many
	for i := range c.args[1:] {
		lists = append(lists, c.list(i+1))
		shortest = min(shortest, len(lists[i]))
	}
	results := make([]term, shortest)
	for row := range results {
		args := make([]term, len(lists))
		for i, list := range lists {
			args[i] = list[row]
		}
		results[row] = term{c.apply(c.args[0].value, args, c.at), c.at}
	}
	return listOf(results, empty{})
}
