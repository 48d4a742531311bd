package main

import (
	"crypto/x509"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/run"
	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/lsp/remote"
	"github.com/sbx-ls/sbx-ls/lsp/wire"
)

const tokenFileUsage = "the `file` that holds the token (default: $" + run.TokenVariable + ")"

func (a *app) connectCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "connect HOST:PORT",
		Short: "Bridge an editor's standard input and output to `sbx-ls serve --listen`",
		Args:  cobra.ExactArgs(1),
	}
	var target remote.Target
	tokenFile := command.Flags().String("token-file", "", tokenFileUsage)
	command.Flags().BoolVar(&target.TLS, "tls", false, "use TLS on loopback too; elsewhere it always is")
	authorities := command.Flags().String("tls-ca", "", "use TLS, and trust only the certificates in this PEM `file`")
	command.Flags().Bool("stdio", false, "accepted because editors add it; it changes nothing")
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		target.Address = args[0]
		if target.Token, err = a.remoteToken(*tokenFile); err != nil {
			return err
		}
		if target.Authorities, err = readAuthorities(*authorities); err != nil {
			return err
		}
		return remote.Bridge(command.Context(), wire.NewStream(a.stdin, a.stdout), target)
	}
	return command
}

// remoteToken reads the token of either end, and has every later run hide its file.
func (a *app) remoteToken(file string) (string, error) {
	m := a.machine()
	token := m.Getenv(run.TokenVariable)
	if file != "" {
		name, err := absolute(file)
		if err != nil {
			return "", err
		}
		content, err := m.Files.Read(name)
		if err != nil {
			return "", fmt.Errorf("cannot read the token file %s: %w", files.Native(name), err)
		}
		if err := run.HideTokenFile(m, name); err != nil {
			return "", fmt.Errorf("cannot arrange for runs to hide the token file: %w", err)
		}
		token = strings.TrimPrefix(content.Text, text.ByteOrderMark)
	}
	if token = strings.TrimSpace(token); token == "" || len(token) > remote.MaxTokenSize {
		return "", fmt.Errorf("the remote backend needs a token of 1 to %d bytes: give --token-file, or set %s", remote.MaxTokenSize, run.TokenVariable)
	}
	return token, nil
}

func readAuthorities(file string) (*x509.CertPool, error) {
	if file == "" {
		return nil, nil
	}
	certificates, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	pool := x509.NewCertPool()
	if !pool.AppendCertsFromPEM(certificates) {
		return nil, fmt.Errorf("%s holds no PEM certificate", file)
	}
	return pool, nil
}
