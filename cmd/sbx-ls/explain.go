package main

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sbx-ls/sbx-ls/internal/preview"
	"github.com/sbx-ls/sbx-ls/policy"
)

func (a *app) explainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "explain",
		Short: "Show what the agent can do here, and which line allows it",
		Args:  cobra.NoArgs,
	}
	flags, output := addPolicyFlags(command), addFormatFlag(command, "markdown")
	command.RunE = func(command *cobra.Command, _ []string) error {
		subjects, err := a.subjects(flags)
		if err != nil {
			return err
		}
		var pages []string
		var data []preview.Data
		for _, subject := range subjects {
			switch full := subject.Preview(command.Context()); output.name {
			case "json":
				data = append(data, full.Data())
			case "markdown":
				pages = append(pages, full.Markdown(policy.Origin{}))
			default:
				pages = append(pages, full.Text(a.paintTone()))
			}
		}
		if output.isJSON() {
			return a.printJSON(map[string]any{"policies": data})
		}
		_, err = io.WriteString(a.stdout, strings.Join(pages, "\n"))
		return err
	}
	return command
}

func (a *app) paintTone() func(preview.Tone, string) string {
	paint := a.painterFor(a.stdout)
	styles := [...]style{preview.Heading: bold, preview.Literal: cyan, preview.Alarming: yellow, preview.Aside: faint}
	return func(tone preview.Tone, value string) string { return paint(styles[tone], value) }
}
