package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sbx-ls/sbx-ls/internal/doctor"
)

func (a *app) doctorCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "doctor",
		Short: "Test this machine's sandbox against the verdicts of sbx-ls",
		Long: "Test this machine's sandbox against the verdicts of sbx-ls, with real reads, writes and connections\n" +
			"on temporary files and a loopback listener. Exits 1 if an item fails.",
		Args: cobra.NoArgs,
	}
	output := addFormatFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		checkup := doctor.Examine(command.Context(), a.machine())
		var ending error
		if !checkup.OK {
			ending = exit(exitNo)
		}
		if output.isJSON() {
			return errors.Join(a.printJSON(checkup), ending)
		}
		a.printCheckup(checkup)
		return ending
	}
	return command
}

func (a *app) printCheckup(checkup *doctor.Checkup) {
	paint := a.painterFor(a.stdout)
	fmt.Fprintln(a.stdout, paint(bold, "Sandbox: "+checkup.Backend))
	for _, item := range checkup.Items {
		lines := strings.Split(item.Detail, "\n")
		status := paint(map[string]style{"pass": green, "warn": yellow, "fail": red}[item.Status], item.Status)
		fmt.Fprintf(a.stdout, "  %s  %s: %s\n", status, paint(plain, item.Name), paint(plain, lines[0]))
		for _, line := range lines[1:] {
			fmt.Fprintln(a.stdout, "        "+paint(plain, line))
		}
	}
	if checkup.OK {
		fmt.Fprintln(a.stdout, "The sandbox does what sbx-ls says.")
	}
}
