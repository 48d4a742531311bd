package syntax

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

// mistakes each give one error whose message holds says. Its repair, if any, gives repaired.
var mistakes = []struct {
	lang                   Language
	source, says, repaired string
}{
	{TOML, "a = on-request", "needs quotes", `a = "on-request"`},
	{TOML, "a = /my files/x # c", "needs quotes", `a = "/my files/x" # c`},
	{TOML, "a = https://h.test/x", "needs quotes", `a = "https://h.test/x"`},
	{TOML, `a = [/tmp, "b"]`, "needs quotes", `a = ["/tmp", "b"]`},
	{TOML, "a = [${HOME}/x]", "needs quotes", `a = ["${HOME}/x"]`},
	{TOML, "a = True", "lower case", "a = true"},
	{TOML, "a = yes", "true or false", ""},
	{TOML, "a = tr", "not complete", ""},
	{TOML, "a = 30s", "valid number", ""},
	{TOML, "a = 007", "valid number", ""},
	{TOML, "a = 9223372036854775808", "64 bits", ""},
	{TOML, "a = 2026-02-30", "valid date", ""},
	{TOML, "a =", "no value", ""},
	{TOML, "a = # later", "no value", ""},
	{TOML, "a =\n  \"x\"", "line of its key", `a = "x"`},
	{TOML, "a =\n[\n  \"x\",\n]", "line of its key", "a = [\n  \"x\",\n]"},
	{TOML, "sandbox_mo", "needs =", ""},
	{TOML, "some words of prose.", "needs =", ""},
	{TOML, "a.", "key is expected", ""},
	{TOML, "= 1", "key is expected", ""},
	{TOML, `a: "x"`, "Write =", `a = "x"`},
	{TOML, `a "x"`, "= is missing", `a = "x"`},
	{TOML, `a = { "k": "v" }`, "Write =", `a = { "k" = "v" }`},
	{TOML, "a = “x”", "curly", `a = "x"`},
	{TOML, "a = \"x”", "curly", `a = "x"`},
	{TOML, "a\u00a0= 1", "invisible", "a = 1"},
	{TOML, "a = \"x\"\u200b", "invisible", `a = "x"`},
	{TOML, `a = "x`, "not closed", `a = "x"`},
	{TOML, `a = x"`, "opening quote", `a = "x"`},
	{TOML, `a = ["x]`, "not closed", `a = ["x"]`},
	{TOML, `a = ["x, "y"]`, "quote", ""},
	{TOML, "a = [\n  \"x,\n  \"y\",\n]", "not closed", "a = [\n  \"x\",\n  \"y\",\n]"},
	{TOML, "a = \"\"\"\nsome prose\nand more", "not closed", ""},
	{TOML, "a = \"two\nlines\"", "not closed", ""},
	{TOML, `a = "say "hi" now"`, "quote", ""},
	{TOML, `a = "C:\Users\new"`, "single quotes", `a = 'C:\Users\new'`},
	{TOML, `a = "C:\temp\"`, "single quotes", `a = 'C:\temp\'`},
	{TOML, `a = ["C:\temp\", "b"]`, "single quotes", `a = ['C:\temp\', "b"]`},
	{TOML, `a = "\\wsl$\U\it's"`, "forward slashes", `a = "\\\\wsl$\\U\\it's"`},
	{TOML, `[p."C:\Users\x"]`, "literal string", `[p.'C:\Users\x']`},
	{TOML, "[p./home/me/a.b]", "needs quotes", `[p."/home/me/a.b"]`},
	{TOML, `[p.C:\x]`, "needs quotes", `[p.'C:\x']`},
	{TOML, "[m.my server]", "needs quotes", `[m."my server"]`},
	{TOML, "~/.ssh = 1", "needs quotes", `"~/.ssh" = 1`},
	{TOML, ":root = 1", "needs quotes", `":root" = 1`},
	{TOML, "*.x.test = 1", "needs quotes", `"*.x.test" = 1`},
	{TOML, "ключ = 1", "needs quotes", `"ключ" = 1`},
	{TOML, "[t\nx = 1", "not closed", "[t]\nx = 1"},
	{TOML, "t.u]\nfirst = 1", "no opening", ""},
	{TOML, "[[t]", "not closed", "[[t]]"},
	{TOML, "[t.]", "table name", ""},
	{TOML, "[t] x = 1", "line of its own", "[t]\nx = 1"},
	{TOML, "a = 1 b = 2", "line of its own", "a = 1\nb = 2"},
	{TOML, `a = "x",`, "without a comma", `a = "x"`},
	{TOML, "a = true;", "without a comma", "a = true"},
	{TOML, `a = "x", "y"`, "[brackets]", ""},
	{TOML, "// note", "starts with #", "# note"},
	{TOML, "a = 1 // note", "starts with #", "a = 1 # note"},
	{TOML, "a = [\n  1\n  2,\n]", "comma is missing", "a = [\n  1,\n  2,\n]"},
	{TOML, "a = [1,, 2]", "no value before", "a = [1, 2]"},
	{TOML, "a = { x = 1 y = 2 }", "comma is missing", "a = { x = 1, y = 2 }"},
	{TOML, "a = [1, 2", "never closed", "a = [1, 2]"},
	{TOML, "a = [\n  1,\n  2,", "never closed", "a = [\n  1,\n  2,\n]"},
	{TOML, "a = { x = 1", "never closed", "a = { x = 1}"},
	{TOML, "a = 1\na = 2", "set twice", ""},
	{TOML, "a = 1\na = 1", "set twice", "a = 1"},
	{TOML, "a = 1\n[a]\nx = 1", "already has a value", ""},
	{TOML, "a = {}\na.x = 1", "in braces", ""},
	{TOML, "a.x = 1\n[a]", "dotted key", ""},
	{TOML, "[a.b]\n[a]\nb.x = 1", "has a header", ""},
	{TOML, "[a]\n[[a]]", "other brackets", ""},
	{TOML, "[[a]]\n[a]", "other brackets", ""},
	{TOML, "[a]\nx = 1\n\n[b]\n\n# more\n[a]\nx = 1\ny = 2", "opened twice", "[a]\nx = 1\n# more\ny = 2\n\n[b]"},
	{TOML, "[a]\nx = 1\n[a]\ny = 2", "opened twice", "[a]\nx = 1\ny = 2"},
	{TOML, "[a]\nx = 1\n[a]\nx = 2", "opened twice", ""},
	{TOML, "# \x01", "control", ""},

	{JSON, `"a": word`, "needs quotes", `"a": "word"`},
	{JSON, `"a": [Bash(ls, cat)]`, "needs quotes", `"a": ["Bash(ls, cat)"]`},
	{JSON, `a: 1`, "double quotes", `"a": 1`},
	{JSON, `"a": 'x'`, "double quotes", `"a": "x"`},
	{JSON, `“a”: 1`, "curly", `"a": 1`},
	{JSON, `"a" = 1`, "Write :", `"a": 1`},
	{JSON, `"a" 1`, ": is missing", `"a": 1`},
	{JSON, `"a: "x"`, "quote at each end", `"a": "x"`},
	{JSON, `a": [{}]`, "quote at each end", `"a": [{}]`},
	{JSON, "\"a\": [\n      \"x\": 1\n    },\n    {}\n  ]", "opening {", ""},
	{JSON, "\"a\":\n    {},\n    {}\n  ]", "key is expected", ""},
	{JSON, `"a"`, "needs :", ""},
	{JSON, `"a`, "not closed", `"a"`},
	{JSON, `"a":`, "no value", ""},
	{JSON, `"a": False`, "lower case", `"a": false`},
	{JSON, `"a": 01`, "valid number", ""},
	{JSON, `"a": "x`, "not closed", `"a": "x"`},
	{JSON, "\"a\": \"x\ty\"", "control", `"a": "x\ty"`},
	{JSON, `"a": "Bash(echo "hi")"`, `\"`, ""},
	{JSON, `"a": "C:\Users\new"`, "Double each", `"a": "C:\\Users\\new"`},
	{JSON, `"a": "grep \d \"x\"\n"`, "Double each", `"a": "grep \\d \"x\"\n"`},
	{JSON, `"a": "grep \d\n"`, "Double each", `"a": "grep \\d\n"`},
	{JSON, `"a": [1, 2,]`, "no comma", `"a": [1, 2]`},
	{JSON, "\"a\": 1\n  \"b\": 2", "comma is missing", "\"a\": 1,\n  \"b\": 2"},
	{JSON, "// why\n  \"a\": 1", "no comments", `"a": 1`},
	{JSON, `"a": /* why */ 1`, "no comments", `"a": 1`},
	{JSON, "# why\n  \"a\": 1", "no comments", `"a": 1`},
	{JSON, "\"a\": [\n    1", "never closed", "\"a\": [\n    1\n  ]"},
	{JSON, "\"a\": {\n    \"b\": 1", "never closed", "\"a\": {\n    \"b\": 1\n  }"},
	{JSON, "\"a\":\n    \"b\": 1\n  }", "opening {", ""},
	{JSON, "\"a\":\n    \"x\",\n    \"y\",\n    \"z\"\n  ]", "", ""},
	{JSON, "\"a\": {}\n  }", "too many", ""},
	{JSON, "\"a\": [\n    1\n  }", "]", "\"a\": [\n    1\n  ]"},
	{JSON, "\"a\": {\n    \"b\": 1\n  ]", "}", "\"a\": {\n    \"b\": 1\n  }"},
	{JSON, "\"a\": 1,\n  \"a\": 2", "set twice", ""},
	{JSON, "\"a\": 1,\n  \"a\": 1", "set twice", `"a": 1`},
}

