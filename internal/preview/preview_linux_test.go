package preview_test

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/internal/analysis"
	"github.com/sbx-ls/sbx-ls/internal/preview"
	"github.com/sbx-ls/sbx-ls/internal/testkit"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

var update = flag.Bool("update", false, "rewrite the expected previews in testdata")

// planted stands in the configs where a credential would, and must show in no preview.
const planted = "ghp_" + "x7Kq2mZp9RtV4bNc8LwY3hJd6FgS1aUe5XoT"

// A case file holds sections that each start with a line "-- name --". The first is the config,
// named by its path, and any further files follow. The rest is expected, from hoverSection on.
const (
	hoverSection = "-- hover --\n"
	fullSection  = "-- explain --\n"
)

func TestPreviews(t *testing.T) {
	cases, err := os.ReadDir("testdata")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range cases {
		t.Run(entry.Name(), func(t *testing.T) { checkCase(t, "testdata/"+entry.Name()) })
	}
}

func checkCase(t *testing.T, name string) {
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	input, _, _ := strings.Cut(string(content), hoverSection)
	tree, file := open(t, input)
	hover := preview.Brief(file.Request.Machine, file.Config).Markdown(policy.Origin{})
	full := file.Preview(t.Context()).Text(nil)
	got := input + strings.ReplaceAll(hoverSection+strings.TrimSpace(hover)+"\n"+fullSection+full, tree.Root, "{ROOT}")
	switch {
	case strings.Contains(got, planted):
		t.Errorf("a secret shows in:\n%s", got)
	case *update:
		if err := os.WriteFile(name, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	case got != string(content):
		t.Errorf("if this is right, run `go test ./internal/preview -update`:\n%s", got)
	}
}

// open lays out a case's files beside a few secrets, and opens its config. All lies
// in home, so that no column is as wide as the name of a temporary folder.
func open(t *testing.T, input string) (*testkit.Tree, *analysis.File) {
	tree := testkit.NewTree(t, map[string]string{
		"home/.ssh/id_ed25519": "", "home/vault/": "", "home/tmp/": "", "home/shop/.env": "", "home/shop/.git/HEAD": "",
	})
	config := ""
	for _, section := range strings.Split("\n"+input, "\n-- ")[1:] {
		name, text, _ := strings.Cut(section, " --\n")
		tree.Write(name, strings.ReplaceAll(text, "{SECRET}", planted))
		if config == "" {
			config = tree.Path(name)
		}
	}
	temp := tree.Path("home/tmp")
	m := format.NewMachine([]string{"HOME=" + tree.Home, "TMPDIR=" + temp, "CLAUDE_CODE_TMPDIR=" + temp, "GITHUB_TOKEN=" + planted})
	m.SystemRoot, m.UID = tree.Root, 1000
	file, err := analysis.Open(m, config, analysis.Options{Selection: analysis.Selection{Cwd: tree.Path("home/shop")}})
	if err != nil {
		t.Fatal(err)
	}
	// Which system files exist differs between distributions.
	file.Policy.Files = slices.DeleteFunc(file.Policy.Files, func(rule policy.FileRule) bool {
		return rule.Group == "system files" && rule.Pattern.Base != "/usr"
	})
	return tree, file
}
