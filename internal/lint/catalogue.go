package lint

import (
	"slices"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/schema"
)

// These rules report how a file differs from its catalogue.
var (
	unknownKey   = problemRule("unknown-key", "The agent does not know a key.", schema.UnknownKey)
	misplacedKey = problemRule("misplaced-key", "A setting stands in the wrong table.", schema.Misplaced)
	invalidValue = problemRule("invalid-value", "A value has the wrong type or is not allowed.", schema.WrongType, schema.BadValue, schema.RepeatedKey)
	missingKey   = problemRule("missing-key", "A required key is absent.", schema.MissingKey)
	retired      = problemRule("retired", "A key or value was removed or renamed.", schema.RetiredKey, schema.RetiredValue)
)

func problemRule(code, summary string, kinds ...schema.ProblemKind) Rule {
	return Rule{code, summary, func(p *pass) {
		for _, problem := range p.layer.Problems {
			if slices.Contains(kinds, problem.Kind) {
				p.reportProblem(problem)
			}
		}
	}}
}

func (p *pass) reportProblem(problem schema.Problem) {
	works := problem.Entry.Retired() == schema.Works
	severity := Warning
	switch {
	case problem.Refused:
		severity = Error
	case works:
		severity = Info
	}
	remark := policy.Remark{Origin: p.layer.AtProblem(problem), Message: problem.Message, Remedies: p.problemRemedies(problem)}
	p.report(severity, remark).Unnecessary = severity == Warning && problem.Kind != schema.MissingKey
}

func (p *pass) problemRemedies(problem schema.Problem) []policy.Remedy {
	node, path, language := problem.Value, p.layer.Path, p.layer.Doc.Language
	switch {
	case problem.Belongs != nil && p.layer.Root().Get(problem.Belongs...) == nil:
		title := "Move it to " + syntax.FormatPath(language, problem.Belongs)
		if len(problem.Belongs) == 1 {
			title = "Move it to the top level, as " + problem.Belongs[0]
		}
		return []policy.Remedy{policy.Edit(title, path, syntax.Move{Node: node, Path: problem.Belongs})}
	case problem.Suggestion != "" && !problem.OnKey():
		return []policy.Remedy{policy.Edit("Write \""+problem.Suggestion+"\"", path, syntax.Replace{Node: node, Value: problem.Suggestion})}
	case problem.Suggestion != "" && node.Parent.Get(problem.Suggestion) == nil:
		return []policy.Remedy{policy.Edit("Rename it to "+problem.Suggestion, path, syntax.Rename{Node: node, Key: problem.Suggestion})}
	case problem.Kind == schema.RetiredKey || problem.Kind == schema.UnknownKey:
		return []policy.Remedy{policy.Edit("Remove it", path, syntax.Remove{Node: node}).AsChoice()}
	}
	return nil
}
