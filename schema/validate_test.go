package schema_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/schema"
)

const sampleText = `# A catalogue that uses everything.
. table agent="The Agent" +dates-are-strings | A sample.
run_mode string default=ask +sandbox | How it runs.
  = ask alias=prompt | Asks.
  = never
  = yolo retired=refused use=never | It is gone.
  ? always use=ask | It always asks.
model string
retries integer min=1 max=10 alias=tries +one-spelling
ratio number above=0
tags [string!]! maxitems=2 +path
code string maxlen=3 pattern=^[a-z]+$ expect="a short word"
token string +secret
  = none
env {string} +secret
flags table
  * bool unknown
  fast bool
  model bool
  old bool default=false retired=ignored
  quick bool retired=works use=fast
files table closed +or-empty-array
  deny_read [string] +sandbox
  include_tmp bool
  paths {@access} +key:path
theme table lenient
  size integer
hooks [table]
  type string required
    = command
    = http
  (type=command)
    command string required
  (type=http)
    url string required
levels string|[string]
  = low
tree @tree
free {any}
? ask_for_it use=run_mode
? mcpServers | Servers go elsewhere.
? hide use=/files.deny_read
@access @word
  = deny
@word string | A word.
  = read
@tree table
  next @tree
`

var sample = schema.Lazy(sampleText)

var kindNames = map[schema.ProblemKind]string{
	schema.UnknownKey: "unknown", schema.Misplaced: "misplaced", schema.WrongType: "type", schema.BadValue: "value",
	schema.MissingKey: "missing", schema.RetiredKey: "retired", schema.RetiredValue: "retired-value", schema.RepeatedKey: "repeated",
}

func validate(source string) []schema.Problem {
	language := syntax.TOML
	if strings.HasPrefix(source, "{") {
		language = syntax.JSON
	}
	return schema.Validate(sample(), syntax.Parse(language, source).Root)
}

