package claude_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/policy"
)

func TestRulesAreMended(t *testing.T) {
	for broken, fixed := range map[string]string{
		"Write(a/**)": "Edit(a/**)", "Glob(a)": "Read(a)", "bash(ls)": "Bash(ls)", "Bash(ls": "Bash(ls)", " Bash(ls)": "Bash(ls)",
		"Bash(terraform destroy)*": "Bash(terraform destroy *)", "Bash(helm up:* -f)": "Bash(helm up * -f)", "Bash(git:push*)": "Bash(git push*)",
		"Bash(command:rm *)": "Bash(rm *)", "Bash:ls": "Bash(ls)", "Bash(sudo)": "Bash(sudo *)", "write(a": "Edit(a)", "npm test": "Bash(npm test)",
		"WebFetch(https://a.com/x)": "WebFetch(domain:a.com)", "WebFetch(domain:a.com:443)": "WebFetch(domain:a.com)", "WebSearch(domain:a.com)": "WebSearch",
		"mcp__db(*)": "mcp__db", "mcp__db:*": "mcp__db", "mcp__db__": "mcp__db__*", `Read("a b")`: "Read(a b)", "Read(src:*)": "Read(src/**)",
		"Read({HOME}/x/**)": "Read(~/x/**)", "Edit(/etc/hosts)": "Edit(//etc/hosts)", "Read(*.{log,out})": "Read(*.out)",
	} {
		w := load(t, tree{project: rules("", "deny "+broken)})
		if len(w.Policy.Ignored) != 1 {
			t.Errorf("%s: got %q", broken, w.remarks())
			continue
		}
		w.apply(w.Policy.Ignored[0].Remedies[0])
		if source := w.Layers[0].File.Text; !strings.Contains(source, `"`+fixed+`"`) || len(w.Policy.Ignored) > 0 {
			t.Errorf("%s became %s, with %q", broken, source, w.remarks())
		}
	}
}

func TestSoundRulesAreQuiet(t *testing.T) {
	w := load(t, tree{"ws/tmp/": "", project: rules(sandboxOn,
		"allow Bash(npm run test:* --watch)", "allow Bash(npm run lint:fix:*)", "allow Bash(curl http://localhost:*/api)", "allow Bash(timeout:*)",
		`allow Bash(grep -E "a|b" *)`, "allow Bash(a | b)", "allow Bash(echo $(date))", "allow Edit(./Finance (2024)/**)", "allow Edit(/tmp/**)", "allow Edit(/src/**)",
		"allow Write(*)", "allow Task(Explore)", "allow Skill(plugin:name *)", "allow mcp__a-b__get_*", "allow WebFetch(domain:*.a.com)", "allow Bash(git *)",
		"allow Read(.env.example)", "allow Edit(.claude/worktrees/**)", "allow Read(docs/**)", "deny Edit(docs/**)", "deny Read(docs/private/**)",
		"deny Read(.env*)", "deny Read(!.env.example)", "deny mcp__b*", "deny Agent(model:opus)", "deny Bash(run_in_background:true)",
		"deny Bash(git push * :*)", "deny WebFetch(domain:[::1])", "deny WebFetch(domain:a.com)", "ask Bash(git push *)",
		"deny Bash(rm .*)", `allow Bash("/opt/my app/run" *)`, "deny Bash(wget *)", "deny Bash(wget * | sh)", "deny Read(**/.ssh/**)", "deny Read(~/.ssh/**)")})
	if got := slices.DeleteFunc(w.remarks(), func(m string) bool { return strings.Contains(m, "Linux") }); len(got) > 0 {
		t.Errorf("got %q", got)
	}
}

