package main

import (
	"github.com/spf13/cobra"

	"github.com/sbx-ls/sbx-ls/internal/version"
)

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "sbx-ls",
		Short:         "Check, explain and enforce the sandbox configuration of coding agents",
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.AddCommand(
		a.checkCommand(),
		a.explainCommand(),
		a.canCommand(),
		a.serveCommand(),
		a.diffCommand(),
		a.fileCommand(),
		a.runCommand(),
		a.forkCommand(),
		a.hardenCommand(),
		a.auditCommand(),
		a.doctorCommand(),
		a.connectCommand(),
		a.sbplCommand(),
	)
	return root
}
