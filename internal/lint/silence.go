package lint

import (
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/policy/format"
)

// The comments that silence codes: on their own line and the next, or in the whole file.
const (
	ignoreDirective     = "sbx-ls: ignore "
	ignoreFileDirective = "sbx-ls: ignore-file "
)

type silences struct {
	everywhere []string
	byLine     map[int][]string
}

func readSilences(layer *format.Layer, silenced []string) silences {
	found := silences{slices.Clone(silenced), map[int][]string{}}
	if !strings.Contains(layer.File.Text, "sbx-ls: ") {
		return found
	}
	lines := layer.File.Lines()
	for line := range lines.Count() {
		source := lines.Span(line).Of(layer.File.Text)
		if _, codes, ok := strings.Cut(source, ignoreFileDirective); ok {
			found.everywhere = append(found.everywhere, splitCodes(codes)...)
		} else if before, codes, ok := strings.Cut(source, ignoreDirective); ok {
			target := line + 1
			if strings.Trim(before, " \t#;") == "" {
				target++
			}
			found.byLine[target] = append(found.byLine[target], splitCodes(codes)...)
		}
	}
	return found
}

func splitCodes(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == ' ' })
}

func (s silences) covers(finding Finding) bool {
	return slices.Contains(s.everywhere, finding.Code) ||
		len(s.byLine) > 0 && slices.Contains(s.byLine[finding.Origin.Line()], finding.Code)
}
