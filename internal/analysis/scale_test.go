package analysis

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/internal/testkit"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// largeConfigs have a line for each @, repeated with its number in place of #.
var largeConfigs = []struct {
	name, file, frame string
	lines             []string
}{
	{"projects", "home/.codex/config.toml", "@", []string{"[projects.'/a/#']\ntrust_level = 'Untrusted'\n"}},
	{"codex rules", "home/.codex/rules/a.rules", "@@", []string{"prefix_rule(['git', 'a#', '*'])\n", "prefix_rule(['git', 'b#', '*'], 'forbidden')\n"}},
	{"shadowed commands", "ws/.claude/settings.json", `{"permissions": {"allow": [@"Read"], "deny": [@"WebSearch"]}}`, []string{"\"Bash(c# x *)\",\n", "\"Bash(c# *)\",\n"}},
	{"paths", "ws/.claude/settings.json", `{"permissions": {"allow": [@"Read"], "deny": [@"WebSearch"]}}`, []string{"\"Edit(src/d#/**)\",\n", "\"Write(**/s#.key)\",\n"}},
}

// fill makes a config of count lines, numbered from first.
func fill(frame string, lines []string, first, count int) string {
	for _, line := range lines {
		var all strings.Builder
		for i := range count / len(lines) {
			all.WriteString(strings.ReplaceAll(line, "#", strconv.Itoa(first+i)))
		}
		frame = strings.Replace(frame, "@", all.String(), 1)
	}
	return frame
}

// BenchmarkScale opens a config and uses one feature. Ten times the rules should take ten times as long.
func BenchmarkScale(b *testing.B) {
	tree := testkit.NewTree(b, nil)
	m := format.NewMachine(tree.Environ())
	for _, config := range largeConfigs {
		for _, size := range []int{2000, 20_000} {
			open := func(content string) *File {
				name := tree.Path(config.file)
				file, err := Open(m.With(m.Files.With(name, content)), name, Options{Selection: Selection{Cwd: tree.Workspace}})
				if err != nil {
					b.Fatal(err)
				}
				return file
			}
			content, earlier := fill(config.frame, config.lines, 0, size), open(fill(config.frame, config.lines, size/10, size))
			for feature, use := range map[string]func(*File){
				"check":   func(f *File) { f.Findings() },
				"explain": func(f *File) { f.Preview(b.Context()) },
				"outline": func(f *File) { _, _ = f.Symbols(), f.Links() },
				"diff":    func(f *File) { policy.Diff(earlier.Policy, f.Policy) },
				"fix":     func(f *File) { f.FixAll(b.Context()) },
			} {
				b.Run(fmt.Sprintf("%s/%s/%d", config.name, feature, size), func(b *testing.B) {
					for b.Loop() {
						use(open(content))
					}
				})
			}
		}
	}
}

func BenchmarkFindInALargeTree(b *testing.B) {
	tree := testkit.NewTree(b, map[string]string{"ws/.claude/settings.json": "{}"})
	for i := range 20_000 {
		tree.Write(fmt.Sprintf("ws/p%d/m%d/f%d.json", i%10, i%1000, i), "")
	}
	for b.Loop() {
		if found, err := Find(b.Context(), format.NewMachine(tree.Environ()), []string{tree.Workspace}); len(found) != 1 {
			b.Fatal(found, err)
		}
	}
}
