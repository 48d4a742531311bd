package syntax

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

// cursorIn parses text in which | marks the cursor.
func cursorIn(lang Language, marked string) (*Document, Cursor) {
	before, after, _ := strings.Cut(marked, "|")
	d := Parse(lang, before+after)
	return d, d.CursorAt(len(before))
}

func describeCursor(d *Document, c Cursor) string {
	if c.Expect == ExpectNothing {
		return "nothing"
	}
	out := [...]string{ExpectKey: "key ", ExpectHeader: "header ", ExpectValue: "value "}[c.Expect]
	for _, step := range c.Path {
		out += "/" + step.Key
		if step.Element {
			out += "*"
		}
	}
	out += fmt.Sprintf(" %s<%s>%s", c.Quote, c.Prefix, c.Span.Of(d.Source))
	if c.Followed {
		out += " followed"
	}
	return out
}

func TestCursor(t *testing.T) {
	for lang, cases := range map[Language]map[string]string{
		TOML: {
			"|":                                "key  <>",
			"a = 1\nsa|\nb = 2":                "key  <sa>sa",
			"sa|nd = 1":                        "key  <sa>sand followed",
			"[t]\nx = 1\n|\n[u]":               "key /t <>",
			"[t]\na.b.|":                       "key /t/a/b <>",
			"[t]\na|.b = 1":                    "key /t <a>a followed",
			"[t\na = |":                        "value /t/a <>",
			"[[h]]\n[[h]]\n|":                  "key /h/* <>",
			"[[h]]\n[h.|":                      "header /h/* <>",
			"[|":                               "header  <>",
			"[a.b|]":                           "header /a <b>b followed",
			"[projects.\"/ho|":                 `header /projects "</ho>/ho`,
			"[projects.\"/ho|]":                `header /projects "</ho>/ho followed`,
			"[a]|":                             "nothing",
			"|[a]":                             "nothing",
			"a = |":                            "value /a <>",
			"a =|\nb = 1":                      "value /a <>",
			"a =\n|":                           "key  <>",
			"a = tr|":                          "value /a <tr>tr",
			"a = \"|on\"":                      `value /a "<>on`,
			"a = \"x\\ty|z\"":                  "value /a \"<x\ty>x\\tyz",
			"a = 'C:\\t|":                      `value /a '<C:\t>C:\t`,
			"a = \"x\"|":                       "nothing",
			"a = 1 # x|":                       "nothing",
			"# x|\n":                           "nothing",
			"a = \"\"\"\n[t]\n|\n\"\"\"":       "nothing",
			"a = [\n  \"x\", # c\n  |\n]":      "value /a/* <>",
			"a = [\n  \"x\",\n  \"y|\nb = 1":   `value /a/* "<y>y`,
			"a = [\"x|, \"y\"]":                `value /a/* "<x>x`,
			"a = [\"x\"]\n|":                   "key  <>",
			"a = [\"x\"\nb = |":                "value /b <>",
			"a = { x = 1, |}":                  "key /a <>",
			"a = { x.y = [{ z = \"|\" }] }":    `value /a/x/y/*/z "<>`,
			"[t]\na = [{ x = 1 }, { |":         "key /t/a/* <>",
			"[t]\na = { x = { y = 1 } }\nb|":   "key /t <b>b",
			"[t]\r\na = 1\r\n|\r\n":            "key /t <>",
			text.ByteOrderMark + "é = 1\nmo|d": "key  <mo>mod",
		},
		JSON: {
			`|`:                                "value  <>",
			`{|}`:                              "key  <>",
			`{"a|": 1}`:                        `key  "<a>a followed`,
			`{"a": {"|"}}`:                     `key /a "<>`,
			`{"a": {"b": 1, c|`:                "key /a <c>c",
			"{\"a\": 1\n  \"|\n}":              `key  "<>`,
			`{"a": |}`:                         "value /a <>",
			"{\"a\":\n  |}":                    "value /a <>",
			`{"a": ["x", "Bash(g|it *)"]}`:     `value /a/* "<Bash(g>Bash(git *)`,
			`{"a": [{"b": [1]}, {"c": "|"}]}`:  `value /a/*/c "<>`,
			`{"a": {"b": 1}, |}`:               "key  <>",
			`{"a": 1 /* | */}`:                 "nothing",
			"{ // x|\n}":                       "nothing",
			`{"a": 1} |`:                       "nothing",
			"{\"a\": [\n\"x|\n], \"b\": true}": `value /a/* "<x>x`,
		},
	} {
		for marked, want := range cases {
			if got := describeCursor(cursorIn(lang, marked)); got != want {
				t.Errorf("%q: got %q, want %q", marked, got, want)
			}
		}
	}
}

func TestCursorKnowsItsTableAndArray(t *testing.T) {
	d, c := cursorIn(TOML, "[[h]]\nt.a = 1\nt.|\n[[h]]\n")
	if c.Table != at(d, "h.0.t") {
		t.Errorf("table: %+v", c.Table)
	}
	d, c = cursorIn(JSON, `{"p": {"allow": ["a", |]}}`)
	if c.Table != at(d, "p") || c.Array != at(d, "p.allow") {
		t.Errorf("table %+v, array %+v", c.Table, c.Array)
	}
}

func TestCursorEdits(t *testing.T) {
	key := func(name string) func(Cursor) text.Edit {
		return func(c Cursor) text.Edit { return c.PairEdit(name, "1") }
	}
	value := func(v any) func(Cursor) text.Edit { return func(c Cursor) text.Edit { return c.ValueEdit(v) } }
	for _, c := range []struct {
		lang   Language
		marked string
		edit   func(Cursor) text.Edit
		want   string
	}{
		{TOML, "a|", key("ab"), "ab = 1"},
		{TOML, "a|x = 2", key(":root"), `":root" = 2`},
		{TOML, `[p."/|]`, key(`/a"b`), `[p."/a\"b"]`},
		{TOML, "a = o|", value("on"), `a = "on"`},
		{TOML, `a = "|"`, value(`C:\x`), `a = "C:\\x"`},
		{TOML, `a = '|'`, value(`C:\x`), `a = 'C:\x'`},
		{TOML, `a = 'i|'`, value("it's"), `a = "it's"`},
		{TOML, `a = "t|"`, value(true), `a = true`},
		{TOML, `a = ["x|]`, value("xy"), `a = ["xy"]`},
		{JSON, `{"a|"}`, key("ab"), `{"ab": 1}`},
		{JSON, `{"a|}`, key("ab"), `{"ab": 1}`},
		{JSON, `{a|}`, key("ab"), `{"ab": 1}`},
		{JSON, `{'a|'}`, key("ab"), `{"ab": 1}`},
	} {
		d, cursor := cursorIn(c.lang, c.marked)
		if got := apply(t, d.Source, []text.Edit{c.edit(cursor)}); got != c.want {
			t.Errorf("%q: got %q, want %q", c.marked, got, c.want)
		}
	}
}
