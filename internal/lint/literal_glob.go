package lint

import (
	"fmt"
	"strings"

	"github.com/sbx-ls/sbx-ls/policy"
)

var literalGlob = Rule{"literal-glob", "A path has wildcards where the agent expands none.", func(p *pass) {
	for use := range p.paths {
		if use.Glob || !strings.ContainsAny(use.Spelled, "*?") || !strings.ContainsAny(use.Meant, "*?") ||
			strings.HasPrefix(use.Spelled, `\\?\`) || p.Files.Exists(use.Meant) {
			continue
		}
		advice, remedies := "List each folder by its name.", []policy.Remedy(nil)
		if folder := strings.TrimRight(use.Spelled, "*/"); folder != "" && !strings.ContainsAny(folder, "*?") && use.Spelled[len(folder)] == '/' {
			advice, remedies = fmt.Sprintf("Write `%s`, which covers everything below it.", folder), p.respell(use, folder)
		}
		p.report(Warning, policy.Remark{Origin: use.Origin, Remedies: remedies, Message: fmt.Sprintf(
			"%s expands no glob here: the wildcards are literal characters, so this entry %s. %s", p.policy.Agent.Title(), misses(use), advice)})
	}
}}
