package claude

import (
	"strings"

	"github.com/sbx-ls/sbx-ls/policy"
)

// ruleKind is what a rule's specifier means.
type ruleKind uint8

const (
	// wholeTool has no specifier. Its tool may hold wildcards.
	wholeTool ruleKind = iota
	commandRule
	pathRule
	domainRule
	// parameterRule matches one input of a call, as in Agent(model:opus).
	parameterRule
	// namedRule names a subagent, a skill, a PowerShell command or a target of /cd.
	namedRule
	ruleKinds
)

// rule is one permission rule.
type rule struct {
	setting
	tool string
	// spec is the specifier in normal form: a command pattern, a path as written, or a host.
	spec string
	// path is set for a pathRule once it has been anchored.
	path *pathSpec
	list policy.Verdict
	kind ruleKind
	// mixed marks a command pattern with both :* and another wildcard, which may then be plain text.
	mixed bool
}

// flaw is why a rule does not do what it says.
type flaw struct {
	kind    policy.IgnoredKind
	message string
	// fixed is the rule that was meant, or "". With choice it is only a guess.
	fixed  string
	choice bool
	// parts are the rules that were meant, if they are several.
	parts []string
	// live means that Claude Code consults the rule all the same.
	live, mild bool
}

func malformed(message, fixed string) *flaw {
	return &flaw{kind: policy.MalformedRule, message: message, fixed: fixed}
}

func never(message, fixed string) *flaw {
	return &flaw{kind: policy.NeverMatches, message: message, fixed: fixed}
}

func (f *flaw) asChoice() *flaw {
	f.choice = true
	return f
}

// stillLive marks a rule that matches something, though not what was meant.
func (f *flaw) stillLive() *flaw {
	f.live = true
	return f
}

// maxRepairs bounds the flaws of one rule that a single fix mends.
const maxRepairs = 4

// parseRule reads a rule of the given list. The fix of its flaw, if it has one, parses cleanly.
func parseRule(source string, list policy.Verdict) (rule, *flaw) {
	r := rule{list: list}
	found := r.parse(source)
	for repairs := 0; found != nil && found.fixed != ""; repairs++ {
		next := (&rule{list: list}).parse(found.fixed)
		if next == nil || next.mild {
			break
		}
		found.fixed, found.choice = next.fixed, found.choice || next.choice
		if repairs == maxRepairs {
			found.fixed = ""
		}
	}
	return r, found
}

func (r *rule) parse(source string) *flaw {
	name, rest, hasParentheses := strings.Cut(source, "(")
	if found := checkShape(source, name, rest, hasParentheses); found != nil {
		return found
	}
	r.tool, r.spec = name, strings.TrimSuffix(rest, ")")
	if strings.HasPrefix(name, mcpPrefix) {
		return r.checkMCP(hasParentheses)
	}
	if found := r.checkToolName(source); found != nil {
		return found
	}
	if name == "Task" {
		r.tool = "Agent"
	}
	switch {
	case hasParentheses && strings.TrimSpace(r.spec) == "":
		return malformed("The parentheses are empty, so do not rely on this rule to match anything. Fill them in, or leave them out to match every use of the tool.", name).asChoice()
	case r.spec == "" || r.spec == "*":
		r.spec = ""
		return nil
	}
	return r.parseSpecifier()
}

// checkShape accepts Tool and Tool(specifier). Parentheses inside a specifier are plain text.
func checkShape(source, name, rest string, hasParentheses bool) *flaw {
	const skipped = ", so Claude Code skips this rule."
	switch trimmed := strings.TrimSpace(source); {
	case trimmed == "":
		return malformed("The rule is empty"+skipped, "")
	case strings.HasPrefix(trimmed, "#") || strings.HasPrefix(trimmed, "// "):
		return &flaw{kind: policy.MalformedRule, mild: true, message: "A settings file has no comments: Claude Code takes this for a rule that matches nothing, and may warn about it."}
	case trimmed != source:
		return malformed("The rule has spaces around it, which can keep it from matching.", trimmed)
	case name == "":
		return malformed("The tool's name is missing before the parenthesis"+skipped, "")
	case !hasParentheses && strings.Contains(name, ")"):
		return malformed("The opening parenthesis is missing"+skipped, "")
	case !hasParentheses:
		return nil
	case !strings.Contains(rest, ")"):
		return malformed("The closing parenthesis is missing"+skipped, source+")")
	case !strings.HasSuffix(rest, ")"):
		return textAfterParenthesis(source)
	case strings.Contains(rest, "(") && (strings.Contains(rest, "), "+name+"(") || strings.Contains(rest, "),"+name+"(")):
		found := malformed("Each rule needs a string of its own. Joined by a comma, they are one rule that matches nothing.", "")
		found.parts = strings.Split(strings.NewReplacer("), "+name+"(", ")\x00"+name+"(", "),"+name+"(", ")\x00"+name+"(").Replace(source), "\x00")
		return found
	}
	return nil
}

func textAfterParenthesis(source string) *flaw {
	const message = "A rule must end at its closing parenthesis, so Claude Code skips this one."
	end := strings.LastIndexByte(source, ')')
	switch inner, after := source[:end], strings.TrimSpace(source[end+1:]); {
	case strings.Count(source, "(") > strings.Count(source, ")"):
		return malformed(message, source+")")
	case (after == "*" || after == ":*") && strings.HasSuffix(inner, "*"):
		return malformed(message, inner+")")
	case (after == "*" || after == ":*") && strings.HasPrefix(source, toolBash):
		return malformed(message, inner+" *)")
	default:
		found := malformed(message, inner+")")
		found.choice = after != "," && after != ";"
		return found
	}
}

// hasByteOf is strings.ContainsAny for ASCII, and several times faster on short strings.
func hasByteOf(text, bytes string) bool {
	for i := range len(bytes) {
		if strings.IndexByte(text, bytes[i]) >= 0 {
			return true
		}
	}
	return false
}

// names reports whether a rule for a whole tool covers the given one.
func (r *rule) names(tool string) bool { return r.kind == wholeTool && matchStars(r.tool, tool) }

// listName is the key of the rule's list.
func (r *rule) listName() string { return r.list.String() }
