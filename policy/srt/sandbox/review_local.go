package sandbox

import (
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// UseSocket hands an entry of allowUnixSockets to the checks on paths that all formats share.
func UseSocket(m *format.Machine, p *policy.Policy, origin policy.Origin, base string) {
	spelled := origin.Node.Text
	p.Paths = append(p.Paths, policy.PathUse{Spelled: spelled, Meant: m.Locate(spelled, base), Role: policy.GrantsRead, Origin: origin})
}

// ReviewLoopback speaks once of the allowed hosts that commands do not send to the proxy.
func ReviewLoopback(p *policy.Policy) {
	for i := range p.Network.Hosts {
		rule := &p.Network.Hosts[i]
		if p.OS == policy.Linux && rule.Verdict == policy.Allow && (rule.Host == "localhost" || rule.Host == "127.0.0.1") && rule.Origin.Key() == "allowedDomains" {
			p.Ignored = append(p.Ignored, policy.Ignored{Kind: policy.Inert, Mild: true, Remark: policy.Remark{Origin: rule.Origin, Local: true,
				Message: "On Linux a command has a loopback of its own, and NO_PROXY keeps localhost from the proxy. It reaches this machine's servers only if it clears NO_PROXY."}})
			return
		}
	}
}
