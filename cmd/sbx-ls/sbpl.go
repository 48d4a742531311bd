package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sbx-ls/sbx-ls/internal/analysis"
	"github.com/sbx-ls/sbx-ls/policy"
)

func (a *app) sbplCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "sbpl [-- CMD...]",
		Short: "Print the macOS Seatbelt profile that enforces the config, on any OS",
		Long: "Print the macOS Seatbelt profile that enforces the config, on any OS.\n" +
			"With --format json, argv is the sandbox-exec command line that would run CMD.",
		Example: "  sbx-ls sbpl --agent codex\n  sbx-ls sbpl --format json -- make test",
	}
	flags, output := addPolicyFlags(command), addFormatFlag(command)
	command.Args = func(command *cobra.Command, args []string) error {
		if len(args) > 0 && command.ArgsLenAtDash() != 0 {
			return errors.New("usage: sbx-ls sbpl [-- CMD...], or sbx-ls sbpl eval FILE OPERATION [TARGET]")
		}
		return nil
	}
	command.RunE = func(command *cobra.Command, args []string) error {
		if flags.os == "" {
			flags.os = string(policy.MacOS)
		}
		subject, err := a.subject(flags)
		if err != nil {
			return err
		}
		if output.isJSON() {
			return a.printProfileJSON(command.Context(), subject, args)
		}
		preview, err := subject.SBPL(command.Context())
		if err == nil {
			_, err = fmt.Fprint(a.stdout, preview)
		}
		return err
	}
	command.AddCommand(a.sbplEvalCommand())
	return command
}

func (a *app) printProfileJSON(ctx context.Context, subject *analysis.Subject, command []string) error {
	profile, err := subject.SeatbeltProfile(ctx)
	if err != nil {
		return err
	}
	return a.printJSON(struct {
		Profile string            `json:"profile"`
		Params  map[string]string `json:"params"`
		Argv    []string          `json:"argv"`
	}{profile.Text, profile.ParamValues(), profile.Argv(command)})
}
