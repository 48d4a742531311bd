// Package nvim tests the plugin in real Neovim, against the built server.
package nvim

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/internal/testkit"
)

const pluginFolder = "home/.local/share/nvim/site/pack/test/start/sbx-ls"

func TestScenarios(t *testing.T) {
	nvim := testkit.Need(t, "nvim")
	source, err := os.ReadFile("testdata/scenarios.lua")
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range regexp.MustCompile(`function scenarios\.(\w+)`).FindAllStringSubmatch(string(source), -1) {
		t.Run(match[1], func(t *testing.T) {
			tree := newUser(t)
			result := tree.Run("", "env", "SCENARIO="+match[1], "PATH={ROOT}/bin:"+os.Getenv("PATH"), nvim, "--headless", "-n",
				"--cmd", "set columns=200 lines=60", "-S", tree.Path(pluginFolder+"/testdata/scenarios.lua"), "-c", "cquit!")
			if !strings.HasSuffix(result.Stdout, "passed") {
				t.Errorf("%s\n%s", result.Stdout, result.Stderr)
			}
		})
	}
}

// newUser has installed the plugin and the server, and has a project that Codex trusts.
func newUser(t *testing.T) *testkit.Tree {
	tree := testkit.NewTree(t, map[string]string{
		"bin/sbx-ls":                 "-> " + testkit.Binary(t),
		"home/.config/nvim/init.lua": "vim.lsp.enable('sbx_ls')\n",
		"home/.codex/config.toml":    "[projects.\"{WS}\"]\ntrust_level = \"trusted\"\n",
		"home/vault/":                "",
		"ws/.codex/config.toml":      "sandbox_mode = \"workspace-write\"\n",
	})
	tree.Git("init", "-q")
	if err := os.CopyFS(tree.Path(pluginFolder), os.DirFS(".")); err != nil {
		t.Fatal(err)
	}
	return tree
}
