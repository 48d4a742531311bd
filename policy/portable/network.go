package portable

import (
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
	"github.com/sbx-ls/sbx-ls/policy/srt/sandbox"
)

const (
	allowedDomains = "allowedDomains"
	deniedDomains  = "deniedDomains"
)

func (c *config) lowerNetwork() {
	network := &c.p.Network
	network.Origin = c.network.origin
	allowed, denied := c.domains(allowedDomains), c.domains(deniedDomains)
	lists := c.lists(allowedDomains)
	switch {
	case !c.network.on:
		c.remarkSwitchedOff(allowedDomains, c.network, policy.Inert, "This list has no effect: permissions.network is not true, so no host can be reached. Turn that switch on.")
		return
	case c.Access == format.FullAccess || lists == nil && denied == nil:
		network.Mode = policy.NetworkOpen
		return
	case lists == nil:
		network.Hosts = []policy.HostRule{{Host: "*", Verdict: policy.Allow, Origin: c.network.origin}}
	default:
		network.Origin = lists[0].at()
		if len(lists[0].Children) == 0 {
			c.ignore(policy.Overridden, network.Origin, "With an empty list no host can be reached, although permissions.network is true. Name the hosts, or remove the key to allow all.").Mild = true
		}
	}
	network.Mode = policy.NetworkFiltered
	sandbox.LowerDomains(c.p, allowed, denied)
}

// domains returns the valid entries of a list. A bad one is a fault, as skipping a deny would fail open.
func (c *config) domains(key string) (domains []sandbox.Domain) {
	for _, item := range c.items(key) {
		domain := sandbox.Domain{Spelled: item.Text, Origin: item.at()}
		if _, _, err := sandbox.ParseDomain(item.Text); err != nil {
			c.refuse(sandbox.DomainRemark(domain, "This is not a valid domain: "+err.Error()+"."))
		} else {
			domains = append(domains, domain)
		}
	}
	return domains
}
