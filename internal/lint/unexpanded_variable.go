package lint

import (
	"fmt"
	"path"
	"strings"

	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

var unexpandedVariable = Rule{"unexpanded-variable", "A value holds a variable that the agent does not expand.", func(p *pass) {
	p.reportIgnored(policy.Unexpanded)
	for use := range p.paths {
		variable := variableIn(use.Spelled)
		if variable == "" || !strings.Contains(use.Meant, variable) && !use.Glob || !use.Glob && p.Files.Exists(use.Meant) {
			continue
		}
		advice, remedies := "Write the path in full.", []policy.Remedy(nil)
		if rest, ok := strings.CutPrefix(strings.TrimLeft(use.Spelled, "/"), variable); ok && meansHome(variable) {
			spelling := "~" + strings.ReplaceAll(rest, `\`, "/")
			advice, remedies = fmt.Sprintf("Write `%s`.", spelling), p.respell(use, spelling)
		} else if ok && p.layer.Role != format.User && strings.Trim(variable, "${}") == "CLAUDE_PROJECT_DIR" {
			advice, remedies = fmt.Sprintf("Write `.%s`.", rest), choices(p.respell(use, "."+rest))
		}
		p.report(Warning, policy.Remark{Origin: use.Origin, Remedies: remedies, Message: fmt.Sprintf(
			"%s does not expand `%s`: it takes it as a literal name, so this entry %s. %s",
			p.policy.Agent.Title(), variable, misses(use), advice)})
	}
}}

func meansHome(variable string) bool {
	switch strings.Trim(variable, "${}%") {
	case "HOME", "USERPROFILE", "env:HOME", "env:USERPROFILE", "userHome":
		return true
	}
	return false
}

// variableIn returns the first $NAME, ${...}, $(...), %NAME% or leading ~user of a path, or "".
// Lower-case names and those inside a file name are left alone: route files are called $id.tsx.
func variableIn(spelled string) string {
	if first, _, _ := strings.Cut(spelled, "/"); len(first) > 1 && first[0] == '~' && isNameByte(first[1]) && path.Ext(first) == "" {
		return first
	}
	at := strings.IndexAny(spelled, "$%")
	if at < 0 || at+1 == len(spelled) {
		return ""
	}
	rest := spelled[at:]
	if closer := map[string]byte{"${": '}', "$(": ')'}[rest[:2]]; closer != 0 {
		return rest[:strings.IndexByte(rest, closer)+1]
	}
	end := 1
	for end < len(rest) && isNameByte(rest[end]) {
		end++
	}
	name := rest[1:end]
	switch {
	case len(name) < 2 || name[0] <= '9' || name != strings.ToUpper(name) && at > 0:
		return ""
	case rest[0] == '$':
		return rest[:end]
	case strings.HasPrefix(rest[end:], "%"):
		return rest[:end+1]
	}
	return ""
}

func isNameByte(c byte) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}