// summary marks a refusal with !, a suggestion with > and a move with @.
func summary(problems []schema.Problem) string {
	var parts []string
	for _, p := range problems {
		part := kindNames[p.Kind] + " " + strings.Join(p.Value.Path(), ".")
		if p.Refused {
			part += " !"
		}
		if p.Suggestion != "" {
			part += " >" + p.Suggestion
		}
		if p.Belongs != nil {
			part += " @" + strings.Join(p.Belongs, ".")
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}

func TestValidate(t *testing.T) {
	for _, c := range [][2]string{
		{"run_mode = 'prompt'\ntries = 10\nratio = 0.5\ntags = ['a']\ncode = 'abc'\nlevels = ['low']", ""},
		{"files.paths = { a = 'read', b = 'deny' }\ntree.next.next = {}\nfree.a.b = [1]", ""},
		{"model = 2026-01-01\nfiles = []", ""},
		{"run_mode =\nhalf", ""},

		{"model = 1", "type model !"},
		{"run_mode = 2026-01-01", "type run_mode !"},
		{"retries = 1.0", "type retries !"},
		{"tags = ['a', 1]", "type tags !"},
		{"theme.size = 'x'", "type theme.size"},
		{"retries = 0", "value retries !"},
		{"retries = 0xB", "value retries !"},
		{"ratio = 0", "value ratio !"},
		{"ratio = nan", "value ratio !"},
		{"tags = []", "value tags !"},
		{"tags = ['']", "value tags !"},
		{"tags = ['a', 'b', 'c']", "value tags !"},
		{"code = 'abcd'", "value code !"},
		{"code = 'A'", "value code !"},
		{"levels = 'high'", "value levels !"},
		{"run_mode = 'Never'", "value run_mode ! >never"},
		{"run_mode = 'always'", "value run_mode ! >ask"},
		{"retries = 1\ntries = 2", "repeated tries !"},

		{"run_mode = 'yolo'", "retired-value run_mode ! >never"},
		{"flags.old = true", "retired flags.old"},
		{"flags.old = false", ""},
		{"flags.quick = true", "retired flags.quick >fast"},
		{"flags = { quick = true, fast = true }", "retired flags.quick"},
		{"flags.quick = 1", "type flags.quick !"},

		{"zebra = 1", "unknown zebra"},
		{"runMode = 'ask'", "unknown runMode >run_mode"},
		{"--run-mode = 'ask'", "unknown --run-mode >run_mode"},
		{"retires = 2", "unknown retires >retries"},
		{"retires = 99", "unknown retires"},
		{"ask-for-it = 'never'", "unknown ask-for-it >run_mode"},
		{"files.exclude_tmp = true", "unknown files.exclude_tmp !"},
		{"flags.zebra = true", "unknown flags.zebra"},
		{"flags.zebra = 1", "unknown flags.zebra !"},
		{"tree.next.nxet = {}", "unknown tree.next.nxet >next"},

		{"[theme]\nrun_mode = 'ask'", "unknown theme.run_mode @run_mode"},
		{"[theme]\nrun_mode = 7", "unknown theme.run_mode"},
		{"[theme]\nask_for_it = 'ask'", "unknown theme.ask_for_it @run_mode"},
		{"[flags]\nrun_mode = 'ask'", "unknown flags.run_mode ! @run_mode"},
		{"[flags]\nmodel = 'x'", "type flags.model ! @model"},
		{"[[hooks]]\ntype = 'http'\nurl = ''\nmodel = 'x'", "unknown hooks.model @model"},
		{"[env]\nrun_mode = 'ask'", "misplaced env.run_mode @run_mode"},
		{"[env]\nretries = 3", "misplaced env.retries ! @retries"},
		{"[env]\nmodel = 'x'", "misplaced env.model @model"},
		{"model = 'x'\n[env]\nmodel = 'x'", ""},
		{"[free.a.b]\nrun_mode = 'ask'", "misplaced free.a.b.run_mode @run_mode"},
		{"env = { run_mode = 'ask' }", ""},
		{"[files.paths]\ninclude_tmp = true", "misplaced files.paths.include_tmp ! @files.include_tmp"},
		{`{"theme": {"denyRead": ["a"]}}`, "unknown theme.denyRead @files.deny_read"},
		{"hide = ['a']", "unknown hide @files.deny_read"},

		{"hooks = [{}]", "missing hooks !"},
		{"hooks = [{ type = 'command' }]", "missing hooks !"},
		{"hooks = [{ type = 'command', comand = 'x' }]", "unknown hooks.comand ! >command"},
		{"hooks = [{ type = 'command', command = 'x', url = 'y' }]", "unknown hooks.url"},
		{"hooks = [{ type = 'htp', url = 'y' }]", "value hooks.type ! >http"},
	} {
		if got := summary(validate(c[0])); got != c[1] {
			t.Errorf("%q: got %q, want %q", c[0], got, c[1])
		}
	}
}

func TestMessages(t *testing.T) {
	for _, c := range [][2]string{
		{"runMode = 'ask'", "Unknown key `runMode`: The Agent ignores it. Did you mean `run_mode`?"},
		{"mcp_servers = 1", "Unknown key `mcp_servers`: The Agent ignores it. Servers go elsewhere."},
		{`files."a\nb" = 1`, "Unknown key `files.\"a\\nb\"`: The Agent refuses the file. The keys here are `deny_read`, `include_tmp` and `paths`."},
		{"[env]\nrun_mode = 'ask'", "`env.run_mode` is a setting in the wrong table: The Agent does not read it as that setting. It belongs at the top level, above the first [table] header."},
		{"theme.run_mode = 'x'", "Unknown key `theme.run_mode`: The Agent ignores it. A key of this name belongs at the top level, where it takes \"ask\" or \"never\"."},
		{"run_mode = 'maybe'", "`run_mode` must be \"ask\" or \"never\", not \"maybe\": The Agent refuses the file."},
		{"run_mode = 'yolo'", "The value \"yolo\" of `run_mode` is retired: The Agent refuses the file. Write \"never\". It is gone."},
		{"retries = '3'", "`retries` must be a whole number from 1 to 10, not a string: The Agent refuses the file. Remove the quotes."},
		{"tags = 'a'", "`tags` must be an array of strings, not a string: The Agent refuses the file. Put the value in square brackets."},
		{"tags = ['']", "An entry of `tags` must not be empty: The Agent refuses the file."},
		{"code = 'A'", "`code` must be a short word: The Agent refuses the file."},
		{"hooks = [{}]", "An entry of `hooks` lacks the required key `type`: The Agent refuses the file. Set it to \"command\" or \"http\"."},
		{"flags.quick = true", "`flags.quick` is retired: The Agent still accepts it. Use `fast`."},
	} {
		if problems := validate(c[0]); len(problems) != 1 || problems[0].Message != c[1] {
			t.Errorf("%q: got %+v\nwant %s", c[0], problems, c[1])
		}
	}
}

func TestMessagesHoldNoSecret(t *testing.T) {
	for _, source := range []string{"run_mode = 'sk-hunter2'", "token = 'hunter'", "retries = 'hunter'", "code = 'hunter'", "zebra = 'hunter'"} {
		if problems := validate(source); len(problems) != 1 || strings.Contains(problems[0].Message, "hunter") {
			t.Errorf("%q: %+v", source, problems)
		}
	}
}

func TestJavaScriptFiles(t *testing.T) {
	root := schema.Lazy(". table javascript\nn integer\no table")()
	problems := schema.Validate(root, syntax.Parse(syntax.JSON, `{"n": 1e3, "o": null}`).Root)
	if len(problems) != 1 || !strings.Contains(problems[0].Message, "`o` must be an object, not null") {
		t.Errorf("%+v", problems)
	}
}

func TestAdviceStopsAtItsLimit(t *testing.T) {
	var source strings.Builder
	for range schema.MaxAdvised + 1 {
		source.WriteString("[[hooks]]\ntype = 'http'\nurl = ''\nmodel = 'x'\n")
	}
	problems := validate(source.String())
	if last := schema.MaxAdvised; len(problems) != last+1 || problems[last-1].Belongs == nil || problems[last].Belongs != nil {
		t.Errorf("%d problems", len(problems))
	}
}

func TestLookupAndVisit(t *testing.T) {
	root := syntax.Parse(syntax.TOML, "tags = ['a']\nzebra.b = 1\nflags.zebra = true\nfiles.paths.x = 'read'").Root
	var visited []string
	schema.Visit(sample(), root, func(value *syntax.Node, entry *schema.Node) {
		if schema.Lookup(sample(), value) != entry {
			t.Errorf("Lookup differs at %v", value.Path())
		}
		visited = append(visited, fmt.Sprint(entry.Name, ":", entry.Has(schema.TagPath) || entry.Has(schema.TagKeyPath)))
	})
	if got, want := strings.Join(visited, " "), ":false tags:true -:true flags:false files:false paths:true *:true"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if sample().Find("hooks", "url") == nil || sample().Find("files", "paths", "x").Doc != "A word." || sample().Find("zebra", "b") != nil {
		t.Error("Find goes astray")
	}
}

// FuzzValidate holds that every problem is explained, and that no value is sent where it cannot stand.
func FuzzValidate(f *testing.F) {
	for _, seed := range []string{"runMode = 'ask'", "[env]\nretries = 3", "hooks = [{ type = 'htp', urll = 'y' }]", "hide = ['a']\nflags.quick = true", "hide = 'a'"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		doc := syntax.Parse(syntax.TOML, source)
		for _, p := range schema.Validate(sample(), doc.Root) {
			if p.Message == "" || p.Value == nil {
				t.Fatalf("%+v", p)
			}
			if p.Belongs != nil && p.Converted == nil && !sample().Find(p.Belongs...).Accepts(p.Value.Kind) && p.Value.Kind != syntax.DateTime && p.Value.Kind != syntax.Array {
				t.Fatalf("%v does not take the value", p.Belongs)
			}
		}
	})
}
