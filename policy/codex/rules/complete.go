package rules

import (
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

// Word is something that can be typed in a rules file.
type Word struct{ Text, Doc string }

// Complete returns what could replace the word at offset. The file need not be valid.
func Complete(source string, offset int) (text.Span, []Word) {
	span := text.Span{Start: offset, End: wordEnd(source, offset)}
	for span.Start > 0 && isWordByte(source[span.Start-1]) {
		span.Start--
	}
	place := placeOf(source[:span.Start])
	function := slices.IndexFunc(functions(), func(f signature) bool { return f.Name == place.function })
	var words []Word
	switch {
	case place.inComment || place.depth > 1 || place.depth == 1 && function < 0:
	case place.argument != "":
		for _, value := range valuesOf(place.argument) {
			if !place.inString {
				value.Text = `"` + value.Text + `"`
			}
			words = append(words, value)
		}
	case place.inString:
	case place.depth == 0:
		for _, f := range functions() {
			words = append(words, Word{f.Name + "(", f.Doc})
		}
	default:
		for _, name := range functions()[function].Parameters {
			if !slices.Contains(place.given, name) {
				words = append(words, Word{name + " = ", parameterDoc(name)})
			}
		}
	}
	return span, words
}

// place is what surrounds the end of a text.
type place struct {
	depth               int
	inString, inComment bool
	// function is the outermost open call, argument the keyword being given a value, and given all so far.
	function, argument string
	given              []string
}

func placeOf(before string) place {
	var p place
	var quote byte
	word := ""
	for i := 0; i < len(before); i++ {
		switch c := before[i]; {
		case c == '\n':
			quote, p.inComment = 0, false
		case p.inComment:
		case quote != 0 && c == '\\':
			i++
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'':
			quote = c
		case c == '#':
			p.inComment = true
		case isWordByte(c):
			word = before[i:wordEnd(before, i)]
			i += len(word) - 1
		case c == '(' && p.depth == 0:
			p = place{depth: 1, function: word}
		case strings.IndexByte("([{", c) >= 0:
			p.depth++
		case strings.IndexByte(")]}", c) >= 0:
			if p.depth--; p.depth <= 0 {
				p = place{}
			}
		case c == '=' && p.depth == 1:
			p.argument, p.given = word, append(p.given, word)
		case c == ',' && p.depth == 1:
			p.argument = ""
		}
	}
	p.inString = quote != 0
	return p
}

func valuesOf(argument string) []Word {
	var words []Word
	switch argument {
	case "decision":
		for decision := range Forbidden + 1 {
			words = append(words, Word{decision.String(), decision.Doc()})
		}
	case "protocol":
		for _, protocol := range protocols {
			words = append(words, Word{Text: protocol})
		}
	}
	return words
}

// Doc says what a decision does.
func (d Decision) Doc() string {
	return [...]string{
		"Runs without a question, outside the sandbox unless the policy has a deny entry.",
		`Needs approval, and is refused under approval_policy = "never".`,
		"Is refused, together with the script that it is in.",
	}[d]
}

func parameterDoc(name string) string {
	switch name {
	case "pattern":
		return "The leading words. A list in place of a word gives choices."
	case "decision":
		return "allow, prompt or forbidden."
	case "match":
		return "Commands that must match, checked when the file loads."
	case "not_match":
		return "Commands that must not match, checked when the file loads."
	case "justification":
		return "The reason that you and the model are given."
	case "canonical_matching":
		return "True matches words whatever their case."
	}
	return ""
}
