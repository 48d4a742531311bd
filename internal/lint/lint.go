// Package lint turns a loaded config into findings. Each rule has one file here, one entry in
// rules.go and one section in docs/rules.md, whose examples are tested.
package lint

import (
	"cmp"
	"slices"

	"github.com/sbx-ls/sbx-ls/internal/secret"
	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// Severity has LSP's numbers.
type Severity uint8

// The severities.
const (
	// Error means that the agent refuses the file, and nothing else.
	Error Severity = iota + 1
	// Warning is for an accepted file in which a setting misses its aim, no command can start or a credential is at risk.
	Warning
	// Info is for a working setting whose effect its author may not expect.
	Info
)

func (s Severity) String() string {
	return [...]string{Error: "error", Warning: "warning", Info: "info"}[s]
}

// Finding is one mistake in the file that was checked.
type Finding struct {
	Code     string
	Severity Severity
	policy.Remark
	// Unnecessary marks a dead setting, which editors grey out.
	Unnecessary bool
}

// Span is where the finding is.
func (f *Finding) Span() text.Span { return f.Origin.Span }

// Rule finds one kind of mistake.
type Rule struct {
	// Code is stable: people silence findings by it.
	Code    string
	Summary string
	check   func(*pass)
}

// MaxFindings is how many findings of one code and severity are listed for a file.
const MaxFindings = policy.MaxRemarks

// pass is one run of the rules over one layer.
type pass struct {
	*format.Machine
	config   *format.Config
	policy   *policy.Policy
	layer    *format.Layer
	code     string
	findings []Finding
	// counts are of the running rule, by severity. Those on this machine alone count apart.
	counts [2][Info + 1]int
}

// report adds a finding of the running rule, and returns it for further details.
func (p *pass) report(severity Severity, remark policy.Remark) *Finding {
	count := &p.counts[0][severity]
	if remark.Local {
		count = &p.counts[1][severity]
	}
	if *count++; *count > MaxFindings {
		return &Finding{}
	} else if *count == MaxFindings {
		remark.Message += " Further findings of this kind are not listed."
	}
	// Messages quote keys, paths and rules, and a user can paste a credential into any of them.
	remark.Message = secret.Redact(remark.Message)
	p.findings = append(p.findings, Finding{Code: p.code, Severity: severity, Remark: remark})
	return &p.findings[len(p.findings)-1]
}

// here reports whether an origin is in the layer being checked.
func (p *pass) here(origin policy.Origin) bool { return origin.File == p.layer.File }

// Check returns the findings for one layer of a config, in source order, without those whose
// code is silenced by the caller or by a comment.
func Check(m *format.Machine, config *format.Config, layer *format.Layer, silenced []string) []Finding {
	p := &pass{Machine: m, config: config, policy: config.Policy, layer: layer}
	for _, rule := range Rules {
		p.code = rule.Code
		clear(p.counts[:])
		rule.check(p)
	}
	findings := withoutRepeats(p.findings)
	if len(findings) > 0 {
		findings = slices.DeleteFunc(findings, readSilences(layer, silenced).covers)
	}
	return p.withoutEchoes(findings)
}

// withoutRepeats sorts findings by place, gravest first, and drops those that say the same.
func withoutRepeats(findings []Finding) []Finding {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Span().Start, b.Span().Start), cmp.Compare(a.Severity, b.Severity))
	})
	return slices.CompactFunc(findings, func(a, b Finding) bool { return a.Span() == b.Span() && a.Message == b.Message })
}

// Decisive reports whether the finding should fail a check. One that depends on this machine does
// so only if strict, so that a shared config passes in CI.
func (f *Finding) Decisive(strict bool) bool { return f.Severity != Info && (strict || !f.Local) }