// amid puts a piece between sound settings.
func amid(lang Language, piece string) string {
	if lang == TOML {
		return "first = 1\n" + piece + "\nnext = 2\n\n[last]\nkept = 3\n"
	}
	return "{\n  \"first\": 1,\n  " + piece + ",\n  \"last\": {\n    \"kept\": 3\n  }\n}\n"
}

func TestOneMistakeGivesOneError(t *testing.T) {
	for _, m := range mistakes {
		for _, saved := range []func(string) string{strings.Clone, crlf} {
			d := Parse(m.lang, saved(amid(m.lang, m.source)))
			if len(d.Errors) != 1 || !strings.Contains(d.Errors[0].Message, m.says) {
				t.Errorf("%q: got %+v", m.source, d.Errors)
				break
			}
			if !d.Root.Get("first").Is(Integer) || !d.Root.Get("last", "kept").Is(Integer) {
				t.Errorf("%q: other keys are lost: %v", m.source, d.Root.Value())
			}
			want := d.Source
			if m.repaired != "" {
				want = saved(amid(m.lang, m.repaired))
			}
			if strings.Contains(m.source, "[b]") { // the key after the piece moves with its table
				want = saved(strings.Replace(strings.Replace(amid(TOML, m.repaired), "\nnext = 2", "", 1), "y = 2", "y = 2\nnext = 2", 1))
			}
			if got := apply(t, d.Source, d.Errors[0].Repair); got != want {
				t.Errorf("%q: repaired to %q", m.source, got)
				break
			}
		}
	}
}

