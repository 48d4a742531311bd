package main

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/sbx-ls/sbx-ls/internal/analysis"
	"github.com/sbx-ls/sbx-ls/policy"
)

func (a *app) diffCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "diff [REV]",
		Short: "Show the permissions gained and lost since a git revision",
		Long: "Show what the repository's configs permit that those of REV (default HEAD) did not, and the reverse.\n" +
			"Both Linux and macOS count, unless --os names one. Exits 1 if the working copy permits more.",
		Example: "  sbx-ls diff origin/main --format markdown",
		Args:    cobra.MaximumNArgs(1),
	}
	flags, output := addPolicyFlags(command), addFormatFlag(command, "markdown")
	command.RunE = func(command *cobra.Command, args []string) error {
		selection, err := flags.selection()
		if err != nil {
			return err
		}
		changes, err := analysis.Diff(command.Context(), a.machine(), selection, append(args, "HEAD")[0])
		if err != nil {
			return err
		}
		switch output.name {
		case "json":
			err = a.printJSON(changes)
		case "markdown":
			_, err = io.WriteString(a.stdout, changes.Preview().Markdown(policy.Origin{}))
		default:
			_, err = io.WriteString(a.stdout, changes.Preview().Text(a.paintTone()))
		}
		if changes.Wider {
			return errors.Join(err, exit(exitNo))
		}
		return err
	}
	return command
}
