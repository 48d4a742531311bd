package main

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/sbx-ls/sbx-ls/lsp"
	"github.com/sbx-ls/sbx-ls/lsp/wire"
)

func (a *app) serveCommand() *cobra.Command {
	command := &cobra.Command{Use: "serve", Short: "Run the language server", Args: cobra.NoArgs}
	command.Flags().Bool("stdio", false, "speak on standard input and output (the default)")
	command.RunE = func(command *cobra.Command, _ []string) error {
		ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		cwd, _ := absolute(".") // an editor may start us in a folder that is gone
		if err := lsp.Serve(ctx, wire.NewStream(a.stdin, a.stdout), lsp.Options{Machine: a.machine(), Cwd: cwd}); err != nil {
			return exitError{exitNo, err}
		}
		return nil
	}
	return command
}
