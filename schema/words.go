package schema

import (
	"strconv"
	"strings"
)

// cutDescription splits a catalogue line at the first " | ".
func cutDescription(line string) (head, doc string) {
	for i := 1; i < len(line)-1; i++ {
		if line[i] == '|' && line[i-1] == ' ' && line[i+1] == ' ' {
			return line[:i-1], line[i+2:]
		}
	}
	return line, ""
}

// cutWord splits text at the first run of spaces outside double quotes.
func cutWord(text string) (word, rest string) {
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case c == '\\' && quoted:
			i++
		case c == ' ' && !quoted:
			return text[:i], strings.TrimLeft(text[i:], " ")
		}
	}
	return text, ""
}

// cutAlternative splits a type at the first | outside brackets.
func cutAlternative(expression string) (term, rest string, found bool) {
	depth := 0
	for i := range len(expression) {
		switch expression[i] {
		case '[', '{':
			depth++
		case ']', '}':
			depth--
		case '|':
			if depth == 0 {
				return expression[:i], expression[i+1:], true
			}
		}
	}
	return expression, "", false
}

func enclosed(text string, first, last byte) bool {
	return len(text) >= 2 && text[0] == first && text[len(text)-1] == last
}

func unquote(word string) string {
	if enclosed(word, '"', '"') {
		if text, err := strconv.Unquote(word); err == nil {
			return text
		}
	}
	return word
}
