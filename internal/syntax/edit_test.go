package syntax

import (
	"errors"
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

func path(dotted string) []string { return strings.Split(dotted, ".") }

// at finds a node by a dotted path, in which a digit picks an element.
func at(d *Document, dotted string) *Node {
	node := d.Root
	for _, key := range path(dotted) {
		if node.Is(Array) {
			node = node.Children[key[0]-'0']
		} else {
			node = node.Get(key)
		}
	}
	return node
}

type step func(*Document) Change

func set(p string, v any) step    { return func(*Document) Change { return Set{path(p), v} } }
func add(p string, v ...any) step { return func(*Document) Change { return Append{path(p), v} } }
func put(p string, v any) step    { return func(d *Document) Change { return Replace{at(d, p), v} } }
func remove(p string) step        { return func(d *Document) Change { return Remove{at(d, p)} } }
func rename(p, key string) step   { return func(d *Document) Change { return Rename{at(d, p), key} } }
func move(p, to string) step      { return func(d *Document) Change { return Move{at(d, p), path(to)} } }

func apply(t *testing.T, source string, edits []text.Edit) string {
	t.Helper()
	result, err := text.Apply(source, edits)
	if err != nil {
		t.Fatalf("%q: %v: %v", source, edits, err)
	}
	return result
}

func edit(lang Language, source string, steps []step) ([]text.Edit, error) {
	d := Parse(lang, source)
	var changes []Change
	for _, s := range steps {
		changes = append(changes, s(d))
	}
	return d.Edits(changes...)
}

func crlf(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }

func TestEdits(t *testing.T) {
	of := func(steps ...step) []step { return steps }
	for _, c := range []struct {
		lang         Language
		source, want string
		steps        []step
	}{
		{TOML, "", "a = 1\n", of(set("a", 1))},
		{TOML, "", "[t]\na = 1\nb = true\n", of(set("t.a", 1), set("t.b", true))},
		{TOML, "a = 1 # why\n", "a = \"x\" # why\n", of(set("a", "x"))},
		{TOML, "a = 'x'\n", "a = 'y'\n", of(set("a", "y"))},
		{TOML, "a =\nb = 1\n", "a = 2\nb = 1\n", of(set("a", 2))},
		{TOML, "a = 1", "a = 1\nb = 2", of(set("b", 2))},
		{TOML, "a = 1", "a = 1\n\n[t]\nb = 2", of(set("t.b", 2))},
		{TOML, "#:schema x\n# about t\n[t]\n", "#:schema x\na = 1\n\n# about t\n[t]\n", of(set("a", 1))},
		{TOML, "[t]\n\ta = 1 # one\n\n[u]\n", "[t]\n\ta = 1 # one\n\tb = 2\n\n[u]\n", of(set("t.b", 2))},
		{TOML, "[p.a]\nx = 1\n\n# u\n[u]\n", "[p.a]\nx = 1\n\n[p.\"/b c\"]\nx = 2\n\n# u\n[u]\n", of(set("p./b c.x", 2))},
		{TOML, "[t]\n\ta = 1\n[u]\n", "[t]\n\ta = 1\n\tb = \"z\"\n\tc = \"y\"\n[u]\nb = \"x\"\n", of(set("t.b", "x"), set("t.c", "y"), set("t.b", "z"), set("u.b", "x"))},
		{TOML, "[p.a]\n", "[p.a]\n\n[p]\nx = 1\n", of(set("p.x", 1))},
		{TOML, "t.a = 1\nz = 1\n", "t.a = 1\nt.b.c = 2\nz = 1\n", of(set("t.b.c", 2))},
		{TOML, "t = { a = 1 }\n", "t = { a = 1, b = { c = 2 } }\n", of(set("t.b.c", 2))},
		{TOML, "t = {}\n", "t = { a = 'C:\\x' }\n", of(set("t.a", `C:\x`))},
		{TOML, "a = [1]\n", "a = [1, 2, 3]\n", of(add("a", 1, 2), add("a", 2, 3))},
		{TOML, "a = [\n    1, # one\n]\n", "a = [\n    1, # one\n    2,\n]\n", of(add("a", 2))},
		{TOML, "a = [\n  1 # one\n]\n", "a = [\n  1, # one\n  2\n]\n", of(add("a", 2))},
		{TOML, "[[h]]\na = 1\n\n[z]\n", "[[h]]\na = 1\n\n[[h]]\na = 2\n\n[z]\n", of(add("h", Object{{"a", 2}}))},
		{TOML, "a = 1\nb = 2 # why\nc = 3\n", "# why\nc = 3\n", of(remove("a"), remove("b"))},
		{TOML, "a = 1\n\n[t]\nx = 1\n\n[u]\n\n[t.v]\ny = 1\n", "a = 1\n\n[u]\n", of(remove("t"))},
		{TOML, "[t]\nx = 1\n\n[u]\n", "[u]\n", of(remove("t"))},
		{TOML, "a = [1, 2, 3]\n", "a = [1]\n", of(remove("a.1"), remove("a.2"))},
		{TOML, "a = [1, 2, 3]\n", "a = [2, 9]\n", of(remove("a.0"), put("a.2", 9))},
		{TOML, "t = { a = 1, b = 2 }\n", "t = { a = 1 }\n", of(remove("t.b"))},
		{TOML, "[a.b]\n[c]\n[a.d]\n", "[\"x y\".b]\n[c]\n[\"x y\".d]\n", of(rename("a", "x y"))},
		{TOML, "a = 1\n\n[t]\nx = 1\n# why\nb = 'v' # so\n", "a = 1\n# why\nb = 'v' # so\n\n[t]\nx = 1\n", of(move("t.b", "b"))},
		{TOML, "a = 1\nn = \"on\"\n", "a = 1\n\n[t]\nn = true\n", of(move("n", "t.n"), put("n", true))},
		{TOML, "# m\n[m.a] # a\nx = 1\n", "# m\n[s.t.a] # a\nx = 1\n", of(move("m", "s.t"))},
		{TOML, "r = [1, 2]\n[t]\nr = [2, 3]\n", "[t]\nr = [2, 3, 1]\n", of(move("r", "t.r"))},
		{JSON, "", "{\n  \"a\": {\n    \"b\": [\"x\"]\n  }\n}\n", of(add("a.b", "x"))},
		{JSON, "{\n\t\"a\": 1\n}", "{\n\t\"a\": 1,\n\t\"b\": {\n\t\t\"c\": 2,\n\t\t\"d\": 3\n\t}\n}", of(set("b.c", 2), set("b.d", 3))},
		{JSON, `{"a": 1}`, `{"a": 1, "b": "\"\n\\"}`, of(set("b", "\"\n\\"))},
		{JSON, "{\n  \"a\": 1,\n  \"b\": 2\n}\n", "{\n  \"a\": 1\n}\n", of(remove("b"))},
		{JSON, "{\n  \"a\": 1,\n  \"b\": 2\n}\n", "{\n  \"b\": 2\n}\n", of(remove("a"))},
		{JSON, "{\n  \"a\": 1, // one\n  \"b\": 2\n}\n", "{\n  \"a\": 1 // one\n}\n", of(remove("b"))},
		{JSON, "{\n  \"a\": [\n    1\n  ]\n}\n", "{\n  \"a\": []\n}\n", of(remove("a.0"))},
		{JSON, `{"a": 1, "b": 2, "a": 3}`, `{"b": 2}`, of(remove("a"))},
		{JSON, "{\n  \"r\": [\n    1\n  ],\n  \"s\": {\n    \"e\": true\n  }\n}\n", "{\n  \"s\": {\n    \"e\": true,\n    \"f\": {\n      \"r\": [\n        1\n      ]\n    }\n  }\n}\n", of(move("r", "s.f.r"))},
	} {
		forms := [][2]string{{c.source, c.want}, {text.ByteOrderMark + c.source, text.ByteOrderMark + c.want}}
		if strings.Contains(c.source, "\n") {
			forms = append(forms, [2]string{crlf(c.source), crlf(c.want)})
		}
		for _, form := range forms {
			edits, err := edit(c.lang, form[0], c.steps)
			if got := apply(t, form[0], edits); err != nil || got != form[1] {
				t.Errorf("%q:\n got %q, %v\nwant %q", form[0], got, err, form[1])
			}
		}
	}
}

func TestEditsRefuseToLoseOrBreak(t *testing.T) {
	foreign := Parse(TOML, "\na = 1").Root.Get("a")
	for name, steps := range map[string][]step{
		"key below a scalar": {set("a.b", 1)},
		"append to a scalar": {add("a", 1)},
		"rename onto a key":  {rename("a", "b")},
		"move onto a key":    {move("a", "b")},
		"null":               {set("c", nil)},
		"removed node":       {remove("a"), put("a", 1)},
		"missing node":       {remove("nothing")},
		"foreign node":       {func(*Document) Change { return Remove{foreign} }},
	} {
		if _, err := edit(TOML, "a = 1\nb = 2\n", steps); !errors.Is(err, ErrCannotEdit) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
