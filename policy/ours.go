package policy

import "slices"

// WithoutOurs returns the agent's own policy, without the file rules that sbx-ls has added for a run.
func (p *Policy) WithoutOurs() *Policy {
	agents := *p
	agents.Files = slices.DeleteFunc(slices.Clone(p.Files), func(rule FileRule) bool { return rule.Origin == Ours })
	return &agents
}
