package schema

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
)

// message says what is wrong, what the agent does about it, and what to write.
func (v *validator) message(p Problem) string {
	agent, _ := v.root.Attribute("agent")
	outcome := Ignored.Phrase()
	switch {
	case p.Refused:
		outcome = Refused.Phrase()
	case p.Kind == Misplaced:
		outcome = "does not read it as that setting"
	case p.Kind == RetiredValue && p.Entry.Retired() == Ignored && p.Suggestion != "":
		outcome = "reads it as " + strconv.Quote(p.Suggestion)
	case p.Kind == RetiredKey || p.Kind == RetiredValue:
		outcome = p.Entry.Retired().Phrase()
	}
	parts := []string{v.fault(p) + ": " + cmp.Or(agent, "the agent") + " " + outcome + ".", v.remedy(p), adviceOf(p), twinAdvice(p)}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

func (v *validator) fault(p Problem) string {
	subject := subjectOf(p.Value)
	switch p.Kind {
	case UnknownKey:
		return "Unknown key " + subject
	case Misplaced:
		return subject + " is a setting in the wrong table"
	case WrongType:
		return fmt.Sprintf("%s must be %s, not %s", subject, v.expectation(p.Entry), v.words(kindProse[p.Value.Kind]))
	case BadValue:
		if isEmpty(p.Value) && p.Entry.is(flagNonEmpty) {
			return subject + " must not be empty"
		}
		if most, ok := p.Entry.Attribute("maxitems"); ok && len(p.Value.Children) > 0 {
			return subject + " has too many entries, as the most is " + most
		}
		if p.Entry.IsEnum() && isPlainWord(p.Value.Text) && !p.Entry.Has(TagSecret) {
			return fmt.Sprintf("%s must be %s, not %q", subject, v.expectation(p.Entry), p.Value.Text)
		}
		return subject + " must be " + v.expectation(p.Entry)
	case MissingKey:
		return fmt.Sprintf("%s lacks the required key `%s`", subject, p.Entry.Name)
	case RetiredValue:
		return fmt.Sprintf("The value %q of %s is retired", p.Entry.Name, subject)
	case RepeatedKey:
		return fmt.Sprintf("%s is another name for `%s`, which is set too", subject, p.Entry.Name)
	default:
		return subject + " is retired"
	}
}

func (v *validator) remedy(p Problem) string {
	switch {
	case p.Entry.tagValue(TagWrap) != "":
		return ""
	case p.Kind == RetiredKey && p.Entry.Replacement() != "":
		return "Use `" + strings.TrimPrefix(p.Entry.Replacement(), "/") + "`."
	case p.Belongs != nil:
		return v.moveAdvice(p)
	case p.Kind == WrongType && p.Parts != nil:
		return "A dot in a bare key starts a table, so put the whole name in quotes."
	case adviceOf(p) != "" && (p.Parts != nil || p.meant != "" && strings.Contains(adviceOf(p), p.meant)):
		return ""
	case p.Parts != nil:
		return "Its keys belong outside it, as " + partsAdvice(p.Parts) + "."
	case p.meant != "" && p.Kind == UnknownKey:
		return "Did you mean `" + p.meant + "`?"
	case p.Kind == RetiredKey && p.Entry.Doc == "":
		return "Remove it."
	case p.Kind == RetiredValue && p.Entry.Retired() == Ignored && p.Suggestion != "":
		return "Write that."
	case p.Suggestion != "":
		return fmt.Sprintf("Write %q.", p.Suggestion)
	case p.Kind == MissingKey:
		return "Set it to " + v.expectation(p.Entry) + "."
	case p.Kind == RepeatedKey:
		return "Keep one of the two."
	case p.Kind == WrongType:
		return conversionAdvice(p)
	case p.Kind == UnknownKey && p.Entry == nil && len(v.problems) < MaxAdvised:
		return v.orientation(p.Value)
	}
	return ""
}

// orientation helps with an unknown key for which there is no fix.
func (v *validator) orientation(member *syntax.Node) string {
	if top := v.root.Key(member.Key); top != nil && top.Offered() && top.Accepts(member.Kind) && member.Kind != syntax.Table {
		return "A key of this name belongs at the top level, where it takes " + v.expectation(top) + "."
	}
	if names := offeredNames(Lookup(v.root, member.Parent).KeysFor(member.Parent), "`"); len(names) > 0 && len(names) <= longestList {
		return "The keys here are " + joinWords(names, "and") + "."
	}
	return ""
}

func (v *validator) moveAdvice(p Problem) string {
	last := len(p.Belongs) - 1
	name := "It"
	if p.Belongs[last] != p.Value.Key {
		name = "The setting is `" + p.Belongs[last] + "`, and it"
	}
	switch {
	case last > 0:
		return fmt.Sprintf("%s belongs in `%s`, as `%s`.", name, dotted(p.Belongs[:last]), dotted(p.Belongs))
	case v.isJSON():
		return name + " belongs at the top level."
	}
	return name + " belongs at the top level, above the first [table] header."
}

// adviceOf returns the catalogue's own words about a retired or invented name.
func adviceOf(p Problem) string {
	switch p.Kind {
	case RetiredKey, RetiredValue:
		return p.Entry.Doc
	case UnknownKey:
		if p.Entry != nil && (p.Belongs == nil || p.Entry.tagValue(TagWrap) != "") {
			return p.Entry.Doc
		}
	case BadValue:
		if hint := p.Entry.hintFor(p.Value.Text); hint != nil {
			return hint.Doc
		}
	default:
	}
	return ""
}

func twinAdvice(p Problem) string {
	switch {
	case p.Twin == nil || p.Entry.tagValue(TagWrap) != "":
		return ""
	case len(p.Twin.Children) > 0:
		return "That key is set too, so merge the two."
	}
	return "That key is set too, so keep one of the two."
}

func partsAdvice(parts []Part) string {
	var keys []string
	for _, part := range parts[:min(len(parts), longestList)] {
		keys = append(keys, "`"+dotted(part.Belongs)+"`")
	}
	return joinWords(keys, "and")
}

// conversionAdvice does not repeat a value, which may be a secret.
func conversionAdvice(p Problem) string {
	switch converted := p.Converted.(type) {
	case bool, int:
		if fmt.Sprint(converted) == p.Value.Text {
			return "Remove the quotes."
		}
		return fmt.Sprintf("Write %v.", converted)
	case []any:
		return "Put the value in square brackets."
	case []string:
		return "Write one string for each word, in square brackets."
	case string:
		if converted == p.Value.Text {
			return "Put the value in quotes."
		}
	case syntax.Object:
		return "Set `enabled` inside it."
	}
	if keys := offeredNames(p.Entry.Keys(), "`"); p.Entry.Types == Table && len(keys) > 0 && len(keys) <= longestList {
		return "Its keys are " + joinWords(keys, "and") + "."
	}
	return ""
}

var kindProse = [...]string{
	syntax.Table: "a table", syntax.Array: "an array", syntax.String: "a string", syntax.Integer: "a number",
	syntax.Float: "a fraction", syntax.Bool: "a boolean", syntax.Null: "null", syntax.DateTime: "a date",
}

func (v *validator) isJSON() bool {
	_, javascript := v.root.Attribute("javascript")
	return javascript || v.root.Has(TagJSON)
}

// words adapts prose about types to the file's language.
func (v *validator) words(prose string) string {
	if !v.isJSON() {
		return prose
	}
	return strings.NewReplacer("a table", "an object", "of tables", "of objects").Replace(prose)
}

func (v *validator) expectation(entry *Node) string { return v.words(entry.Expectation()) }

func subjectOf(value *syntax.Node) string {
	switch {
	case value.Parent == nil:
		return "The file"
	case value.Parent.Kind == syntax.Array:
		return "An entry of `" + dotted(value.Path()) + "`"
	}
	return "`" + dotted(value.Path()) + "`"
}

// dotted writes a path as TOML would, which also escapes control characters.
func dotted(path []string) string {
	keys := make([]string, len(path))
	for i, key := range path {
		keys[i] = key
		if key == "" || strings.Trim(key, wordCharacters+"0123456789$") != "" {
			keys[i] = strconv.Quote(key)
		}
	}
	return strings.Join(keys, ".")
}

const wordCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_-"

// isPlainWord reports whether text is too short and too plain to be a token.
func isPlainWord(text string) bool {
	return len(text) <= 20 && strings.Trim(text, wordCharacters) == ""
}
