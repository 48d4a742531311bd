package lint

import (
	"fmt"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/policy"
)

var devicePath = Rule{"device-path", "A write grant names a device, which the Linux sandbox cannot open.", func(p *pass) {
	// Only we enforce a portable file, and we do add the devices that it grants.
	if p.policy.OS != policy.Linux || p.policy.Agent == policy.Portable {
		return
	}
	for use := range p.paths {
		device, inside := files.Below(use.Meant, "/dev")
		if use.Role != policy.GrantsWrite || !inside || isInEverySandbox(device) || p.policy.Unconfined() {
			continue
		}
		effect := "so this entry opens no device"
		if use.Meant == "/dev" && p.policy.Agent == policy.Codex {
			effect = "and this entry replaces it with one where no device opens, not even `/dev/null`"
		}
		remark := policy.Remark{Origin: use.Origin, Local: true, Message: fmt.Sprintf(
			"On Linux, %s gives commands a small `/dev` of their own, %s. Run a command that needs a GPU or another device outside the sandbox.", p.policy.Agent.Title(), effect)}
		if use.Origin.Node != nil {
			remark.Remedies = []policy.Remedy{use.Origin.Removal().AsChoice()}
		}
		p.report(Warning, remark)
	}
}}

// isInEverySandbox reports whether a name below /dev works without a grant, or belongs to macOS.
func isInEverySandbox(device string) bool {
	switch top, _, _ := strings.Cut(device, "/"); top {
	case "null", "zero", "full", "random", "urandom", "tty", "stdin", "stdout", "stderr", "fd", "pts", "ptmx", "shm", "dtracehelper", "autofs_nowait":
		return true
	default:
		return strings.HasPrefix(top, "ttys")
	}
}
