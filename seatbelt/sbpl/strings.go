package sbpl

import (
	"regexp"
	"strconv"
	"strings"
)

// addStrings defines the functions on strings, which Seatbelt's Scheme treats as bytes.
func (l library) addStrings() {
	l.function("string-append", 0, many, appendStrings).takesOpaque = true
	l.function("string-length", 1, 1, func(c *call) value { return int64(len(c.text(0))) })
	l.function("string-copy", 1, 1, func(c *call) value { return &str{text: c.text(0)} })
	l.function("substring", 2, 3, substring)
	l.function("string-ref", 2, 2, func(c *call) value {
		s, i := c.text(0), c.number(1)
		if i < 0 || i >= int64(len(s)) {
			return c.reject(c.args[1], "a position within the string")
		}
		return char(s[i])
	})
	l.function("string", 0, many, joinChars)
	l.function("list->string", 1, 1, func(c *call) value {
		c.args = c.list(0)
		return joinChars(c)
	})
	l.function("string->list", 1, 1, func(c *call) value {
		s := c.text(0)
		c.spend(4*len(s), c.at)
		var list value = empty{}
		for i := len(s) - 1; i >= 0; i-- {
			list = &pair{head: char(s[i]), tail: list}
		}
		return list
	})
	l.function("string->number", 1, 1, parseNumber)
	l.function("number->string", 1, 1, func(c *call) value { return &str{text: strconv.FormatInt(c.number(0), 10)} })
	l.function("string->symbol", 1, 1, func(c *call) value {
		if len(c.text(0)) > maxStringLiteral {
			return c.reject(c.args[0], "a shorter string")
		}
		return symbol(c.text(0))
	})
	l.function("symbol->string", 1, 1, func(c *call) value { return &str{text: string(argument[symbol](c, 0, "a symbol"))} })
	l.function("char->integer", 1, 1, func(c *call) value { return int64(c.char(0)) })
	l.function("regex-quote", 1, 1, func(c *call) value { return &str{text: regexp.QuoteMeta(c.text(0))} })
}

func (c *call) char(i int) char { return argument[char](c, i, "a character") }

// appendStrings keeps the known parts of an unknown result, so that they can still be checked.
func appendStrings(c *call) value {
	var joined strings.Builder
	var unknown *opaque
	for i, arg := range c.args {
		part, ok := arg.value.(*opaque)
		switch {
		case !ok:
			joined.WriteString(c.text(i))
		case part.sketch == "":
			unknown = part
			joined.WriteString(hole)
		default:
			unknown = part
			c.spend(len(part.sketch)/16, c.at)
			joined.WriteString(part.sketch)
		}
	}
	if unknown != nil {
		return &opaque{unknown.why, joined.String()}
	}
	return &str{text: joined.String()}
}

func substring(c *call) value {
	s, start := c.text(0), c.number(1)
	end := int64(len(s))
	if len(c.args) == 3 {
		end = c.number(2)
	}
	if start < 0 || end < start || end > int64(len(s)) {
		return c.reject(c.args[len(c.args)-1], "a position within the string")
	}
	return &str{text: s[start:end]}
}

func joinChars(c *call) value {
	joined := make([]byte, len(c.args))
	for i := range joined {
		joined[i] = byte(c.char(i))
	}
	return &str{text: string(joined)}
}

func parseNumber(c *call) value {
	s := c.text(0)
	if n, err := strconv.ParseInt(s, 10, 64); err == nil {
		return n
	}
	if _, err := strconv.ParseFloat(s, 64); err == nil {
		return &opaque{why: "sbx-ls does not compute with fractions"}
	}
	return false
}
