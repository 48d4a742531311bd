package codex

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/secret"
	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/codex/rules"
	"github.com/sbx-ls/sbx-ls/policy/shell"
)

// maxWrappers is how many shells and wrappers Codex looks through for a forced rm.
const maxWrappers = 8

// split returns the commands that rules are matched against. Codex splits only a plain script,
// and hidden says that there is another kind. A shell that a rule names is a command like any
// other, except that Codex's own, the user's login shell, is matched only if it is not split.
func (l *loader) split(argv []string) (commands [][]string, hidden bool) {
	source, ok := scriptOf(shell.Literal(argv))
	if ok && argv[0] == policy.OwnShell {
		argv = []string{cmp.Or(l.Getenv("SHELL"), "/bin/bash"), "-lc", source}
	} else if !ok || l.commands.index().Match(l.commands.executables, argv, l.Dir) >= 0 {
		return [][]string{argv}, false
	}
	script, err := shell.Parse(source)
	if err != nil || !script.Plain() || hasOpaqueText(source) || len(script.Commands) == 0 {
		return [][]string{argv}, true
	}
	for _, command := range script.Commands {
		commands = append(commands, command.Argv())
	}
	return commands, false
}

// judge gives the strictest verdict among the commands of a line.
func (l *loader) judge(argv []string) policy.CommandDecision {
	commands, hidden := l.split(argv)
	var decision policy.CommandDecision
	allAllowed := true
	for i, command := range commands {
		one := l.judgeOne(command)
		allAllowed = allAllowed && one.ByRule && one.Verdict == policy.Allow
		if i == 0 || one.Verdict < decision.Verdict || one.Verdict == decision.Verdict && one.ByRule == (one.Verdict != policy.Allow) {
			decision = one
		}
	}
	if hidden && argv[0] == policy.OwnShell && decision.ByRule && l.Getenv("SHELL") == "" && !l.holdsForEveryShell(decision.Verdict, argv[2]) {
		decision.Verdict, decision.Reason = policy.Unknown, "$SHELL does not say whether your login shell is bash, and if it is, "+decision.Reason
	}
	if hidden && len(l.commands.rules) > 0 {
		decision.Reason += "; Codex applies no rule inside a script with variables, wildcards, escapes, comments, redirections or control flow"
	}
	decision.Unsandboxed = l.policy.Unconfined() || l.posture.mode == externalSandbox || allAllowed && l.allowEscapes()
	return decision
}

func (l *loader) holdsForEveryShell(verdict policy.Verdict, source string) bool {
	return !slices.ContainsFunc(shells, func(name string) bool { return l.judgeOne([]string{"/bin/" + name, "-lc", source}).Verdict != verdict })
}

var shells = []string{"bash", "sh", "zsh"}

// scriptOf returns the script of exactly the form that Codex looks into: a shell, -c or -lc, and one argument.
func scriptOf(command shell.Command) (string, bool) {
	argv := command.Argv()
	if len(argv) != 3 || argv[1] != "-c" && argv[1] != "-lc" || !slices.Contains(shells, command.Program()) {
		return "", false
	}
	return argv[2], true
}

// hasOpaqueText reports whether a script has a comment, an escape or a character that some shell
// expands. Codex gives up on those too.
func hasOpaqueText(source string) bool {
	var quote byte
	for i := range len(source) {
		switch c := source[i]; {
		case quote != 0 && c == quote:
			quote = 0
		case quote == '"' && c == '\\' && i+1 < len(source) && strings.IndexByte("$`\"\\\n", source[i+1]) >= 0:
			return true
		case quote != 0:
		case c == '"' || c == '\'':
			quote = c
		case strings.IndexByte(`\#^~{}[]`, c) >= 0:
			return true
		}
	}
	return false
}

// allowEscapes reports whether an allow rule takes a command out of the sandbox, which any deny entry prevents.
func (l *loader) allowEscapes() bool {
	return !slices.ContainsFunc(l.entries, func(e entry) bool { return e.access == deny })
}

func (l *loader) judgeOne(argv []string) policy.CommandDecision {
	c := &l.commands
	if i := c.index().Match(c.executables, argv, l.Dir); i >= 0 {
		return policy.CommandDecision{Decision: l.decisionOf(&c.rules[i], c.origins[i]), ByRule: true}
	}
	decision := policy.Decision{Verdict: policy.Allow, Reason: "no rule matches, and Codex runs such a command without asking", Origin: l.approval.origin}
	switch forced := removesByForce(shell.Literal(argv), 0); {
	case forced && l.mayAsk("sandbox_approval"):
		decision.Verdict, decision.Reason = policy.Ask, "Codex asks before a forced rm that no rule allows"
	case forced:
		decision.Verdict, decision.Reason = policy.Deny, "a forced rm needs approval, and the approval policy lets Codex ask nobody"
	case l.approval.name == untrusted:
		decision.Verdict, decision.Reason = policy.Ask, `no rule matches, and under the approval policy "untrusted" Codex asks`
	}
	return policy.CommandDecision{Decision: decision}
}

func (l *loader) decisionOf(rule *rules.Rule, origin policy.Origin) policy.Decision {
	verdict := l.verdictOf(rule.Decision)
	reason := "the rule for " + quote(secret.Redact(rule.String())) + [...]string{" allows it", " requires approval", " forbids it"}[rule.Decision]
	if rule.Decision == rules.Prompt && verdict == policy.Deny {
		reason += ", and the approval policy lets Codex ask nobody"
	}
	if rule.Justification != "" {
		reason += " (" + text.Printable(secret.Redact(rule.Justification)) + ")"
	}
	return policy.Decision{Verdict: verdict, Reason: reason, Origin: origin}
}

func (l *loader) verdictOf(decision rules.Decision) policy.Verdict {
	switch {
	case decision == rules.Allow:
		return policy.Allow
	case decision == rules.Prompt && l.mayAsk("rules"):
		return policy.Ask
	}
	return policy.Deny
}

// mayAsk reports whether a kind of request, named as in a granular policy, reaches anyone.
func (l *loader) mayAsk(kind string) bool {
	return l.approval.name != never && !l.approval.switches.Get(kind).IsFalse()
}

// removesByForce recognises what Codex deems dangerous: rm with -f, also behind sudo, env or a shell.
func removesByForce(command shell.Command, depth int) bool {
	if depth > maxWrappers || len(command.Words) == 0 {
		return false
	}
	if source, ok := scriptOf(command); ok {
		script, _ := shell.Parse(source) // what cannot be parsed has no commands
		return slices.ContainsFunc(script.Commands, func(inner shell.Command) bool { return removesByForce(inner, depth+1) })
	}
	switch argv := command.Argv(); command.Program() {
	case "sudo":
		return removesByForce(shell.Literal(argv[1:]), depth+1)
	case "env":
		inner, ok := command.Unwrap()
		return ok && removesByForce(inner, depth+1)
	case "rm":
		if end := slices.Index(argv, "--"); end >= 0 {
			argv = argv[:end]
		}
		return slices.ContainsFunc(argv, func(word string) bool {
			return word == "--force" || strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--") && strings.Contains(word, "f")
		})
	}
	return false
}
