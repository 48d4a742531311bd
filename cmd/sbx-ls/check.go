package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sbx-ls/sbx-ls/internal/analysis"
	"github.com/sbx-ls/sbx-ls/internal/lint"
	"github.com/sbx-ls/sbx-ls/internal/text"
)

type checkFlags struct {
	policy      *policyFlags
	output      *outputFormat
	fix, strict bool
	ignore      []string
}

func (a *app) checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Report mistakes in config files, or in those found under folders",
		Long: "Report mistakes in config files, or in those found under folders (default: the current one).\n" +
			"Exits 1 if there is an error or a warning.",
		Example: "  sbx-ls check\n  sbx-ls check --fix ~/.codex/config.toml\n  sbx-ls check --format sarif > sbx-ls.sarif",
	}
	flags := &checkFlags{policy: addPolicyFlags(command), output: addFormatFlag(command, "github", "sarif")}
	command.Flags().BoolVar(&flags.fix, "fix", false, "apply the fixes that widen no permission")
	command.Flags().BoolVar(&flags.strict, "strict", false, "also fail on findings that depend on this machine")
	command.Flags().StringSliceVar(&flags.ignore, "ignore", nil, "leave out the findings with these `codes`")
	command.RunE = func(command *cobra.Command, args []string) error { return a.check(command, flags, args) }
	return command
}

func (a *app) check(command *cobra.Command, flags *checkFlags, targets []string) error {
	selection, err := flags.policy.selection()
	if err != nil {
		return err
	}
	for _, code := range flags.ignore {
		if !slices.ContainsFunc(lint.Rules, func(rule lint.Rule) bool { return rule.Code == code }) {
			return fmt.Errorf("--ignore: no rule has the code %q", code)
		}
	}
	if len(targets) == 0 {
		targets = []string{cmp.Or(flags.policy.config, flags.policy.dir, ".")}
	}
	for i := range targets {
		if targets[i], err = absolute(cmp.Or(targets[i], ".")); err != nil {
			return err
		}
	}
	checked, err := analysis.Check(command.Context(), a.machine(), targets, analysis.Options{Selection: selection, Silenced: flags.ignore}, flags.fix)
	if err != nil {
		return err
	}
	report := newReport(checked, selection.Cwd, flags.strict)
	if err := errors.Join(a.printFixes(report), a.printReport(report, flags.output)); err != nil || !report.fails() {
		return err
	}
	return exit(exitNo)
}

func (a *app) printReport(r *report, output *outputFormat) error {
	switch output.name {
	case "json":
		return a.printJSON(r)
	case "sarif":
		return a.printJSON(r.sarif())
	case "github":
		return r.writeAnnotations(a.stdout)
	}
	return r.writeText(a.stdout, a.painterFor(a.stdout))
}

// printFixes tells what --fix did on standard error, so that standard output stays one document.
func (a *app) printFixes(r *report) error {
	paint := a.painterFor(a.stderr)
	for _, file := range r.files {
		var line string
		switch name := r.display(file.Source.Path); {
		case file.NotFixed != nil:
			line = paint(yellow, "not fixed") + ": " + paint(plain, name+": "+file.NotFixed.Error())
		case file.Fixed > 0:
			line = paint(green, "fixed") + ": " + paint(plain, name+": "+text.Counted(file.Fixed, "finding"))
		default:
			continue
		}
		if _, err := fmt.Fprintln(a.stderr, line); err != nil {
			return err
		}
	}
	return nil
}
