package syntax

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"
)

// Literal is a scalar that is written as it is: a date, or a number that no Go type holds.
type Literal string

// Value returns the node as the value of a Change: a string, bool, int, float64, Literal,
// []any or Object, or nil for null and for a broken value.
func (n *Node) Value() any {
	switch {
	case n == nil:
		return nil
	case n.Kind == Table:
		object := make(Object, len(n.Children))
		for i, member := range n.Children {
			object[i] = Member{member.Key, member.Value()}
		}
		return object
	case n.Kind == Array:
		values := make([]any, len(n.Children))
		for i, element := range n.Children {
			values[i] = element.Value()
		}
		return values
	}
	return n.scalarValue()
}

func (n *Node) scalarValue() any {
	switch n.Kind {
	case String:
		return n.Text
	case Bool:
		return n.IsTrue()
	case Integer:
		value, _ := n.Int()
		return int(value)
	case Float:
		value, err := strconv.ParseFloat(strings.ReplaceAll(n.Text, "_", ""), 64)
		if err != nil || math.IsInf(value, 0) || math.IsNaN(value) {
			return Literal(n.Text)
		}
		return value
	case DateTime:
		return Literal(n.Text)
	default:
		return nil
	}
}

func isBareKey(key string) bool {
	for i := range len(key) {
		if !isBare(key[i]) {
			return false
		}
	}
	return key != ""
}

// FormatKey writes one key as the language needs it.
func FormatKey(lang Language, key string) string {
	if lang == TOML && isBareKey(key) {
		return key
	}
	return quote(lang, key)
}

// FormatPath joins keys with dots, and quotes those that need it. For TOML the result is a
// valid dotted key.
func FormatPath(lang Language, keys []string) string {
	parts := make([]string, len(keys))
	for i, key := range keys {
		parts[i] = key
		if !isBareKey(key) && (lang == TOML || !isBareKey(strings.TrimPrefix(key, "$"))) {
			parts[i] = quote(lang, key)
		}
	}
	return strings.Join(parts, ".")
}

// FormatValue writes the value of a Change on one line. A value of another type is written
// as a string.
func FormatValue(lang Language, value any) string {
	switch value := normalize(value).(type) {
	case nil:
		return "null"
	case Literal, bool, int:
		return fmt.Sprint(value)
	case float64:
		written := strconv.FormatFloat(value, 'g', -1, 64)
		if !strings.ContainsAny(written, ".e") {
			written += ".0"
		}
		return written
	case []any:
		return "[" + strings.Join(mapSlice(value, func(v any) string { return FormatValue(lang, v) }), ", ") + "]"
	case Object:
		if len(value) == 0 {
			return "{}"
		}
		return "{ " + strings.Join(mapSlice(value, func(m Member) string {
			return FormatKey(lang, m.Key) + lang.pairSeparator() + FormatValue(lang, m.Value)
		}), ", ") + " }"
	default:
		return quote(lang, fmt.Sprint(value))
	}
}

// normalize gives the types that Node.Value uses for the same data.
func normalize(value any) any {
	switch value := value.(type) {
	case []string:
		return Values(value)
	case int64:
		return int(value)
	default:
		return value
	}
}

func mapSlice[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func (l Language) pairSeparator() string {
	if l == TOML {
		return " = "
	}
	return ": "
}

// quote writes a string. In TOML, one with backslashes is a literal string where it can be.
func quote(lang Language, s string) string {
	if lang == TOML && strings.Contains(s, `\`) && fitsSingleQuotes(s) {
		return "'" + s + "'"
	}
	return `"` + escape(s) + `"`
}

func fitsSingleQuotes(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r == '\'' || r == unicode.ReplacementChar || needsEscape(r) })
}

// needsEscape also covers the characters that reorder or break a line on the screen.
func needsEscape(r rune) bool {
	return unicode.IsControl(r) || r == '\u2028' || r == '\u2029' || unicode.Is(unicode.Bidi_Control, r)
}

// escape writes the content of a double-quoted string, with escapes that both languages share.
func escape(s string) string {
	var out strings.Builder
	for _, r := range s {
		if i := strings.IndexRune("\"\\\n\r\t", r); i >= 0 {
			out.WriteByte('\\')
			out.WriteByte(`"\nrt`[i])
		} else if needsEscape(r) {
			fmt.Fprintf(&out, `\u%04x`, r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
