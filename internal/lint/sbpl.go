package lint

import (
	"slices"

	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/seatbelt/sbpl"
)

var (
	sbplSyntax      = profileRule("sbpl-syntax", "A Seatbelt profile cannot be read, or a form has the wrong arguments.", sbpl.Syntax, sbpl.BadCall)
	sbplUnknownName = profileRule("sbpl-unknown-name", "A Seatbelt profile names an operation, filter or variable that does not exist.", sbpl.UnknownName)
	sbplAddress     = profileRule("sbpl-address", "Seatbelt rejects a network address.", sbpl.BadAddress)
	sbplRegex       = profileRule("sbpl-regex", "Seatbelt rejects a regex, or reads it differently than it seems.", sbpl.BadRegex)
	sbplDeadPath    = profileRule("sbpl-dead-path", "A path in a Seatbelt profile never matches.", sbpl.DeadPath)
	sbplIneffective = profileRule("sbpl-ineffective", "A Seatbelt rule confines less than it seems to.", sbpl.Ineffective)
	sbplLimit       = profileRule("sbpl-limit", "A Seatbelt profile is past a limit on size or work.", sbpl.TooLarge)
)

// profileRule reports some kinds of the problems that a Seatbelt profile's config carries.
func profileRule(code, summary string, kinds ...sbpl.Kind) Rule {
	return Rule{code, summary, func(p *pass) {
		problems, _ := p.config.Assistant.([]sbpl.Problem)
		for _, problem := range problems {
			if slices.Contains(kinds, problem.Kind) {
				p.reportProfileProblem(problem)
			}
		}
	}}
}

func (p *pass) reportProfileProblem(problem sbpl.Problem) {
	severity := Warning
	if problem.Fatal {
		severity = Error
	}
	remark := policy.Remark{Origin: policy.Origin{File: p.layer.File, Span: problem.At.Span}, Message: problem.Sentence()}
	if fix := problem.Fix; fix != nil {
		edit := policy.FileEdit{Path: p.layer.Path, Text: []text.Edit{fix.Edit}}
		remark.Remedies = []policy.Remedy{{Title: fix.Title, Edits: []policy.FileEdit{edit}, Choice: fix.Confirm}}
	}
	p.report(severity, remark)
}
