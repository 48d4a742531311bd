package main

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/lint"
	"github.com/sbx-ls/sbx-ls/internal/text"
)

// writeText prints each finding as compilers do. It quotes no source line, which could hold a secret.
func (r *report) writeText(to io.Writer, paint painter) error {
	out := bufio.NewWriter(to)
	var counts [lint.Info + 1]int
	excused := 0
	for _, d := range r.Diagnostics {
		severity := d.finding.Severity
		tone := [...]style{lint.Error: red, lint.Warning: yellow, lint.Info: cyan}[severity]
		code := d.Code
		counts[severity]++
		if d.Local {
			code += ", on this machine"
		}
		if severity != lint.Info && !d.decisive {
			excused++
		}
		fmt.Fprintf(out, "%s %s %s %s\n", paint(bold, d.String()+":"), paint(tone, d.Severity+":"), paint(plain, d.Message), paint(faint, "["+code+"]"))
		if d.Related != nil {
			fmt.Fprintf(out, "  %s\n", paint(faint, d.Related.String()+": "+d.Related.Message))
		}
	}
	fmt.Fprintln(out, r.summary(counts, excused))
	return out.Flush()
}

func (p place) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Column) }

func (r *report) summary(counts [lint.Info + 1]int, excused int) string {
	if len(r.files) == 0 {
		return "No sandbox config was found. To check your own, name it: sbx-ls check ~/.codex/config.toml"
	}
	var parts []string
	for severity, noun := range [...]string{lint.Error: "error", lint.Warning: "warning", lint.Info: "note"} {
		if counts[severity] > 0 {
			parts = append(parts, text.Counted(counts[severity], noun))
		}
	}
	if parts == nil {
		parts = []string{"No findings"}
	}
	line := strings.Join(parts, ", ") + " in " + text.Counted(len(r.files), "file") + "."
	if excused > 0 {
		line += " Findings about this machine fail the check only with --strict."
	}
	return line
}
