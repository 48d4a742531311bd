package schema

import (
	"strconv"
	"strings"
)

// cutDescription splits a catalogue line at the first " | ".
func cutDescription(line string) (head, doc string) {
	for from := 1; from < len(line); from++ {
		bar := strings.IndexByte(line[from:], '|')
		if bar < 0 {
			break
		}
		if from += bar; line[from-1] == ' ' && strings.HasPrefix(line[from:], "| ") {
			return line[:from-1], line[from+2:]
		}
	}
	return line, ""
}

// cutWord splits text at the first run of spaces outside double quotes.
func cutWord(text string) (word, rest string) {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c > '"':
		case c == ' ':
			return text[:i], skipSpaces(text[i:])
		case c == '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		}
	}
	return text, ""
}

// skipSpaces is strings.TrimLeft for spaces, in a form that inlines.
func skipSpaces(text string) string {
	for text != "" && text[0] == ' ' {
		text = text[1:]
	}
	return text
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
