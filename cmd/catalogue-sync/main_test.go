package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

type outcome struct {
	status            int
	report, catalogue string
}

// syncWith runs the command on a catalogue. Each pair of inputs is a flag and its file's content.
func syncWith(t *testing.T, catalogue string, flags string, inputs ...string) outcome {
	t.Helper()
	dir := t.TempDir()
	write := func(name, content string) string {
		file := filepath.Join(dir, name)
		if err := os.WriteFile(file, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		return file
	}
	args := strings.Fields(flags)
	for i := 0; i < len(inputs); i += 2 {
		args = append(args, inputs[i], write(inputs[i], inputs[i+1]))
	}
	file := write("catalogue", catalogue)
	var report strings.Builder
	status := run(append(args, file), &report, &report)
	after, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return outcome{status, report.String(), string(after)}
}

func TestMerge(t *testing.T) {
	for name, c := range map[string]struct{ before, schema, after string }{
		"keys, values and types, around comments and descriptions": {
			"# Ours.\nmode string +sandbox | The mode.\n  = a | First.\n\n# Net.\nnet table\n  ours bool\n\nsize integer min=1 | A size.\n",
			`{"properties": {
				"mode": {"description": "Theirs.", "oneOf": [{"const": "a"}, {"enum": ["b c"], "type": "string"}]},
				"net": {"type": "object", "properties": {"hosts": {"type": "array", "items": {"type": "string"}}}},
				"size": {"type": ["integer", "string"]},
				"-new": {"type": "object", "additionalProperties": {"type": "object", "properties": {"kind": {"enum": ["x"]}}}}}}`,
			"# Ours.\nmode string +sandbox | The mode.\n  = a | First.\n  = \"b c\"\n\n# Net.\nnet table\n  ours bool\n  hosts [string]\n\n" +
				"size integer|string min=1 | A size.\n\"-new\" {table}\n  kind string\n    = x\n",
		},
		"blocks that end on one line": {
			"b table\r\n  c table\r\n    d bool\r\n",
			`{"properties": {"a": {"type": "object", "properties": {"z": {}}}, "b": {"properties": {"a": {}, "c": {"properties": {"e": {}}}}}}}`,
			"b table\r\n  c table\r\n    d bool\r\n    e any\r\n  a any\r\na table\r\n  z any\r\n",
		},
		"a definition gains only what all its users gain": {
			"a @level\nb [@level]\n@level string\n  = low\n",
			`{"$defs": {"L": {"enum": ["low", "high"]}}, "properties": {"a": {"$ref": "#/$defs/L"},
				"b": {"items": {"anyOf": [{"$ref": "#/$defs/L"}, {"const": "odd"}]}}}}`,
			"a @level\nb [@level]\n  = odd\n@level string\n  = low\n  = high\n",
		},
		"a recursive schema": {
			"a bool\n",
			`{"definitions": {"T": {"type": "object", "properties": {"next": {"$ref": "#/definitions/T"}}}}, "properties": {"t": {"$ref": "#/definitions/T"}}}`,
			"a bool\nt table\n  next any\n",
		},
		"what we know stays": {
			"voice string\nold any retired=ignored\nmode string\n  = a alias=b\n  = c retired=refused\n",
			`{"properties": {"voice": {"enum": ["x"]}, "old": {"type": "boolean"}, "mode": {"enum": ["b", "c"]}}}`,
			"voice string\nold any retired=ignored\nmode string\n  = a alias=b\n  = c retired=refused\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := syncWith(t, c.before, "", "-schema", c.schema); got.catalogue != c.before || (got.status == 1) != (c.before != c.after) {
				t.Errorf("without -write: %+v", got)
			}
			if got := syncWith(t, c.before, "-write", "-schema", c.schema); got.status != 0 || got.catalogue != c.after {
				t.Errorf("status %d\n%s\ngot:\n%s\nwant:\n%s", got.status, got.report, got.catalogue, c.after)
			}
			if got := syncWith(t, c.after, "", "-schema", c.schema); got != (outcome{0, "", c.after}) {
				t.Errorf("a second run: %+v", got)
			}
		})
	}
}

func TestReportsWhatItCannotMerge(t *testing.T) {
	const catalogue = "a string\nb string\n  = x\nc table\nours bool\n"
	got := syncWith(t, catalogue, "-write -ours", "-schema",
		`{"properties": {"a": {"type": ["string", "array"]}, "b": {"type": "string"}, "c": {"additionalProperties": {"type": "boolean"}}}}`)
	want := outcome{1, "! a: new type array\n! b: takes any string\n! c: takes any key, of type bool\n- ours: key\n", catalogue}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestFeatures(t *testing.T) {
	got := syncWith(t, "features @f\n@f table\n  a bool default=false +stage:experimental | Ours.\n  b bool default=true +stage:stable\n", "-write",
		"-features", "a  stable  true\nb  removed  true\nc  under development  false\n",
		"-schema", `{"properties": {"features": {"properties": {"c": {"type": "boolean"}}}}}`)
	const want = "features @f\n@f table\n  a bool default=true +stage:stable | Ours.\n  b bool default=true +stage:removed\n  c bool default=false +stage:under-development\n"
	if got.catalogue != want || got.status != 1 || !strings.Contains(got.report, "! features.b: removed") {
		t.Errorf("%+v", got)
	}
}

func TestFailsWithoutWriting(t *testing.T) {
	const catalogue = "features table\n"
	for mention, inputs := range map[string][]string{
		"unknown keyword at #/properties/z/if": {"-features", "a stable true", "-schema", `{"properties": {"a": {}, "z": {"if": {}}}}`},
		"cannot follow the reference":          {"-schema", `{"$ref": "other.json#/a"}`},
		"unknown type":                         {"-schema", `{"type": "text"}`},
		"not a name, a stage and a default":    {"-features", "error: no such command"},
		"usage":                                {},
	} {
		if got := syncWith(t, catalogue, "-write", inputs...); got.status != 2 || got.catalogue != catalogue || !strings.Contains(got.report, mention) {
			t.Errorf("%s: %+v", mention, got)
		}
	}
}