func TestBrokenValuesKeepTheirKeysAndNeighbours(t *testing.T) {
	d := Parse(TOML, "a =\nb = [\"x\", y, { c = , d = 1 }]\n[broken\ne = 1\n[p.\"C:\\Users\"]\nf = 1\n")
	const want = `{ a = null, b = ["x", null, { c = null, d = 1 }], p = { 'C:\Users' = { f = 1 } } }`
	if got := FormatValue(TOML, d.Root.Value()); got != want || !d.Root.Get("a").Is(Invalid) {
		t.Errorf("got %s", got)
	}
}

func TestErrorKinds(t *testing.T) {
	for source, want := range map[string]ErrorKind{
		text.ByteOrderMark + "{}": ByteOrderMark, "{} // c": JSONComment, "[1,]": TrailingComma, `{"a":1,"a":2}`: DuplicateKey,
		`"\q"`: BadEscape, " \n": Empty, "{} {}": Malformed, strings.Repeat("[", 1<<20): TooDeep,
	} {
		if d := Parse(JSON, source); len(d.Errors) != 1 || d.Errors[0].Kind != want {
			t.Errorf("%.20q: got %+v", source, d.Errors)
		}
	}
	for _, source := range []string{
		"a = " + strings.Repeat("[", 1<<20), "a = [" + strings.Repeat("0,", 2*MaxValues) + "]", "a = " + strings.Repeat("[", 200) + strings.Repeat("]", 200),
		strings.Repeat("a.", 1<<16) + "a = 1", "[" + strings.Repeat("a.", 1<<16) + "a]",
	} {
		if d := Parse(TOML, source); len(d.Errors) != 1 || d.Errors[0].Kind != TooDeep {
			t.Errorf("%.20q: got %+v", source, d.Errors)
		}
	}
}

func TestWhatCodexAcceptsBeyondTheOracle(t *testing.T) {
	for source, want := range map[string]string{
		"a = { b\n= 1 }":           "{ a = { b = 1 } }",
		"a = { b = # c\n 1 }\nd=2": "{ a = { b = 1 }, d = 2 }",
		"a = 2016-12-31T23:59:60Z": "{ a = 2016-12-31T23:59:60Z }",
	} {
		if d := Parse(TOML, source); len(d.Errors) > 0 || FormatValue(TOML, d.Root.Value()) != want {
			t.Errorf("%q: got %v, %+v", source, d.Root.Value(), d.Errors)
		}
	}
}

