package syntax

import (
	"encoding/json"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/pelletier/go-toml/v2"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

// samples are valid, and use every form of their language.
var samples = map[Language][]string{
	TOML: {`# top
a = "x\ty" # beside
b = [1, 0x2, 3.5, [true], {}]
c.d = 'z'
c.e = { f = 1, g.h = [], g.i = 2 }

# above
[t."u v"]
  list = [
    "one", # first
    # second
    "two",
  ]
  text = """
  [no.header]
  """

[[h]]
when = 2026-01-02T03:04:05Z
[h.sub]
x = 1
[[h]]

[t]
wide = {
  k = 1, # inner
  l = [2,
       3]
}
`, "a = 1\n[b]\nc = [ 1 , 2 ]\n[d.e.f]\ng = { h = 1 }", ""},
	JSON: {`{
  "a": "x\t\ud83d\ude00",
  "b": [1, -2.5e3, null, [true], {}],
  "t": {
    "list": [
      "one",
      "two"
    ],
    "u v": { "f": 1, "g": [] }
  },
  "h": [
    {
      "x": 1
    }
  ]
}
`, `{"a":1,"b":{"c":[1,2]}}`, "{}"},
}

func addSeeds(f *testing.F, lang Language) {
	for _, source := range samples[lang] {
		f.Add(source)
	}
	for _, m := range mistakes {
		if m.lang == lang {
			f.Add(amid(lang, m.source))
		}
	}
}

// plain converts a value to what the oracles decode, with numbers as floats and without dates.
func plain(value any) any {
	switch value := normalize(value).(type) {
	case Object:
		table := map[string]any{}
		for _, member := range value {
			table[member.Key] = plain(member.Value)
		}
		return table
	case map[string]any:
		for key, member := range value {
			value[key] = plain(member)
		}
		return value
	case []any:
		return mapSlice(value, plain)
	case int:
		return float64(value)
	case float64:
		if !math.IsNaN(value) && !math.IsInf(value, 0) {
			return value
		}
	case string, bool, nil:
		return value
	}
	return "other"
}

func FuzzTOML(f *testing.F) {
	addSeeds(f, TOML)
	onlyCodexAccepts := regexp.MustCompile(`:60|(?s:\{.*)(=\s*[#\n]|\n\s*=)`)
	f.Fuzz(func(t *testing.T, source string) {
		d, want := Parse(TOML, source), map[string]any{}
		if valid := toml.Unmarshal([]byte(source[textStart(source):]), &want) == nil; valid || !onlyCodexAccepts.MatchString(source) {
			compare(t, d, valid, want)
		}
		exercise(t, d)
	})
}

func FuzzJSON(f *testing.F) {
	addSeeds(f, JSON)
	f.Fuzz(func(t *testing.T, source string) {
		d, valid := Parse(JSON, source), jsontext.Value(source).IsValid(jsontext.AllowInvalidUTF8(true))
		var want any
		if utf8.ValidString(source) && (json.Unmarshal([]byte(source), &want) == nil) == json.Valid([]byte(source)) {
			compare(t, d, valid, want)
		}
		exercise(t, d)
	})
}

func compare(t *testing.T, d *Document, valid bool, want any) {
	switch {
	case slices.ContainsFunc(d.Errors, func(e Error) bool { return e.Kind == TooDeep }):
	case valid != (len(d.Errors) == 0):
		t.Fatalf("%q: the oracle says valid=%v, we say %+v", d.Source, valid, d.Errors)
	case valid && !reflect.DeepEqual(plain(d.Root.Value()), plain(want)):
		t.Fatalf("%q: got %v, want %v", d.Source, d.Root.Value(), want)
	}
}

// exercise asks a document everything, and checks that no answer leaves its text.
func exercise(t *testing.T, d *Document) {
	inside := func(spans ...text.Span) {
		for _, s := range spans {
			if s.Start < 0 || s.End < s.Start || s.End > len(d.Source) {
				t.Fatalf("%q: span %v of %v", d.Source, s, spans)
			}
		}
	}
	for _, e := range d.Errors {
		inside(e.Span, e.Other)
		Parse(d.Language, apply(t, d.Source, e.Repair))
	}
	for offset := range min(len(d.Source), 600) + 1 {
		d.NodeAt(offset)
		c := d.CursorAt(offset)
		inside(c.Span, c.PairEdit("'", "1").Span, c.ValueEdit(1).Span)
		if c.Expect != ExpectNothing && (!c.Span.Touches(max(offset, textStart(d.Source))) || strings.Contains(c.Span.Of(d.Source), "\n")) {
			t.Fatalf("%q: the cursor at %d would replace %v", d.Source, offset, c.Span)
		}
	}
	for i, node := range below(d.Root) {
		inside(node.Span, node.KeySpan, d.Extent(node))
		d.EscapedPath(node.Span)
		changes := []Change{Remove{node}, Move{node, path("m.n")}, Replace{node, Object{{"k", 1}}}, Set{append(node.Path(), "k"), 1}, Append{node.Path(), []any{1}}}
		if edits, err := d.Edits(changes[(i+len(d.Source))%len(changes)]); err == nil {
			apply(t, d.Source, edits)
		}
	}
}

func below(node *Node) (all []*Node) {
	for _, child := range node.Children {
		all = append(append(all, child), below(child)...)
	}
	return all
}

func TestTypingAFile(t *testing.T) {
	for lang, sources := range samples {
		for end := range len(sources[0]) {
			exercise(t, Parse(lang, sources[0][:end]))
		}
	}
}

func TestALineCutShortGivesOneErrorAndLosesNoOtherKey(t *testing.T) {
	for lang, source := range map[Language]string{TOML: codexConfig(2), JSON: samples[JSON][0]} {
		whole := Parse(lang, source)
		for cut := range len(source) {
			line := span(lineStart(source, cut), lineEnd(source, cut))
			if opens := strings.HasSuffix(line.Of(source), "{") || strings.HasSuffix(line.Of(source), "[") || line.Of(source) != "" && source[line.Start] == '['; opens {
				continue // what is below such a line has no certain place
			}
			d := Parse(lang, source[:cut]+source[line.End:])
			for _, node := range below(whole.Root) {
				if e := (editor{doc: d}); node.Parent.Kind == Table && !line.Touches(int(node.start)) && e.find(addressOf(node)) == nil {
					t.Errorf("%q loses %v", source[line.Start:cut], node.Path())
				}
			}
			if len(d.Errors) > 1 {
				t.Errorf("%q gives %+v", source[line.Start:cut], d.Errors)
			}
		}
	}
}
