package lint

import (
	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/policy"
)

var syntaxError = Rule{"syntax", "The file is not valid TOML or JSON.", func(p *pass) {
	p.reportSyntax(func(kind syntax.ErrorKind) bool { return kind != syntax.DuplicateKey })
}}

var duplicateKey = Rule{"duplicate-key", "A key or table is defined twice.", func(p *pass) {
	p.reportSyntax(func(kind syntax.ErrorKind) bool { return kind == syntax.DuplicateKey })
}}

func (p *pass) reportSyntax(wanted func(syntax.ErrorKind) bool) {
	if p.layer.Doc == nil || p.layer.Unreadable != nil {
		return
	}
	for _, mistake := range p.layer.Doc.Errors {
		outcome, tolerated := p.layer.Tolerates(mistake)
		if !wanted(mistake.Kind) || tolerated && outcome == "" {
			continue
		}
		severity := Warning
		if !tolerated {
			severity, outcome = Error, p.layer.Dialect.Refusal
		}
		if mistake.Kind == syntax.Empty {
			// Its end may be many blank lines down, and {} is not enough for every agent.
			mistake.Span, mistake.Message = text.Span{}, "The file is empty: it holds no JSON value. Write an object with the settings."
		}
		finding := p.report(severity, policy.Remark{
			Origin:  policy.Origin{File: p.layer.File, Span: mistake.Span},
			Message: mistake.Message + " " + outcome,
		})
		if !mistake.Other.Empty() {
			finding.Cause, finding.CauseNote = policy.Origin{File: p.layer.File, Span: mistake.Other}, "first defined here"
		}
		if mistake.Repair != nil {
			edit := policy.FileEdit{Path: p.layer.Path, Text: mistake.Repair}
			finding.Remedies = []policy.Remedy{{Title: mistake.RepairTitle, Edits: []policy.FileEdit{edit}}}
		}
	}
}
