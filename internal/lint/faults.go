package lint

import "github.com/sbx-ls/sbx-ls/policy"

var refused = Rule{"refused", "The agent refuses the file for a key that it does not take, or a rule that spans several keys.", func(p *pass) {
	p.reportProblems()
	for _, fault := range p.policy.Faults {
		if (fault.Kind == policy.Refused || fault.Kind == policy.RulesLost) && p.here(fault.Origin) {
			p.report(Error, fault.Remark)
		}
	}
}}

var cannotStart = Rule{"cannot-start", "The file loads, but no command starts under it.", func(p *pass) {
	for _, fault := range p.policy.Faults {
		if fault.Kind == policy.CannotStart && p.here(fault.Origin) {
			p.report(Warning, fault.Remark)
		}
	}
}}