func TestRemarks(t *testing.T) {
	for _, c := range []struct {
		files   tree
		kind    policy.IgnoredKind
		mention string
	}{
		{tree{project: rules("", "allow *")}, policy.MalformedRule, "wildcard"},
		{tree{project: rules("", "allow mcp__*")}, policy.MalformedRule, "server"},
		{tree{project: rules("", "deny Bash()")}, policy.MalformedRule, "empty"},
		{tree{project: rules("", "allow Bash(timeout:5)")}, policy.NeverMatches, "Only deny and ask"},
		{tree{project: rules("", "deny Bash(curl * | sh)")}, policy.NeverMatches, "splits"},
		{tree{project: rules("", "allow Read(!a)")}, policy.NeverMatches, "exception"},
		{tree{project: rules("", "deny Read(!a)")}, policy.NeverMatches, "exempts nothing"},
		{tree{user: rules("", "allow Edit(/src/a/**)", "allow Edit(/src/b/**)")}, policy.NeverMatches, "1 more"},
		{tree{project: rules("", "allow Edit(.git/hooks/**)")}, policy.Protected, ".git"},
		{tree{project: rules("", "allow Bash(git push origin:*)"), user: rules("", "ask Bash(git push *)")}, policy.Shadowed, "still prompts"},
		{tree{project: rules("", "allow Edit(./a/*.md)", "deny Read(a/**)")}, policy.Shadowed, "refused"},
		{tree{project: rules("", "allow Read(**/x.pub)", "deny Read(x.*)")}, policy.Shadowed, "refused"},
		{tree{project: rules("", "allow mcp__db__get", "deny mcp__db")}, policy.Shadowed, "mcp__db"},
		{tree{project: rules("", "ask WebFetch(domain:x.a.com)", "deny WebFetch(domain:*.a.com)")}, policy.Shadowed, "ask rule"},
		{tree{project: `{"sandbox":{"allowUnsandboxedCommands":false}}`}, policy.Inert, "sandbox.enabled"},
		{tree{project: rules("", "deny Read(~/.ssh/**)", "deny Read(.env)")}, policy.Inert, "sandbox is off"},
		{tree{user: `{"sandbox":{"enabled":true,"filesystem":{"denyRead":["./.env"]}}}`}, policy.NeverMatches, "~/.claude"},
		{tree{project: `{"sandbox":{"enabled":true,"filesystem":{"denyRead":["/vault"]}}}`, "ws/vault/": ""}, policy.NeverMatches, "absolute"},
		{tree{project: `{"sandbox":{"enabled":true,"filesystem":{"denyWrite":["*.pem"]}}}`}, policy.NeverMatches, "Linux"},
		{tree{project: `{"sandbox":{"enabled":true,"filesystem":{"allowWrite":[".claude/skills"]}}}`}, policy.Protected, "always protects"},
		{tree{project: `{"sandbox":{"enabled":true,"filesystem":{"allowWrite":["~/.claude"]}}}`}, policy.Protected, "own config"},
		{tree{project: `{"sandbox":{"enabled":true,"excludedCommands":["Bash(gh *)"]}}`}, policy.NeverMatches, "without"},
		{tree{project: `{"sandbox":{"enabled":true,"network":{"strictAllowlist":true}}}`}, policy.WrongLayer, "user settings"},
		{tree{user: `{"allowManagedHooksOnly":true}`}, policy.WrongLayer, "managed"},
		{tree{user: `{"permissions":{"defaultMode":"auto","disableAutoMode":"disable"}}`}, policy.Overridden, "disableAutoMode"},
	} {
		w := load(t, c.files)
		if got := w.Policy.Ignored; len(got) != 1 || got[0].Kind != c.kind || !strings.Contains(got[0].Message, c.mention) {
			t.Errorf("%v: want one remark with %q, got %q", c.files, c.mention, w.remarks())
		}
	}
}

func TestRulesThatPromiseMoreThanTheyDo(t *testing.T) {
	w := load(t, tree{"ws/.envrc": "", project: rules(`"sandbox":{"enabled":true,"excludedCommands":["docker"]}`, "mode bypassPermissions",
		"ask Bash(git push *)", "ask Bash(npm publish*)", "deny Read(./.env)", "deny Read(./.env.*)", "deny Write(./.env)")})
	said := w.remarks()
	for _, note := range w.Policy.Notes {
		said = append(said, note.Text)
	}
	for _, want := range []string{"Edit(./.env)", "2.1.257", "`docker *`", "force push only prompts", "`docker push` has no rule", "add `Read(./.envrc)`"} {
		if !strings.Contains(strings.Join(said, "\n"), want) {
			t.Errorf("nothing mentions %q in %q", want, said)
		}
	}
}

func TestRemarksHoldNoSecret(t *testing.T) {
	token := "ghp_" + strings.Repeat("aB3dE6", 6)
	w := load(t, tree{user: rules("", "allow Bash(gh:* --token "+token+")", "allow bash(echo "+token+")")})
	for _, ignored := range w.Policy.Ignored {
		if strings.Contains(ignored.Message+ignored.Remedies[0].Title, token) {
			t.Errorf("the token is in %q", ignored.Message)
		}
	}
	if len(w.Policy.Ignored) != 2 {
		t.Errorf("got %q", w.remarks())
	}
}
