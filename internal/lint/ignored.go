package lint

import "github.com/sbx-ls/sbx-ls/policy"

// These rules report what a format found to be dead while lowering it.
var (
	overridden    = ignoredRule("overridden", "Another setting wins over this one.", policy.Overridden)
	inert         = ignoredRule("inert", "A setting needs another one to have any effect.", policy.Inert)
	wrongLayer    = ignoredRule("wrong-layer", "The agent does not read this setting from this file.", policy.WrongLayer)
	untrusted     = ignoredRule("untrusted", "A project file is not trusted, or a trust entry cannot match.", policy.Untrusted)
	malformedRule = ignoredRule("malformed-rule", "The agent skips a rule that it cannot parse.", policy.MalformedRule)
	neverMatches  = ignoredRule("never-matches", "A rule matches nothing, or not what it appears to.", policy.NeverMatches)
	shadowed      = ignoredRule("shadowed", "A broader rule always wins over this one.", policy.Shadowed)
	protected     = ignoredRule("protected-path", "A built-in protection defeats a grant.", policy.Protected)
)

func ignoredRule(code, summary string, kind policy.IgnoredKind) Rule {
	return Rule{code, summary, func(p *pass) { p.reportIgnored(kind) }}
}

func (p *pass) reportIgnored(kind policy.IgnoredKind) {
	for i := range p.policy.Ignored {
		switch ignored := &p.policy.Ignored[i]; {
		case ignored.Kind != kind || !p.here(ignored.Origin):
		case ignored.Mild:
			p.report(Info, ignored.Remark)
		default:
			p.report(Warning, ignored.Remark).Unnecessary = !ignored.Live
		}
	}
}
