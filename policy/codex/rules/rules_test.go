package rules_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/policy/codex/rules"
)

// Codex 0.177.4 loads each of these files.
func TestDialect(t *testing.T) {
	for source, want := range map[string]string{
		`prefix_rule(["a", ["b", "c"]], "prompt", ["a b"], ["b"], "why", True)`:       "a b|c",
		"for x in ['a']:\n  if x:\n    prefix_rule([x])\n  else: pass":                "a",
		"def f(x: str, y: list[str] = []) -> None:\n  prefix_rule([x] + y)\nf('a')":   "a",
		"x: str = 'a'\nx += 'b'\nx *= 2\nprefix_rule([x[1:], {x: '%s' % 1}[x]])":      "bab 1",
		"x = ['b']\nprefix_rule([f'a{ x[0].upper() }{{', f\"{x[0]!r}\", fr'\\n{1}'])": `aB{ "b" \n1`,
		`prefix_rule(["\d\.", "\x41\u00e9\"", r"\n\"", 'é'])`:                         `\d\. Aé" \n" é`,
		"# é\tf'\r\nprefix_rule(['''a\r\nb'''])\r\n":                                  "a\nb",
		`prefix_rule(["a"], match = ["a && b; $(c) #'", "/bin/a", ["a"]])`:            "a",
		`prefix_rule(["a", "b c"], match = ["a 'b c'", 'a b\\ c', 'a "b"" c"'])`:      "a b c",
		"prefix_rule(sorted(['b', 'a'], key = lambda x: x))":                          "a b",
	} {
		file := rules.Parse(source)
		if len(file.Errors) > 0 || len(file.Rules) != 1 || file.Rules[0].String() != want+" ..." {
			t.Errorf("%s: got %+v", source, file)
		}
	}
}

func TestErrors(t *testing.T) {
	for _, c := range []struct{ source, at, says string }{
		{`prefix_rule(["é"], decision = "deny")`, `"deny"`, "must be"},
		{"prefix_rule(['a'])\x00\nprefix_rule(['b'])", "\x00", "NUL"},
		{`prefix_rule(("a", "b"))`, `("a", "b")`, "must be a list"},
		{`prefix_rule(["a", []])`, `["a", []]`, "Each element"},
		{`prefix_rule([])`, `[]`, "empty"},
		{`prefix_rule(["a"], reason = "x")`, `"x"`, "no argument called reason"},
		{`prefix_rule(["a"], justification = " ")`, `" "`, "blank"},
		{`prefix_rule(["a"], match = ["a", "b é"])`, `"b é"`, "does not match"},
		{`prefix_rule(["a"], not_match = ["/bin/a b"])`, `"/bin/a b"`, "does match"},
		{`prefix_rule(["a"], match = ["a 'b"])`, `"a 'b"`, "quotes are closed"},
		{"prefix_rule(['a'], match = ['/x/a'])\nhost_executable('a', ['/bin/a'])", `'/x/a'`, "does not match"},
		{"def f(x):\n  prefix_rule(x)\nf(1)", "f(1)", "must be a list"},
		{`host_executable("a", ["~/a"])`, `["~/a"]`, "absolute"},
		{`network_rule("*.a.com", "https", "allow")`, `"*.a.com"`, "exact"},
		{`network_rule("a.com", "https")`, `network_rule("a.com", "https")`, "needs the argument decision"},
		{`prefix_rule(["a"], allow)`, "allow", "not defined"},
		{`load("x", "y")`, "load", "cannot load"},
		{`print("x")`, "print", "no print"},
		{"prefix_rule(\n\t['a'],\n\t)", "\t", "no tabs"},
		{"\ufeffprefix_rule(['a'])", "\ufeff", "byte order mark"},
		{"x = 1\nprefix_rule(['a']]", "]", "not valid Starlark"},
		{"x = f'{nope}'", "nope", "not defined"},
		{"fail('no')", "fail('no')", "fails here"},
	} {
		errors := rules.Parse(c.source).Errors
		if len(errors) != 1 || errors[0].Span.Of(c.source) != c.at || !strings.Contains(errors[0].Message, c.says) {
			t.Errorf("%s: got %+v", c.source, errors)
		}
	}
}

