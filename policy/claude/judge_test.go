package claude_test

import (
	"strings"
	"testing"
)

func TestBashSpecifiers(t *testing.T) {
	for rule, want := range map[string][]string{
		"make test":   {"allow run make test", "allow run make   test", "ask run make test -j4"},
		"go *":        {"allow run go", "allow run go vet ./...", "ask run gofmt"},
		"go:*":        {"allow run go", "allow run go vet", "ask run gofmt"},
		"go*":         {"allow run gofmt"},
		"git * main":  {"allow run git push origin main", "ask run git main"},
		"* -h *":      {"allow run tar -h x", "ask run tar -h"},
		"git:* push":  {"ask run git push"},
		`node f\(1\)`: {"ask run node f"},
		"npm *": {
			"allow run npm ci && npm test | head", "ask run npm ci; make", "ask run npm run $(make)", "allow run timeout 5 nice npm test",
			"ask run env npm test", "allow run NODE_ENV=test npm test", "unknown run X=1 npm test", "ask run npm test > out", "allow run npm test 2>/dev/null",
			"ask run npm test &&", "ask run npm " + strings.Repeat("x", 10000), "allow run xargs npm", "ask run xargs -n1 npm",
		},
		"find *":     {"allow run find . -name a", "ask run find . -delete"},
		"watch make": {"allow run watch make"},
		"watch *":    {"ask run watch make"},
		"rm *":       {"allow run rm -r build", "ask run rm -rf /", "ask run rm -r ..", "ask run rmdir /usr"},
	} {
		t.Run(rule, func(t *testing.T) { load(t, tree{user: rules("", "allow Bash("+rule+")")}).expect(want...) })
	}
}

func TestDenyAndAskSeeEveryPart(t *testing.T) {
	load(t, tree{user: rules("", "allow Bash", "deny Bash(rm *)", "ask Bash(git push *)", "deny Bash(curl * | sh)", "deny Bash(python*-c:*)", "deny Read(./.env)", "deny Edit(./lock)")}).expect(
		"deny run rm a", "deny run echo $(rm a)", "deny run for f in a; do (rm $f); done", "deny run X=1 sudo -u x env Y=2 rm a", "deny run git push; rm a",
		"allow run /bin/rm a", "allow run sh -c 'rm a'", "ask run make && git push", "allow run git -C . push",
		"unknown run curl x | sh", "unknown run python3 -c x",
		"deny run cat .env", "deny run sort < .env", "deny run echo > lock", "deny run make | tee lock", "allow run cat lock", "allow run cd x && cat .env",
	)
}

func TestSandboxedCommands(t *testing.T) {
	const excluding = `"sandbox":{"enabled":true,"excludedCommands":["docker *","podman"]}`
	w := load(t, tree{user: rules(excluding, "ask Bash", "ask Bash(git push *)")})
	w.expect("allow run make", "ask run git push", "ask run docker ps", "allow run podman ps")
	for line, outside := range map[string]bool{
		"docker ps": true, "docker ps && docker images": true, "podman": true, "podman ps": false,
		"docker ps | head": false, "docker ps > f": false, "sudo docker ps": false, "docker run $(id)": false,
	} {
		if got := w.Policy.DecideCommand([]string{"bash", "-lc", line}); got.Unsandboxed != outside {
			t.Errorf("%s: unsandboxed is %v", line, got.Unsandboxed)
		}
	}
	load(t, tree{user: `{"sandbox":{"enabled":true,"autoAllowBashIfSandboxed":false}}`}).expect("ask run make", "allow run git status")
}
