package main

import (
	"slices"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/analysis"
	"github.com/sbx-ls/sbx-ls/internal/lint"
	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/policy"
)

// report is the outcome of check, in the form that --format json prints and the others read.
type report struct {
	Diagnostics []diagnostic `json:"diagnostics"`

	files []analysis.Checked
	cwd   string
}

// place counts lines and characters from one. The end is just past the last character.
type place struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"endLine"`
	EndColumn int    `json:"endColumn"`
}

type diagnostic struct {
	place
	Severity string   `json:"severity"`
	Code     string   `json:"code"`
	Message  string   `json:"message"`
	Local    bool     `json:"local,omitzero"`
	Related  *related `json:"related,omitzero"`

	finding  lint.Finding
	decisive bool
}

type related struct {
	place
	Message string `json:"message"`
}

func newReport(checked []analysis.Checked, cwd string, strict bool) *report {
	r := &report{files: checked, cwd: cwd}
	for _, file := range checked {
		for _, finding := range file.Findings {
			d := diagnostic{
				place: r.placeOf(finding.Origin), Severity: finding.Severity.String(), Code: finding.Code,
				Message: finding.Message, Local: finding.Local, finding: finding, decisive: finding.Decisive(strict),
			}
			if finding.Cause.File != nil {
				d.Related = &related{r.placeOf(finding.Cause), finding.CauseNote}
			}
			r.Diagnostics = append(r.Diagnostics, d)
		}
	}
	return r
}

func (r *report) placeOf(origin policy.Origin) place {
	line, column := origin.File.Lines().Position(origin.Span.Start, text.Runes)
	endLine, endColumn := origin.File.Lines().Position(origin.Span.End, text.Runes)
	return place{r.display(origin.Path()), line + 1, column + 1, endLine + 1, endColumn + 1}
}

// display spells a path from the current folder if it lies below it.
func (r *report) display(name string) string {
	if relative, ok := files.Below(name, r.cwd); ok {
		return relative
	}
	return files.Native(name)
}

func (r *report) fails() bool {
	return slices.ContainsFunc(r.Diagnostics, func(d diagnostic) bool { return d.decisive })
}
