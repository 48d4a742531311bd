package remote

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"sync"
	"time"

	"github.com/sbx-ls/sbx-ls/lsp/wire"
)

// Backend serves several clients over TCP.
type Backend struct {
	token    string
	listener net.Listener
}

// Listen opens an address. Without a certificate it must be on loopback.
func Listen(ctx context.Context, address, token string, certificate *tls.Certificate) (*Backend, error) {
	if token == "" {
		return nil, errors.New("the token is empty")
	}
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, err
	}
	if certificate == nil && !resolved.IP.IsLoopback() {
		return nil, fmt.Errorf("%s can be reached from other machines, so it needs TLS: give --tls-cert and --tls-key, or listen on 127.0.0.1", address)
	}
	listener, err := (&net.ListenConfig{KeepAliveConfig: keepAlive}).Listen(ctx, "tcp", resolved.String())
	if err != nil {
		return nil, err
	}
	if certificate != nil {
		listener = tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{*certificate}, MinVersion: tls.VersionTLS13})
	}
	return &Backend{token, listener}, nil
}

// Addr is where the backend listens.
func (b *Backend) Addr() net.Addr { return b.listener.Addr() }

// Serve gives each client that authenticates to session, until ctx ends and all sessions have.
func (b *Backend) Serve(ctx context.Context, session func(context.Context, *wire.Stream)) {
	var clients sync.WaitGroup
	defer clients.Wait()
	context.AfterFunc(ctx, func() { b.listener.Close() })
	unauthenticated := make(chan struct{}, MaxUnauthenticated)
	for ctx.Err() == nil {
		unauthenticated <- struct{}{}
		conn, err := b.listener.Accept()
		if err != nil {
			// Short of a closed listener this is a lack of descriptors, which passes.
			<-unauthenticated
			time.Sleep(10 * time.Millisecond)
			continue
		}
		clients.Go(func() {
			defer conn.Close()
			defer context.AfterFunc(ctx, func() { conn.Close() })()
			stream, ok := b.authenticate(ctx, conn)
			<-unauthenticated
			if ok {
				session(ctx, stream)
			}
		})
	}
}

func (b *Backend) authenticate(ctx context.Context, conn net.Conn) (*wire.Stream, bool) {
	input := &io.LimitedReader{R: conn, N: 2 * MaxAuthAttempts * MaxAuthSize}
	stream := wire.NewStream(input, conn)
	if conn.SetDeadline(time.Now().Add(AuthTimeout)) != nil || !admit(ctx, stream, b.token) {
		return nil, false
	}
	input.N = math.MaxInt64
	return stream, conn.SetDeadline(time.Time{}) == nil
}
