package sbpl

import "cmp"

// addNumbers defines integer arithmetic, and the comparisons of numbers, strings and characters.
func (l library) addNumbers() {
	l.fold("+", 0, func(a, b int64) int64 { return a + b })
	l.fold("*", 1, func(a, b int64) int64 { return a * b })
	l.fold("-", 0, func(a, b int64) int64 { return a - b })
	l.division("quotient", func(a, b int64) int64 { return a / b })
	l.division("remainder", func(a, b int64) int64 { return a % b })
	l.division("modulo", func(a, b int64) int64 { return (a%b + b) % b })
	for name, sign := range map[string]int{"negative?": -1, "zero?": 0, "positive?": 1} {
		l.function(name, 1, 1, func(c *call) value { return cmp.Compare(c.number(0), 0) == sign })
	}
	for relation, holds := range map[string]func(order int) bool{
		"=":  func(order int) bool { return order == 0 },
		"<":  func(order int) bool { return order < 0 },
		">":  func(order int) bool { return order > 0 },
		"<=": func(order int) bool { return order <= 0 },
		">=": func(order int) bool { return order >= 0 },
	} {
		l.function(relation, 2, many, comparison((*call).number, holds))
		l.function("string"+relation+"?", 2, many, comparison((*call).text, holds))
		l.function("char"+relation+"?", 2, many, comparison((*call).char, holds))
	}
}

// fold defines an operator that combines its arguments, starting from unit if it has under two.
func (l library) fold(name string, unit int64, combine func(a, b int64) int64) {
	l.function(name, 0, many, func(c *call) value {
		result := unit
		for i := range c.args {
			if i == 0 && len(c.args) > 1 {
				result = c.number(0)
			} else {
				result = combine(result, c.number(i))
			}
		}
		return result
	})
}

func (l library) division(name string, divide func(a, b int64) int64) {
	l.function(name, 2, 2, func(c *call) value {
		if c.number(1) == 0 {
			return c.reject(c.args[1], "a divisor other than zero")
		}
		return divide(c.number(0), c.number(1))
	})
}

func comparison[T cmp.Ordered](operand func(*call, int) T, holds func(order int) bool) func(*call) value {
	return func(c *call) value {
		result := true
		for i := range c.args[1:] {
			result = holds(cmp.Compare(operand(c, i), operand(c, i+1))) && result
		}
		return result
	}
}
