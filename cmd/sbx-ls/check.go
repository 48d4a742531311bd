package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/analysis"
	"github.com/sbx-ls/sbx-ls/internal/lint"
	"github.com/sbx-ls/sbx-ls/internal/text"
)

type diagnostic struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Column   int    `json:"column"`
	Severity string `json:"severity"`
	Code     string `json:"code"`
	Message  string `json:"message"`
	Local    bool   `json:"local,omitzero"`
}

func (a *app) checkCommand() *cobra.Command {
	command := &cobra.Command{Use: "check [PATH...]", Short: "Report mistakes in configs, or in those found under folders"}
	flags, output := addPolicyFlags(command), addFormatFlag(command)
	strict := command.Flags().Bool("strict", false, "also fail on findings that depend on this machine")
	command.RunE = func(command *cobra.Command, args []string) error {
		selection, err := flags.selection()
		if err != nil {
			return err
		}
		if len(args) == 0 {
			args = []string{"."}
		}
		for i := range args {
			if args[i], err = absolute(args[i]); err != nil {
				return err
			}
		}
		m := a.machine()
		names, err := analysis.Find(command.Context(), m, args)
		if err != nil {
			return err
		}
		var found []diagnostic
		code := 0
		for _, name := range names {
			file, err := analysis.Open(m, name, analysis.Options{Selection: selection})
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			for _, f := range file.Findings() {
				line, column := file.Layer.File.Lines().Position(f.Span().Start, text.Runes)
				found = append(found, diagnostic{files.Native(name), line + 1, column + 1, f.Severity.String(), f.Code, f.Message, f.Local})
				if f.Severity != lint.Info && (*strict || !f.Local) {
					code = exitNo
				}
			}
		}
		if output.isJSON() {
			return errors.Join(a.printJSON(map[string]any{"diagnostics": found}), exit(code))
		}
		for _, d := range found {
			fmt.Fprintln(a.stdout, text.Printable(fmt.Sprintf("%s:%d:%d: %s: %s [%s]", d.File, d.Line, d.Column, d.Severity, d.Message, d.Code)))
		}
		return exit(code)
	}
	return command
}
