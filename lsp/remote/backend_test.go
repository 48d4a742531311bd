package remote_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/sbx-ls/sbx-ls/internal/testkit"
	"github.com/sbx-ls/sbx-ls/lsp/lsptest"
	"github.com/sbx-ls/sbx-ls/lsp/remote"
)

func direct(t *testing.T, address string) *lsptest.Editor {
	conn := must(net.Dial("tcp", address))
	t.Cleanup(func() { conn.Close() })
	return lsptest.New(t, conn, conn)
}

func TestNothingIsServedBeforeAuth(t *testing.T) {
	t.Parallel()
	address, _ := startBackend(t, token, nil)
	e := direct(t, address)
	failsWith(t, e.Response(e.Send("initialize", M{"capabilities": M{}})).Err, "unauthorized")
	failsWith(t, e.Response(e.Send("auth", M{"token": token + "!"})).Err, "invalid token")
	testkit.Contains(t, e.Call("auth", M{"token": token}), `"ok":true`)
	e.Initialize(M{"capabilities": M{}, "padding": strings.Repeat("x", 100*remote.MaxAuthSize)})
}

func TestLimitsBeforeAuth(t *testing.T) {
	t.Parallel()
	address, _ := startBackend(t, token, nil)
	for name, misbehave := range map[string]func(e *lsptest.Editor){
		"attempts": func(e *lsptest.Editor) {
			for _, params := range []any{nil, M{}, M{"token": ""}} {
				failsWith(e.T.(*testing.T), e.Response(e.Send("auth", params)).Err, "invalid token")
			}
		},
		"notifications": func(e *lsptest.Editor) {
			for range remote.MaxAuthAttempts {
				e.Notify("auth", M{"token": token})
			}
		},
		"size": func(e *lsptest.Editor) {
			e.Send("auth", M{"token": token, "more": strings.Repeat("x", remote.MaxAuthSize)})
		},
		"no header": func(e *lsptest.Editor) { _, _ = io.WriteString(e.Raw, strings.Repeat("x", 100*remote.MaxAuthSize)) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := direct(t, address)
			misbehave(e)
			e.Send("auth", M{"token": token})
			e.Await(lsptest.Closed, nil)
			for _, answer := range e.Take("") {
				if strings.Contains(string(answer), "ok") {
					t.Error("it got in")
				}
			}
		})
	}
}

func TestASilentClientIsDropped(t *testing.T) {
	t.Parallel()
	address, _ := startBackend(t, token, nil)
	direct(t, address).Await(lsptest.Closed, nil)
}

func TestAWrongTokenEndsTheBridge(t *testing.T) {
	t.Parallel()
	address, _ := startBackend(t, token, nil)
	_, ended := bridged(t, remote.Target{Address: address, Token: "guess"})
	failsWith(t, <-ended, "invalid token")
}

// Both refusals come before any socket is opened.
func TestListeningNeedsATokenAndOffLoopbackTLS(t *testing.T) {
	_, err := remote.Listen(t.Context(), "127.0.0.1:0", "", nil)
	failsWith(t, err, "token")
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		_, err = remote.Listen(t.Context(), address, token, nil)
		failsWith(t, err, "needs TLS")
	}
}

func selfSigned() (*tls.Certificate, *x509.CertPool) {
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	encoded := must(x509.CreateCertificate(rand.Reader, template, template, public, private))
	pool := x509.NewCertPool()
	pool.AddCert(must(x509.ParseCertificate(encoded)))
	return &tls.Certificate{Certificate: [][]byte{encoded}, PrivateKey: private}, pool
}

func TestTLS(t *testing.T) {
	t.Parallel()
	certificate, trusted := selfSigned()
	_, other := selfSigned()
	address, _ := startBackend(t, token, certificate)
	e, _ := bridged(t, remote.Target{Address: address, Token: token, Authorities: trusted})
	e.Initialize(M{"capabilities": M{}})

	_, ended := bridged(t, remote.Target{Address: address, Token: token, Authorities: other})
	failsWith(t, <-ended, "certificate")
	_, ended = bridged(t, remote.Target{Address: address, Token: token})
	failsWith(t, <-ended, "no answer to auth")
}

func TestClientsHaveTheirOwnBuffers(t *testing.T) {
	t.Parallel()
	address, tree := startBackend(t, token, nil)
	uri := lsptest.URI(tree.Path(userConfig))
	first, ended := bridged(t, remote.Target{Address: address, Token: token})
	second, _ := bridged(t, remote.Target{Address: address, Token: token})
	first.Initialize(M{"capabilities": M{}})
	second.Initialize(M{"capabilities": M{}})
	first.Open(uri, "sandbox_mode = \"read-only\"")
	testkit.Contains(t, first.Execute("posture", M{"uri": uri}), "read-only")
	testkit.Contains(t, second.Execute("posture", M{"uri": uri}), "workspace-write")

	first.Call("shutdown", nil)
	first.Notify("exit", nil)
	if err := <-ended; err != nil {
		t.Error(err)
	}
	testkit.Contains(t, second.Execute("posture", M{"uri": uri}), "workspace-write")
}
