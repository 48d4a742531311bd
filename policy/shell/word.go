package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// wordBuilder gathers a word's text, and apart from it the characters that no quote protects.
type wordBuilder struct {
	text, bare strings.Builder
	has        Feature
}

func (r *reader) word(word *syntax.Word) Word {
	var b wordBuilder
	r.parts(&b, word.Parts, false)
	if strings.HasPrefix(r.between(word, word), "~") {
		b.has |= Tilde
	}
	if isGlob(b.bare.String()) {
		b.has |= Glob
	}
	return Word{b.text.String(), b.has}
}

func (r *reader) parts(b *wordBuilder, parts []syntax.WordPart, quoted bool) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			b.literal(part.Value, quoted)
		case *syntax.SglQuoted:
			b.text.WriteString(part.Value)
			if part.Dollar && strings.Contains(part.Value, `\`) {
				b.has |= Variable
			}
		case *syntax.DblQuoted:
			r.parts(b, part.Parts, true)
		default:
			b.text.WriteString(r.between(part, part))
			b.has |= expansionOf(part)
		}
	}
}

func expansionOf(part syntax.WordPart) Feature {
	switch part.(type) {
	case *syntax.CmdSubst, *syntax.ProcSubst:
		return Substitution
	case *syntax.ExtGlob:
		return Glob
	}
	return Variable
}

// literal removes backslashes. Inside double quotes they escape only a few characters.
func (b *wordBuilder) literal(value string, quoted bool) {
	for i := 0; i < len(value); i++ {
		if value[i] == '\\' && i+1 < len(value) && (!quoted || strings.IndexByte("$`\"\\", value[i+1]) >= 0) {
			i++
		} else if !quoted {
			b.bare.WriteByte(value[i])
		}
		b.text.WriteByte(value[i])
	}
}

// isGlob leaves out what only looks like one: the command [, and find's {}.
func isGlob(bare string) bool {
	_, class, _ := strings.Cut(bare, "[")
	_, braces, _ := strings.Cut(bare, "{")
	return strings.ContainsAny(bare, "*?") || strings.Contains(class, "]") ||
		strings.Contains(braces, "}") && (strings.Contains(braces, ",") || strings.Contains(braces, ".."))
}
