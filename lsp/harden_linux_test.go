package lsp_test

import (
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/internal/testkit"
	"github.com/sbx-ls/sbx-ls/lsp/lsptest"
)

func TestTheHardenedRunActionHidesSecrets(t *testing.T) {
	s := sandboxed(t, map[string]string{userConfig: workspaceWrite + "# $ cat .env\n", "ws/.env": "plain\n"})
	uri := s.open(userConfig)
	testkit.Contains(t, s.run(uri, "cat .env").Output, "plain")
	cursor := s.Find(uri, "cat").Start
	s.perform(s.action(uri, lsptest.Range{Start: cursor, End: cursor}, "Run hardened"))
	output := s.tree.Read(s.shown())
	testkit.Contains(t, output, "exit code 1")
	equal(t, strings.Contains(output, "plain"), false)
}

func TestGatesAskInTheEditor(t *testing.T) {
	s := sandboxed(t, map[string]string{userConfig: workspaceWrite})
	uri := s.open(userConfig)
	testkit.Contains(t, s.Refusal("run", shell(uri, "git reset --hard")), "the answer was no")
	s.said("window/showMessageRequest", "sbx-ls, not the config")
	s.On("window/showMessageRequest", func(lsptest.Message) any { return M{"title": "Run"} })
	testkit.Contains(t, s.run(uri, "echo ran || git reset --hard").Output, "ran")
	testkit.Contains(t, s.Refusal("run", shell(uri, "git push -f")), "blocked by sbx-ls")
}

func TestHardenThisConfig(t *testing.T) {
	s := start(t, map[string]string{userConfig: workspaceWrite, "ws/.env": "x"})
	uri := s.open(userConfig)
	s.perform(s.action(uri, lsptest.Range{}, "Harden this config"))
	testkit.Contains(t, string(s.Execute("can", M{"uri": uri, "op": "read", "target": ".env"})), `"deny"`)
	s.Execute("harden", M{"uri": uri})
	s.said("window/showMessage", "nothing to add")
}

func TestAuditIsOfferedOnSettingsThatLiftContainment(t *testing.T) {
	for _, c := range []struct{ name, content, setting string }{
		{userConfig, "# first\nsandbox_mode = \"danger-full-access\"\n", "sandbox_mode"},
		{"ws/.claude/settings.json", "{\n\"permissions\": {\"defaultMode\": \"bypassPermissions\"}}", "bypass"},
		{"ws/.claude/settings.json", "{\n\"sandbox\": {\n\"enabled\": false}}", "enabled"},
	} {
		s := start(t, map[string]string{c.name: c.content})
		uri := s.open(c.name)
		for _, offered := range s.actions(uri, lsptest.Range{}) {
			equal(t, strings.Contains(offered.Title, "Audit"), false)
		}
		s.perform(s.action(uri, s.Find(uri, c.setting), "Audit"))
		testkit.Contains(t, s.tree.Read(s.shown()), "A dedicated working folder", "Gated publishing")
	}
}
