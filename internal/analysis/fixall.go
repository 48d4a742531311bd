package analysis

import (
	"context"
	"slices"

	"github.com/sbx-ls/sbx-ls/internal/lint"
	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// maxFixRounds bounds how often one fix may uncover another.
const maxFixRounds = 20

// FixAll applies every fix that is the one right edit, lies in this file, holds on every machine
// and widens nothing, until none is left. It returns the fixed file, and how many fixes that took.
func (f *File) FixAll(ctx context.Context) (fixed *File, count int) {
	fixed = f
	for range maxFixRounds {
		round := &fixRound{original: f, start: fixed, result: fixed}
		round.try(ctx, fixed.separateFixes())
		if round.count == 0 {
			break
		}
		fixed, count = round.result, count+round.count
	}
	return fixed, count
}

// separateFixes returns the edits of each fix that may be applied unasked.
func (f *File) separateFixes() (fixes [][]text.Edit) {
	for _, finding := range f.Findings() {
		if finding.Local || len(finding.Remedies) == 0 {
			continue
		}
		remedy := finding.Remedies[0]
		if remedy.Choice || len(remedy.Edits) != 1 || remedy.Edits[0].Path != f.Layer.Path {
			continue
		}
		if rewrite, err := f.editsFor(remedy.Edits[0]); err == nil && len(rewrite.Edits) > 0 {
			fixes = append(fixes, rewrite.Edits)
		}
	}
	return fixes
}

// fixRound gathers edits to the text of start.
type fixRound struct {
	original, start, result *File
	accepted                []text.Edit
	count                   int
}

// try accepts all the fixes if together they are safe, and otherwise looks at each half. Checking
// reloads the config, so this keeps a file with thousands of fixes quick.
func (r *fixRound) try(ctx context.Context, fixes [][]text.Edit) {
	if len(fixes) == 0 || ctx.Err() != nil {
		return
	}
	edits := slices.Concat(r.accepted, slices.Concat(fixes...))
	if candidate, ok := r.check(edits); ok {
		r.accepted, r.result, r.count = edits, candidate, r.count+len(fixes)
	} else if half := len(fixes) / 2; half > 0 {
		r.try(ctx, fixes[:half])
		r.try(ctx, fixes[half:])
	}
}

func (r *fixRound) check(edits []text.Edit) (*File, bool) {
	content, err := text.Apply(r.start.Layer.File.Text, edits)
	if err != nil {
		return nil, false
	}
	candidate, ok := r.start.withText(content)
	return candidate, ok && improves(candidate, r.result) && r.original.opened(candidate.Request.Files) == nil
}

// improves reports whether a file has changed without gaining an error.
func improves(after, before *File) bool {
	was, is := countErrors(before), countErrors(after)
	mendsSyntax := after.Layer.Doc != nil && len(after.Layer.Doc.Errors) < len(before.Layer.Doc.Errors)
	return after.Layer.File.Text != before.Layer.File.Text && (is <= was || mendsSyntax)
}

func countErrors(f *File) (count int) {
	for _, finding := range f.Findings() {
		if finding.Severity == lint.Error {
			count++
		}
	}
	return count
}

func (f *File) withText(content string) (*File, bool) {
	subject, err := f.Reload(func(r *format.Request) { r.Files = r.Files.With(f.Layer.Path, content) })
	if err != nil {
		return nil, false
	}
	layer := subject.Layer(f.Layer.Path)
	return &File{Subject: subject, Layer: layer, silenced: f.silenced}, layer != nil
}
