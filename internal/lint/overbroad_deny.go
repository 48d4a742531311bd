package lint

import (
	"fmt"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/policy"
)

var overbroadDeny = Rule{"overbroad-deny", "A read deny hides something that ordinary commands need.", func(p *pass) {
	if p.policy.Blocker() != nil {
		return
	}
	gitConfig, etc, workspace := "", false, false
	for use := range p.paths {
		switch {
		case use.Role != policy.DeniesRead:
		case strings.HasSuffix(use.Meant, "/.git/config"):
			gitConfig = use.Meant
		case use.Meant == "/etc" && p.policy.OS == policy.Linux:
			etc = true
		case p.policy.Workspace != policy.NoWorkspace && files.Within(p.policy.Workspace, use.Meant):
			workspace = true
		}
	}
	if gitConfig != "" {
		p.reportHidden(Warning, gitConfig, "so every git command fails there. To stop only changes, deny writing it instead.")
	}
	if etc {
		p.reportHidden(Warning, "/etc/ssl/certs", "and the list of users, so HTTPS and many programs fail. Deny only the files that hold secrets.")
	}
	if workspace {
		p.reportHidden(Info, p.policy.Workspace, "the working folder, so commands cannot see the project. Allow reading it, or deny less.")
	}
}}

// reportHidden reports the deny of this file, if any, that keeps commands from reading a path.
func (p *pass) reportHidden(severity Severity, needed, effect string) {
	if rule := p.policy.Files.Match(nil, policy.Read, needed); rule != nil && rule.Verdict == policy.Deny && p.here(rule.Origin) {
		p.report(severity, policy.Remark{Origin: rule.Origin, Local: true, Message: fmt.Sprintf("This deny hides `%s`, %s", p.policy.Display(needed), effect)})
	}
}
