package lint

import (
	"fmt"
	"strings"

	"github.com/sbx-ls/sbx-ls/policy"
)

var straySyntax = Rule{"stray-syntax", "A path holds the syntax of a list, a shell, a URL or a regular expression.", func(p *pass) {
	for use := range p.paths {
		what, advice, spelling := strayIn(use)
		if what == "" || p.namesSomething(use) {
			continue
		}
		var remedies []policy.Remedy
		if spelling != "" {
			advice, remedies = fmt.Sprintf("Write `%s`.", spelling), p.respell(use, spelling)
		}
		p.report(Warning, policy.Remark{Origin: use.Origin, Remedies: remedies, Message: fmt.Sprintf(
			"%s takes %s as part of a file's name, so this entry %s. %s", p.policy.Agent.Title(), what, misses(use), advice)})
	}
}}

// namesSomething reports whether an entry without wildcards is the very name of something on disk.
func (p *pass) namesSomething(use *policy.PathUse) bool {
	return !strings.ContainsAny(use.Spelled, "*?") && strings.HasSuffix(use.Meant, strings.TrimLeft(strings.TrimSuffix(use.Spelled, "/"), "./~")) && p.Files.Exists(use.Meant)
}

// strayIn names the foreign syntax in a path, and gives either advice or the spelling that was meant.
func strayIn(use *policy.PathUse) (what, advice, spelling string) {
	spelled := use.Spelled
	if !mayStray(spelled) {
		return "", "", ""
	}
	rest, isURL := strings.CutPrefix(spelled, "file://")
	switch afterSlashes := strings.TrimLeft(spelled, "./"); {
	case spelled[0] == ' ' || spelled[len(spelled)-1] == ' ' && !strings.HasSuffix(spelled, `\ `):
		return "the spaces around this path", "Remove the entry.", strings.Trim(spelled, " ")
	case len(spelled) > 2 && (spelled[0] == '"' || spelled[0] == '\'') && spelled[len(spelled)-1] == spelled[0]:
		return "the inner quotes", "", spelled[1 : len(spelled)-1]
	case isURL && strings.HasPrefix(rest, "/"):
		return "`file://`", "Write a plain path.", ""
	case afterSlashes != spelled && strings.HasPrefix(afterSlashes, "~/"):
		return "a `~` that does not come first", "", afterSlashes
	case !use.Glob && escapesOnlySpaces(spelled):
		return "the backslash before a space", "", strings.ReplaceAll(spelled, `\ `, " ")
	case spelled[0] == '^' || strings.Contains(spelled, `\.`) && (strings.HasSuffix(spelled, "$") || strings.Contains(spelled, `.*\.`)):
		return "the signs of a regular expression", "Write a path, or a glob where the agent takes one.", ""
	case isList(spelled):
		return "the separator between these paths", "Give each path an entry of its own.", ""
	case spelled[0] == '!':
		return "a leading `!`", "It makes no exception here: narrow the other entry instead.", ""
	case !use.Glob && len(policy.BraceChoices(spelled)) > 1:
		return "the braces", "Give each alternative an entry of its own.", ""
	}
	return "", "", ""
}

// mayStray is the quick test that ordinary paths fail.
func mayStray(spelled string) bool {
	for i := range len(spelled) {
		switch c := spelled[i]; c {
		case ' ', '"', '\'', ':', '\\', '^', '|', ',', '!':
			return true
		case '~':
			if i > 0 {
				return true
			}
		}
	}
	return false
}

// isList reports whether a second path starts after a separator. A name such as "Smith, John" is none.
func isList(spelled string) bool {
	if strings.Contains(spelled, "{") {
		return false
	}
	for _, separator := range [...]string{",", ":", ";"} {
		_, next, _ := strings.Cut(spelled, separator)
		if next = strings.TrimLeft(next, " "); strings.HasPrefix(next, "~/") || separator == "," && next != "" && strings.IndexByte("./*", next[0]) >= 0 {
			return true
		}
	}
	return strings.Contains(spelled, "|")
}

// escapesOnlySpaces reports whether a path has backslashes, all of them as a shell needs before a space.
func escapesOnlySpaces(spelled string) bool {
	escapes := strings.Count(spelled, `\ `)
	return escapes > 0 && escapes == strings.Count(spelled, `\`)
}
