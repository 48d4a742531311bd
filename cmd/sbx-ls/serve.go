package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/sbx-ls/sbx-ls/lsp"
	"github.com/sbx-ls/sbx-ls/lsp/remote"
	"github.com/sbx-ls/sbx-ls/lsp/wire"
)

type listenFlags struct{ address, tokenFile, certificate, key string }

func (a *app) serveCommand() *cobra.Command {
	command := &cobra.Command{Use: "serve", Short: "Run the language server", Args: cobra.NoArgs}
	var listen listenFlags
	flags := command.Flags()
	flags.Bool("stdio", false, "speak on standard input and output (the default)")
	flags.StringVar(&listen.address, "listen", "", "serve remote editors on this `host:port`")
	flags.StringVar(&listen.tokenFile, "token-file", "", tokenFileUsage)
	flags.StringVar(&listen.certificate, "tls-cert", "", "the PEM `file` of the certificate, required off loopback")
	flags.StringVar(&listen.key, "tls-key", "", "the PEM `file` of its key")
	command.RunE = func(command *cobra.Command, _ []string) error {
		ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		switch {
		case listen == listenFlags{}:
			return a.serveStdio(ctx)
		case listen.address == "" || flags.Changed("stdio"):
			return errors.New("use either --stdio, or --listen with its token and TLS flags")
		}
		return a.serveRemote(ctx, listen)
	}
	return command
}

func (a *app) serveStdio(ctx context.Context) error {
	// An editor that dies must cause an error, not a signal, so that runs are cleaned up after.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	cwd, _ := absolute(".") // an editor may start us in a folder that is gone
	options := lsp.Options{Machine: a.machine(), Cwd: cwd}
	if err := lsp.Serve(ctx, wire.NewStream(a.stdin, a.stdout), options); err != nil {
		return exitError{exitNo, err}
	}
	return nil
}

func (a *app) serveRemote(ctx context.Context, flags listenFlags) error {
	token, err := a.remoteToken(flags.tokenFile)
	if err != nil {
		return err
	}
	var certificate *tls.Certificate
	if flags.certificate != "" || flags.key != "" {
		pair, err := tls.LoadX509KeyPair(flags.certificate, flags.key)
		if err != nil {
			return fmt.Errorf("cannot load --tls-cert and --tls-key: %w", err)
		}
		certificate = &pair
	}
	backend, err := remote.Listen(ctx, flags.address, token, certificate)
	if err != nil {
		return err
	}
	fmt.Fprintln(a.stderr, "sbx-ls: listening on", backend.Addr())
	backend.Serve(ctx, func(ctx context.Context, stream *wire.Stream) {
		_ = lsp.Serve(ctx, stream, lsp.Options{Machine: a.machine()}) // how one client left is no concern of the others
	})
	return nil
}
