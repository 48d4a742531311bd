package lsp_test

import (
	"errors"
	"os"
	"syscall"
	"testing"

	"go.lsp.dev/protocol"

	"github.com/sbx-ls/sbx-ls/lsp/lsptest"
)

func TestASlowQueryShowsProgressAndCanBeCancelled(t *testing.T) {
	s := start(t, map[string]string{projectConfig: ""})
	s.tree.Git("init")
	// git waits for good on a config that is a FIFO.
	config := s.tree.Path("ws/.git/config")
	if err := errors.Join(os.Remove(config), syscall.Mkfifo(config, 0o600)); err != nil {
		t.Fatal(err)
	}
	id := s.Send(lsptest.ExecuteCommand, lsptest.Command("diff", M{"uri": s.open(projectConfig)}))
	s.Notify("window/workDoneProgress/cancel", lsptest.As[M](t, s.Await("window/workDoneProgress/create", nil).Body))
	equal(t, codeOf(s.Response(id).Err), protocol.CodeRequestCancelled)
}
