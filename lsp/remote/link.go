package remote

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/sbx-ls/sbx-ls/lsp/wire"
)

const (
	connectTimeout = 10 * time.Second
	// writeTimeout is how long a backend may take to accept one message before it counts as gone.
	writeTimeout = 30 * time.Second
)

// Target is a backend, as a bridge reaches it.
type Target struct {
	Address, Token string
	// TLS asks for it on loopback too. Anywhere else it is always used.
	TLS bool
	// Authorities are whom to trust for the backend's certificate. Nil means the system's.
	Authorities *x509.CertPool
}

// link is one authenticated connection.
type link struct {
	*wire.Stream
	conn net.Conn
}

// dial connects and authenticates. If the editor has sent initialize, it repeats that too.
func (t Target) dial(ctx context.Context, initialize jsonrpc2.RawMessage) (*link, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	plain, err := (&net.Dialer{KeepAliveConfig: keepAlive}).DialContext(ctx, "tcp", t.Address)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the remote backend: %w", err)
	}
	defer context.AfterFunc(ctx, func() { plain.Close() })()
	conn := plain
	if t.needsTLS(plain.RemoteAddr().(*net.TCPAddr).IP) {
		host, _, _ := net.SplitHostPort(t.Address) // it has just been dialled
		conn = tls.Client(plain, &tls.Config{ServerName: host, RootCAs: t.Authorities, MinVersion: tls.VersionTLS13})
	}
	l := &link{wire.NewStream(conn, conn), conn}
	err = exchange(ctx, l.Stream, methodAuth, encode(authParams{t.Token}))
	if err == nil && initialize != nil {
		err = exchange(ctx, l.Stream, protocol.MethodInitialize, initialize)
	}
	if err != nil {
		plain.Close()
		return nil, fmt.Errorf("the remote backend at %s: %w", t.Address, err)
	}
	return l, nil
}

func (t Target) needsTLS(peer net.IP) bool {
	return t.TLS || t.Authorities != nil || !peer.IsLoopback()
}

// send closes the link if the message cannot be written, which its reader then notices.
func (l *link) send(message jsonrpc2.Message) {
	err := l.conn.SetWriteDeadline(time.Now().Add(writeTimeout))
	if err == nil {
		_, err = l.Write(context.Background(), message)
	}
	if err != nil {
		l.conn.Close()
	}
}
