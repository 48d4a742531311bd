package lint

import (
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/schema"
)

// These rules report how a file differs from its catalogue.
var (
	unknownKey   = problemRule("unknown-key", "The agent does not know a key.")
	misplacedKey = problemRule("misplaced-key", "A setting stands in the wrong table.")
	invalidValue = problemRule("invalid-value", "A value has the wrong type or is not allowed.")
	missingKey   = problemRule("missing-key", "A required key is absent.")
	retired      = problemRule("retired", "A key or value was removed or renamed.")
)

func problemRule(code, summary string) Rule { return Rule{code, summary, (*pass).reportProblems} }

// codeOf names a problem's rule. Agents outrun the catalogue, so unknown-key is never an error.
func codeOf(problem *schema.Problem) string {
	switch kind := problem.Kind; {
	case kind == schema.UnknownKey && !problem.Refused:
		return "unknown-key"
	case kind == schema.Misplaced || problem.Belongs != nil && kind != schema.RetiredKey:
		return "misplaced-key"
	case kind == schema.UnknownKey:
		return "refused"
	case kind == schema.MissingKey:
		return "missing-key"
	case kind == schema.RetiredKey || kind == schema.RetiredValue:
		return "retired"
	}
	return "invalid-value"
}

// reportProblems reports those of the running rule.
func (p *pass) reportProblems() {
	for i := range p.layer.Problems {
		if problem := &p.layer.Problems[i]; codeOf(problem) == p.code {
			p.reportProblem(problem)
		}
	}
}

func (p *pass) reportProblem(problem *schema.Problem) {
	severity := Warning
	switch {
	case problem.Refused:
		severity = Error
	case problem.Entry.Retired() == schema.Works:
		severity = Info
	}
	remark := policy.Remark{Origin: p.layer.AtProblem(*problem), Message: problem.Message, Remedies: p.problemRemedies(problem)}
	if problem.Twin != nil {
		remark.Cause, remark.CauseNote = p.layer.AtKey(problem.Twin), "already set here"
	}
	p.report(severity, remark).Unnecessary = severity == Warning && problem.Kind != schema.MissingKey && problem.Kind != schema.RetiredValue
}
