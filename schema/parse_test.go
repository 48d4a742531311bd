package schema_test

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sbx-ls/sbx-ls/schema"
)

func TestSlipsInACatalogueNameTheirLine(t *testing.T) {
	if err := schema.Check(sample()); err != nil {
		t.Error(err)
	}
	for text, want := range map[string]string{
		"a bool\n   b bool":             "line 2: indent",
		"a bool\n    b bool":            "line 2: indent",
		"a bool\n\tb bool":              "line 2: indent",
		"a boolean":                     `line 1: "boolean" is not a type`,
		"a [string":                     "is not a type",
		"a":                             "is not a type",
		"a bool needed":                 `"needed" is not an attribute`,
		"a integer min=x":               "is not an attribute",
		"a bool retired=gone":           "is not an attribute",
		"a @b":                          "@b is not defined",
		"a @b|@b\n@b bool":              "only one definition",
		"a @b\n@b @c\n@c @b":            "defined as itself",
		"a bool\na string":              "line 2: a is listed twice",
		"a bool retired=works use=/b.c": "replacement /b.c does not exist",
		"a string default=x\n  = y":     `default "x" is not one of the values`,
		"a string pattern=(":            "missing closing )",
		"t string\n  = x\n(t=y)\n  a bool\nb any": `line 3: "y" is not a value`,
	} {
		root, err := schema.Parse(text)
		if err == nil {
			err = schema.Check(root)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

// sameEntry compares all that can be reached from two entries, down to a depth.
func sameEntry(a, b *schema.Node, depth int) bool {
	if a == nil || b == nil || depth == 0 {
		return (a == nil) == (b == nil)
	}
	same := func(a, b *schema.Node) bool { return sameEntry(a, b, depth-1) }
	return a.Name == b.Name && a.Doc == b.Doc && a.Types == b.Types && a.Line == b.Line && a.Required() == b.Required() &&
		same(a.Elem, b.Elem) && same(a.Rest, b.Rest) &&
		slices.EqualFunc(slices.Collect(a.Keys()), slices.Collect(b.Keys()), same) &&
		slices.EqualFunc(slices.Collect(a.Values()), slices.Collect(b.Values()), same)
}

func expectLazyEqualsWhole(t *testing.T, text string, whole *schema.Node) {
	lazy := schema.Lazy(text)()
	var lookups sync.WaitGroup
	for key := range whole.Keys() {
		lookups.Go(func() {
			if !sameEntry(lazy.Key(key.Name), whole.Key(key.Name), 4) {
				t.Errorf("%s differs when it is read on demand", key.Name)
			}
		})
	}
	if lookups.Wait(); !sameEntry(lazy, whole, 4) {
		t.Error("the root differs when it is read on demand")
	}
}

func TestEntriesReadOnDemandEqualTheWhole(t *testing.T) {
	for _, text := range []string{sampleText, ". @all\na bool\n@all table\n  b [@all]", "a @b\n@b @c\n  x bool\n@c table\n  y @b\n\"d e\" @c alias=f"} {
		whole, err := schema.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		expectLazyEqualsWhole(t, text, whole)
	}
}

func TestQuotesAndLineEnds(t *testing.T) {
	key := schema.Lazy("\"* x\" string|bool default=\"a b\" +t | One | two.\r\n  = \"a b\"\r\n")().Key("* x")
	if standard, _ := key.Default(); standard != "a b" || key.Doc != "One | two." || !key.Has("t") || key.Value("a b") == nil {
		t.Errorf("%+v", key)
	}
}

func TestJSONSchema(t *testing.T) {
	exported, err := schema.JSONSchema(schema.Lazy(`. table | Root.
on bool default=true required | On.
mode string default=true
  = true alias=yes
  = old retired=refused
paths [string!]
ports {integer} min=1
tree @tree
@tree table
  next @tree
`)())
	const closed = `"type": "object", "additionalProperties": false`
	const expected = `{"$schema": "http://json-schema.org/draft-07/schema#", "description": "Root.", ` + closed + `, "required": ["on"],
		"properties": {
			"on": {"type": "boolean", "default": true, "description": "On."},
			"mode": {"type": "string", "default": "true", "enum": ["true", "yes"]},
			"paths": {"type": "array", "items": {"type": "string", "minLength": 1}},
			"ports": {"type": "object", "additionalProperties": {"type": "integer", "minimum": 1}},
			"tree": {` + closed + `, "properties": {"next": {` + closed + `, "properties": {"next": {}}}}}}}`
	var got, want any
	if err != nil || json.Unmarshal(exported, &got) != nil || json.Unmarshal([]byte(expected), &want) != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%v\n%s", err, exported)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sampleText)
	f.Fuzz(func(t *testing.T, text string) {
		root, err := schema.Parse(text)
		if err == nil {
			err = schema.Check(root)
		}
		if err != nil && !strings.HasPrefix(err.Error(), "catalogue line ") {
			t.Errorf("no line in %q", err)
		}
		if err == nil {
			expectLazyEqualsWhole(t, text, root)
		}
	})
}