func TestLimits(t *testing.T) {
	const doubled = "x = [1]\nfor i in range(60): x = [x, x]\n"
	for _, source := range []string{
		"for a in range(2000):\n  for b in [0] * 1: pass\n" + "x = list(range(2000))\nfor a in x:\n  for b in x: pass",
		"x = 'a' * 1000000000",
		"x = 1000000000 * [0]",
		"x = 'a'\nfor i in range(60): x += x",
		"x = 'a' * 1000\nx *= 1000000",
		"x = 3\nfor i in range(60): x = x * x",
		"x = list(range(1 << 30))",
		"x = 'a' * 60000\ny = x.replace('a', x)",
		"x = 'a' * 60000\ny = ('{0}' * 60000).format(x)",
		doubled + "y = str(x)",
		doubled + "y = x == x",
		"def f(): f()\nf()",
		"x = " + strings.Repeat("1 + ", 100000) + "1",
	} {
		errors := rules.Parse(source).Errors
		if len(errors) != 1 || !strings.Contains(errors[0].Message, "limit") && !strings.Contains(errors[0].Message, "too deeply") {
			t.Errorf("%.60s: got %+v", source, errors)
		}
	}
	if file := rules.Parse(manyRules(10000)); len(file.Errors) > 0 {
		t.Errorf("a large plain file is refused: %+v", file.Errors)
	}
}

func TestMatch(t *testing.T) {
	file := rules.Parse(`
prefix_rule(["a"], "forbidden")
prefix_rule(["/bin/a", "b"])
prefix_rule(["c", "d"], "prompt", canonical_matching = True)
prefix_rule(["c"])
host_executable("c", ["/x/../bin/c"])`)
	for command, want := range map[string]int{"a b": 0, "./a": 0, "/bin/a c": 0, "/bin/a b": 1, "C D": 2, "c d": 2, "c": 3, "/bin/c": 3, "/opt/c": -1, "C": -1, "": -1} {
		if got := rules.NewIndex(file.Rules).Match(file.Executables, strings.Fields(command), "/ws"); got != want {
			t.Errorf("%s: got rule %d, want %d", command, got, want)
		}
	}
}

func TestComplete(t *testing.T) {
	for source, want := range map[string]string{
		"pre":                                    "prefix_rule(",
		"prefix_rule(pattern = ['(', ','],\n  d": "decision = ",
		"prefix_rule(['a'], decision = ":         `"allow"`,
		`prefix_rule(['a'], decision = "for`:     "allow",
		"prefix_rule(['a":                        "",
		"# pre":                                  "",
	} {
		_, words := rules.Complete(source, len(source))
		if words = append(words, rules.Word{}); words[0].Text != want {
			t.Errorf("%s: got %v", source, words)
		}
	}
}

func manyRules(count int) string {
	var source strings.Builder
	for i := range count {
		fmt.Fprintf(&source, "prefix_rule(pattern = [\"npm\", \"run\", \"task%d\"], decision = \"allow\")\n", i)
	}
	return source.String()
}

func BenchmarkParse(b *testing.B) {
	source := manyRules(200)
	b.ReportAllocs()
	for b.Loop() {
		rules.Parse(source)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("def f(x: str) -> None:\n\tprefix_rule([x, f'{x!r}\\d'], match = ['a \"b'])\nf(r'é')\nx = [1]\nx[0] += 2")
	f.Fuzz(func(t *testing.T, source string) {
		if strings.ToValidUTF8(source, "") != source {
			return
		}
		for _, mistake := range rules.Parse(source).Errors {
			if mistake.Span.Start < 0 || mistake.Span.End < mistake.Span.Start || mistake.Span.End > len(source) {
				t.Errorf("%+v lies outside the file", mistake)
			}
		}
		rules.Complete(source, len(source)/2)
	})
}
