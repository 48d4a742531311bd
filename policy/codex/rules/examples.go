package rules

import (
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

// example is a command that a rule must, or must not, match.
type example struct {
	rule    int
	argv    []string
	matches bool
	span    text.Span
}

func (c *call) collectExamples(argument string) {
	spans := c.elementSpans(argument)
	for i, value := range c.list(argument) {
		e := example{rule: len(c.Rules) - 1, matches: argument == "match", span: c.spanOfArgument(argument)}
		if spans != nil {
			e.span = spans[i]
		}
		e.argv, _ = stringsOf(value)
		if line, ok := starlark.AsString(value); ok {
			e.argv = splitWords(line)
		}
		if len(e.argv) == 0 {
			c.fail(e.span, "An example must be a command: a string whose quotes are closed, or a list of its words.")
			continue
		}
		c.examples = append(c.examples, e)
	}
}

// verifyExamples runs last, because a later host_executable counts too.
func (r *reader) verifyExamples() {
	for _, e := range r.examples {
		matched := NewIndex(r.Rules[e.rule:e.rule+1]).Match(r.Executables, e.argv, "/") == 0
		switch {
		case matched == e.matches:
		case matched:
			r.fail(e.span, "This not_match example does match the pattern, which is a prefix and accepts any further words. Lengthen the pattern, or remove the example.")
		case slices.ContainsFunc(slices.Concat(r.Rules[e.rule].Pattern...), func(word string) bool { return strings.Contains(word, " ") }):
			r.fail(e.span, "This match example does not match the pattern, in which one element holds several words. Give each word its own element.")
		default:
			r.fail(e.span, "This match example does not match the pattern. A command must start with exactly the pattern's words, in order.")
		}
	}
}

// splitWords splits an example by quotes and spaces alone: to Codex, operators and expansions
// in it are text. It returns nothing if a quote is left open.
func splitWords(line string) []string {
	var words []string
	var word []byte
	var quote byte
	inWord := false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && quote != '\'':
			if i++; i == len(line) {
				return nil
			}
			if quote == '"' && strings.IndexByte("$`\"\\\n", line[i]) < 0 {
				word = append(word, c)
			}
			if line[i] != '\n' {
				word, inWord = append(word, line[i]), true
			}
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			word = append(word, c)
		case c == '"' || c == '\'':
			quote, inWord = c, true
		case c == '#' && !inWord:
			i += len(firstLine(line[i:]))
		case c != ' ' && c != '\t' && c != '\n':
			word, inWord = append(word, c), true
		case inWord:
			words, word, inWord = append(words, string(word)), word[:0], false
		}
	}
	if quote != 0 {
		return nil
	}
	if inWord {
		words = append(words, string(word))
	}
	return words
}
