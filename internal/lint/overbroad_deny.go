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
	workspace := p.policy.Workspace
	for use := range p.paths {
		switch {
		case use.Role != policy.DeniesRead:
		case strings.HasSuffix(use.Meant, "/.git/config"):
			p.reportHidden(Warning, use, use.Meant, "so every git command fails there. To stop only changes, deny writing it instead.")
		case use.Meant == "/etc" && p.policy.OS == policy.Linux:
			p.reportHidden(Warning, use, "/etc/ssl/certs", "and the list of users, so HTTPS and many programs fail. Deny only the files that hold secrets.")
		case workspace != policy.NoWorkspace && files.Within(workspace, use.Meant):
			p.reportHidden(Info, use, workspace, "the working folder, so commands cannot see the project. Allow reading it, or deny less.")
		}
	}
}}

// reportHidden reports a deny if it is the one that keeps commands from reading a path.
func (p *pass) reportHidden(severity Severity, use *policy.PathUse, needed, effect string) {
	if rule := p.policy.Files.Match(nil, policy.Read, needed); rule != nil && rule.Verdict == policy.Deny && rule.Origin.Node == use.Origin.Node {
		p.report(severity, policy.Remark{Origin: use.Origin, Local: true, Message: fmt.Sprintf("This deny hides `%s`, %s", p.policy.Display(needed), effect)})
	}
}
