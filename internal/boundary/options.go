package boundary

import (
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/policy/shell"
)

// grammar is a program's options, as far as finding its operands needs.
type grammar struct {
	// short and long are the options that take a value. Long ones are separated by spaces.
	short, long string
	// inOrder means that the first operand ends the options.
	inOrder bool
}

type option struct {
	// name is one letter, or a long name as abbreviated, without dashes.
	name  string
	long  bool
	value shell.Word
}

// is takes any beginning of a long name for that name, as git, curl and wget do. One that is
// ambiguous makes them fail, so it does not matter what it is taken for.
func (o option) is(letters, names string) bool {
	if !o.long {
		return strings.Contains(letters, o.name)
	}
	return o.name != "" && !strings.Contains(o.name, " ") && strings.Contains(" "+names, " "+o.name)
}

type arguments struct {
	options  []option
	operands []shell.Word
	// uncertain means that the shell may make more options out of a word.
	uncertain bool
}

func (g grammar) parse(words []shell.Word) (parsed arguments) {
	for ; len(words) > 0 && words[0].Text != "--"; words = words[1:] {
		word := words[0]
		if len(word.Text) < 2 || word.Text[0] != '-' {
			if g.inOrder {
				parsed.operands = words
				return parsed
			}
			parsed.operands, parsed.uncertain = append(parsed.operands, word), parsed.uncertain || computed(word)
			continue
		}
		found, takesNext := g.split(word)
		last := &found[len(found)-1]
		parsed.uncertain = parsed.uncertain || computed(word) && last.value.Text == ""
		if takesNext && len(words) > 1 {
			words = words[1:]
			last.value = words[0]
		}
		parsed.options = append(parsed.options, found...)
	}
	parsed.operands = append(parsed.operands, words[min(1, len(words)):]...)
	return parsed
}

// split returns the options in one word, and whether the last one's value is the next word.
func (g grammar) split(word shell.Word) (found []option, takesNext bool) {
	if text, long := strings.CutPrefix(word.Text, "--"); long {
		name, value, joined := strings.Cut(text, "=")
		one := option{name, true, shell.Word{Text: value, Has: word.Has}}
		return []option{one}, !joined && one.is("", g.long)
	}
	for i := 1; i < len(word.Text); i++ {
		found = append(found, option{name: word.Text[i : i+1]})
		if strings.IndexByte(g.short, word.Text[i]) >= 0 {
			found[i-1].value = shell.Word{Text: word.Text[i+1:], Has: word.Has}
			return found, i == len(word.Text)-1
		}
	}
	return found, false
}

// values returns what is given to each of the options with these letters or long names.
func (a arguments) values(letters, names string) (values []shell.Word) {
	for _, one := range a.options {
		if one.is(letters, names) {
			values = append(values, one.value)
		}
	}
	return values
}

func (a arguments) has(letters, names string) bool { return a.values(letters, names) != nil }

func (a arguments) last(letters, names string) (shell.Word, bool) {
	if values := a.values(letters, names); values != nil {
		return values[len(values)-1], true
	}
	return shell.Word{}, false
}

func (a arguments) operand(i int) shell.Word {
	if i < len(a.operands) {
		return a.operands[i]
	}
	return shell.Word{}
}

// among reports whether a word is in a list that is separated by spaces.
func among(word, list string) bool { return slices.Contains(strings.Fields(list), word) }

func texts(words []shell.Word) []string { return shell.Command{Words: words}.Argv() }
