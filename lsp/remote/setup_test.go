package remote_test

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"strings"
	"sync"
	"testing"

	"go.lsp.dev/jsonrpc2"

	"github.com/sbx-ls/sbx-ls/internal/testkit"
	"github.com/sbx-ls/sbx-ls/lsp"
	"github.com/sbx-ls/sbx-ls/lsp/lsptest"
	"github.com/sbx-ls/sbx-ls/lsp/remote"
	"github.com/sbx-ls/sbx-ls/lsp/wire"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

type M = lsptest.M

const (
	token          = "correct horse"
	userConfig     = "home/.codex/config.toml"
	workspaceWrite = "sandbox_mode = \"workspace-write\"\n"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// startBackend serves a temporary machine on loopback.
func startBackend(t *testing.T, token string, certificate *tls.Certificate) (address string, tree *testkit.Tree) {
	tree = testkit.NewTree(t, map[string]string{userConfig: workspaceWrite})
	backend := must(remote.Listen(t.Context(), "127.0.0.1:0", token, certificate))
	var serving sync.WaitGroup
	t.Cleanup(serving.Wait)
	serving.Go(func() {
		backend.Serve(t.Context(), func(ctx context.Context, stream *wire.Stream) {
			_ = lsp.Serve(ctx, stream, lsp.Options{Machine: format.NewMachine(tree.Environ())})
		})
	})
	return backend.Addr().String(), tree
}

func bridged(t *testing.T, target remote.Target) (*lsptest.Editor, <-chan error) {
	return lsptest.Start(t, func(ctx context.Context, stream *wire.Stream) error { return remote.Bridge(ctx, stream, target) })
}

// cable lies between a bridge and a backend, and can be cut.
type cable struct {
	address string

	mu      sync.Mutex
	backend string
	conns   []net.Conn
	// fatal is part of the messages that cut the cable instead of passing, for so many times.
	fatal  string
	times  int
	passed []string
}

func newCable(t *testing.T, backend string) *cable {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	c := &cable{address: listener.Addr().String(), backend: backend}
	t.Cleanup(func() { listener.Close(); c.cut() })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			go c.carry(near)
		}
	}()
	return c
}

func (c *cable) carry(near net.Conn) {
	defer near.Close()
	c.mu.Lock()
	backend := c.backend
	c.mu.Unlock()
	if backend == "" {
		return
	}
	far, err := net.Dial("tcp", backend)
	if err != nil {
		return
	}
	defer far.Close()
	c.mu.Lock()
	c.conns = append(c.conns, near, far)
	c.mu.Unlock()
	go func() { _, _ = io.Copy(near, far); near.Close() }()
	for stream := wire.NewStream(near, far); ; {
		message, _, err := stream.Read(context.Background())
		if err != nil || !c.passes(string(jsonrpc2.AppendMessage(nil, message))) {
			return
		}
		_, _ = stream.Write(context.Background(), message)
	}
}

func (c *cable) passes(message string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.times > 0 && strings.Contains(message, c.fatal) {
		c.times--
		return false
	}
	c.passed = append(c.passed, message)
	return true
}

func (c *cable) cutAt(part string, times int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.fatal, c.times = part, times
}

func (c *cable) cut() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, conn := range c.conns {
		conn.Close()
	}
}

// lead cuts the cable, and has it go to another backend from now on, or to none.
func (c *cable) lead(backend string) {
	c.mu.Lock()
	c.backend = backend
	c.mu.Unlock()
	c.cut()
}

// count is how many of the messages that reached the backend hold part.
func (c *cable) count(part string) (count int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, message := range c.passed {
		if strings.Contains(message, part) {
			count++
		}
	}
	return count
}

func failsWith(t *testing.T, err error, message string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), message) {
		t.Errorf("got the error %v, want %q", err, message)
	}
}
