package main

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sbx-ls/sbx-ls/internal/audit"
)

func (a *app) auditCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "audit",
		Short: "Check what would contain the agent if it went wrong",
		Long: "Check what would contain the agent if it went wrong, above all when its sandbox or prompts are off.\n" +
			"Exits 1 if an item fails. No secret's value is printed.",
		Example: "  sbx-ls audit\n  sbx-ls audit --agent claude --format json",
		Args:    cobra.NoArgs,
	}
	flags, output := addPolicyFlags(command), addFormatFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		subjects, err := a.subjects(flags)
		if err != nil {
			return err
		}
		reports := make([]*audit.Report, len(subjects))
		for i, subject := range subjects {
			reports[i] = subject.Audit(command.Context())
		}
		err = a.printAudits(reports, output)
		if slices.ContainsFunc(reports, (*audit.Report).Failed) {
			return errors.Join(err, exit(exitNo))
		}
		return err
	}
	return command
}

func (a *app) printAudits(reports []*audit.Report, output *outputFormat) error {
	if output.isJSON() {
		return a.printJSON(map[string]any{"audits": reports})
	}
	paint := a.painterFor(a.stdout)
	styles := map[audit.Status]style{audit.Pass: green, audit.Fail: red, audit.CannotTell: yellow}
	texts := make([]string, len(reports))
	for i, report := range reports {
		texts[i] = report.Text(func(status audit.Status, word string) string { return paint(styles[status], word) })
	}
	_, err := io.WriteString(a.stdout, strings.Join(texts, "\n"))
	return err
}
