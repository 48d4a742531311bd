package lsp

import (
	"context"
	"sync"

	"go.lsp.dev/jsonrpc2"

	"github.com/sbx-ls/sbx-ls/lsp/wire"
)

// cancelKey is a request's id, or else a progress token.
type cancelKey struct{ id, token jsonrpc2.ID }

// cancels are the pieces of work that the client can stop.
type cancels struct{ running sync.Map }

func (c *cancels) add(parent context.Context, key cancelKey) (ctx context.Context, release func()) {
	ctx, cancel := context.WithCancel(parent)
	c.running.Store(key, cancel)
	return ctx, func() {
		c.running.Delete(key)
		cancel()
	}
}

func (c *cancels) all() {
	for _, cancel := range c.running.Range {
		cancel.(context.CancelFunc)()
	}
}

func (s *server) cancel(params *wire.Cancel) {
	if cancel, ok := s.cancels.running.Load(cancelKey{wire.ParseID(params.ID), wire.ParseID(params.Token)}); ok {
		cancel.(context.CancelFunc)()
	}
}