func TestDuplicatesKeepWhatTheAgentsWould(t *testing.T) {
	if got := Parse(JSON, `{"a": 1, "a": 2}`).Root.Get("a").Text; got != "2" {
		t.Errorf("JSON kept %s", got)
	}
	if got := FormatValue(TOML, Parse(TOML, "[t]\na = 1\n[t]\na = 2\nb = 3").Root.Value()); got != "{ t = { a = 1, b = 3 } }" {
		t.Errorf("TOML kept %s", got)
	}
}

func TestLookups(t *testing.T) {
	const source = text.ByteOrderMark + "[p.a] # one\r\nx.y = [ [1, 2], { k = \"a\\tb\\u00e9c\" } ]\r\n\r\n[[h]]\r\n[ p . 'b' ]\r\nm = '''\r\nab'''\r\n"
	d := Parse(TOML, source)
	for _, c := range []struct {
		got  text.Span
		want string
	}{
		{at(d, "p.b").Span, "[ p . 'b' ]"},
		{at(d, "p.b").KeySpan, "'b'"},
		{at(d, "p.a.x.y.0").Span, "[1, 2]"},
		{at(d, "h.0").Span, "[[h]]"},
		{d.Extent(at(d, "p.a")), source[len(text.ByteOrderMark):strings.Index(source, "\r\n\r\n")]},
		{d.Extent(at(d, "p.a.x.y.1.k")), `k = "a\tb\u00e9c"`},
		{d.Comments[0], "# one"},
	} {
		if got := c.got.Of(source); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
	for mark, want := range map[string]string{"p . ": "p true", "y =": "p.a.x.y true", "2]": "p.a.x.y.0.1 false", " { k": "p.a.x.y false", "u00": "p.a.x.y.1.k false"} {
		where, onKey, _ := strings.Cut(want, " ")
		if node, key := d.NodeAt(strings.Index(source, mark)); node != at(d, where) || fmt.Sprint(key) != onKey {
			t.Errorf("at %q: got %v, %v", mark, node.Path(), key)
		}
	}
	if node, _ := d.NodeAt(strings.Index(source, "one")); node != nil || len(d.KeySpans(at(d, "p"))) != 2 {
		t.Errorf("a comment is %v; p is written at %v", node, d.KeySpans(at(d, "p")))
	}
}

func TestEscapedPath(t *testing.T) {
	for written, want := range map[string]string{
		`"C:\temp\new"`: `C:\temp\new`, `"C:\\a\bin"`: `C:\a\bin`, `"Read(.\tmp)"`: `Read(.\tmp)`, `"\\host\target"`: `\\host\target`,
		`"C:\\temp\\new"`: "", `'C:\temp'`: "", `"one\ntwo"`: "", `"C:\\caf\u00e9"`: "",
	} {
		d := Parse(TOML, "a = "+written)
		if got, _ := d.EscapedPath(d.Root.Get("a").Span); got != want {
			t.Errorf("%s: got %q", written, got)
		}
	}
}

func codexConfig(projects int) string {
	var out strings.Builder
	out.WriteString("approval_policy = \"on-request\"\nsandbox_mode = \"workspace-write\"\n\n[sandbox_workspace_write]\nnetwork_access = false\nwritable_roots = [\"/var/tmp\", \"/opt\"]\n\n")
	for i := range max(3, projects/10) {
		fmt.Fprintf(&out, "[mcp_servers.tool%d]\ncommand = \"npx\"\nargs = [\"-y\", \"tool-%d\"]\nstartup_timeout_sec = 20\n\n", i, i*7919)
	}
	for i := range projects {
		fmt.Fprintf(&out, "[projects.\"/home/dev/src/p%d-%d\"]\ntrust_level = \"trusted\"\n\n", i*7919%1e6, i)
	}
	return out.String()
}

func claudeSettings(rules int) string {
	var out strings.Builder
	out.WriteString("{\n  \"permissions\": {\n    \"allow\": [\n")
	for i := range rules {
		fmt.Fprintf(&out, "      \"Bash(npm run task%d *)\",\n", i)
	}
	return out.String() + "      \"Read\"\n    ]\n  }\n}\n"
}

func BenchmarkParse(b *testing.B) {
	for _, c := range []struct {
		lang   Language
		source string
	}{{TOML, codexConfig(10)}, {TOML, codexConfig(2000)}, {TOML, codexConfig(20_000)}, {JSON, claudeSettings(2000)}} {
		b.Run(fmt.Sprint(strings.Count(c.source, "\n"), "lines"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Parse(c.lang, c.source)
			}
		})
	}
}

func BenchmarkCursorAtTheEndOfALongArray(b *testing.B) {
	d := Parse(JSON, claudeSettings(2000))
	for b.Loop() {
		d.CursorAt(len(d.Source) - 18)
	}
}
