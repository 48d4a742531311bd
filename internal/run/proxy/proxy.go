// Package proxy is a command's only way out under a filtered network: an HTTP/1 and CONNECT proxy
// that applies a policy's host rules. It does not open TLS.
//
// It speaks the little HTTP that it needs by itself, because linking net/http would add to the
// start-up time and memory of every sbx-ls command.
package proxy

import (
	"bufio"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"strings"
	"sync"
	"time"

	"github.com/sbx-ls/sbx-ls/policy"
)

// MaxConnections bounds the connections served at once. Further ones wait.
const MaxConnections = 512

const (
	requestTimeout = 30 * time.Second
	dialTimeout    = 15 * time.Second
	// lingerTimeout is how long a client may go on sending once it has its answer. Closing on
	// unread data could destroy that answer.
	lingerTimeout = time.Second
	user          = "sbx-ls"
)

// Resolver looks names up. *net.Resolver is one.
type Resolver interface {
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// Refusal is a request that the policy denied.
type Refusal struct {
	Host string
	Port int
	policy.Decision
}

// Server is the proxy of one run.
type Server struct {
	network  *policy.Network
	resolver Resolver
	refused  func(Refusal)
	// password keeps other local programs from using the run's access.
	password string
}

// New returns a proxy that tells refused, from any goroutine, of each request that it denies.
func New(network *policy.Network, resolver Resolver, refused func(Refusal)) *Server {
	return &Server{network, resolver, refused, rand.Text()}
}

// Serve answers on a listener until stop is called, which closes it and every connection.
func (s *Server) Serve(listener net.Listener) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	slots := make(chan struct{}, MaxConnections)
	serving.Go(func() {
		for {
			client, err := listener.Accept()
			if errors.Is(err, net.ErrClosed) {
				return
			}
			if err != nil {
				// Most likely we are out of descriptors for the moment.
				time.Sleep(10 * time.Millisecond)
				continue
			}
			slots <- struct{}{}
			serving.Go(func() {
				defer func() { <-slots }()
				defer closeWith(ctx, client)()
				s.handle(ctx, client)
			})
		}
	})
	return func() {
		cancel()
		listener.Close()
		serving.Wait()
	}
}

// closeWith closes a connection when ctx ends, or sooner when the result is called.
func closeWith(ctx context.Context, conn net.Conn) func() {
	stop := context.AfterFunc(ctx, func() { conn.Close() })
	return func() {
		stop()
		conn.Close()
	}
}

// handle serves one request, so that every request is judged.
func (s *Server) handle(ctx context.Context, client net.Conn) {
	_ = client.SetReadDeadline(time.Now().Add(requestTimeout))
	from := bufio.NewReader(client)
	req, err := readRequest(from)
	if err != nil {
		reject(client, "400 Bad Request", "", err.Error())
		return
	}
	_ = client.SetReadDeadline(time.Time{})
	if !s.admits(req.authorization) {
		reject(client, "407 Proxy Authentication Required", "Proxy-Authenticate: Basic realm=\"sbx-ls\"\r\n", "the proxy needs the password in HTTP_PROXY")
		return
	}
	upstream, err := s.connect(ctx, req)
	if refusal := (*Refusal)(nil); errors.As(err, &refusal) {
		s.refused(*refusal)
		reject(client, "403 Forbidden", "X-Proxy-Error: blocked-by-allowlist\r\n", refusal.Error())
		return
	}
	if err != nil {
		reject(client, "502 Bad Gateway", "", err.Error())
		return
	}
	defer closeWith(ctx, upstream)()
	if req.method == "CONNECT" {
		tunnel(client, from, upstream)
	} else {
		req.upgrade = req.upgrade && !s.network.ReadOnlyHTTP
		forward(req, client, from, upstream)
	}
}

func (s *Server) admits(authorization string) bool {
	scheme, credentials, _ := strings.Cut(authorization, " ")
	wanted := base64.StdEncoding.EncodeToString([]byte(user + ":" + s.password))
	return strings.EqualFold(scheme, "Basic") && subtle.ConstantTimeCompare([]byte(credentials), []byte(wanted)) == 1
}

func reject(client net.Conn, status, headers, message string) {
	body := "sbx-ls: " + message + "\n"
	fmt.Fprintf(client, "HTTP/1.1 %s\r\n%sContent-Type: text/plain; charset=utf-8\r\nContent-Length: %d\r\nConnection: close\r\n\r\n%s", status, headers, len(body), body)
	linger(client)
	_, _ = io.Copy(io.Discard, client)
}

func linger(client net.Conn) {
	closeWrite(client)
	_ = client.SetReadDeadline(time.Now().Add(lingerTimeout))
}

func closeWrite(conn net.Conn) {
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		_ = half.CloseWrite()
	}
}
