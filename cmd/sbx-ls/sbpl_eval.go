package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sbx-ls/sbx-ls/internal/analysis"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/seatbelt/sbpl"
)

func (a *app) sbplEvalCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "eval [-DKEY=VALUE]... FILE OPERATION [TARGET]",
		Short: "Say what a Seatbelt profile does with an access, and which rule decides",
		Long: "Say what a Seatbelt profile does with an access, and which rule decides.\n" +
			"TARGET is a resolved path, HOST:PORT, or a name such as that of a Mach service.\n" +
			"Exits 0 for allow, 1 for deny, and 3 for unknown or a profile that would not compile.",
		Example: "  sbx-ls sbpl eval -DROOT=/Users/me/shop agent.sb file-write-create /Users/me/shop/.git/config\n" +
			"  sbx-ls sbpl eval agent.sb network-outbound 127.0.0.1:8080",
		Args: cobra.RangeArgs(2, 3),
	}
	var query sbpl.Query
	flags, output := command.Flags(), addFormatFlag(command)
	definitions := flags.StringArrayP("define", "D", nil, "set a parameter, as `KEY=VALUE`")
	flags.StringVar(&query.VnodeType, "vnode-type", "", "the `type` of the file, such as REGULAR-FILE, DIRECTORY or SYMLINK")
	flags.BoolVar(&query.IgnoreCase, "ignore-case", false, "the file is on a case-insensitive volume, as is the default on a Mac")
	flags.BoolVar(&query.UDP, "udp", false, "the address is reached by UDP, not TCP")
	command.RunE = func(_ *cobra.Command, args []string) error {
		params, paramErr := parseDefinitions(*definitions)
		name, nameErr := absolute(args[0])
		if err := errors.Join(paramErr, nameErr); err != nil {
			return err
		}
		query.Operation, query.Target = args[1], strings.Join(args[2:], "")
		answer, err := analysis.EvalProfile(a.machine(), name, params, query)
		if err != nil {
			return err
		}
		verdict := map[sbpl.Verdict]policy.Verdict{
			sbpl.Allow: policy.Allow, sbpl.Deny: policy.Deny, sbpl.Unknown: policy.Unknown, sbpl.Invalid: policy.Unknown,
		}[answer.Verdict]
		return errors.Join(a.printProfileAnswer(answer, verdictStyle(verdict), output), verdictExit(verdict))
	}
	return command
}

func parseDefinitions(definitions []string) (map[string]string, error) {
	params := map[string]string{}
	for _, definition := range definitions {
		key, value, ok := strings.Cut(definition, "=")
		if !ok {
			return nil, fmt.Errorf("-D%s has no value: write -DKEY=VALUE", definition)
		}
		params[key] = value
	}
	return params, nil
}

func (a *app) printProfileAnswer(answer analysis.ProfileAnswer, colour style, output *outputFormat) error {
	if output.isJSON() {
		return a.printJSON(answer)
	}
	paint := a.painterFor(a.stdout)
	line := paint(colour, string(answer.Verdict)) + ": " + paint(plain, answer.Reason)
	if at := answer.Origin; at != nil {
		line += " " + paint(faint, fmt.Sprintf("(%s:%d)", at.File, at.Line))
	}
	_, err := fmt.Fprintln(a.stdout, line)
	return err
}
