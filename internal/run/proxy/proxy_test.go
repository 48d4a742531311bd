package proxy

import (
	"bufio"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sbx-ls/sbx-ls/policy"
)

// fixture is a proxy and an origin server on loopback. Every name under .test resolves to that
// server, and no other is looked up.
type fixture struct {
	*Server
	address string
	port    int

	mu       sync.Mutex
	lookups  []string
	requests []string
	refusals []Refusal
}

func record[T any](f *fixture, list *[]T, item T) {
	f.mu.Lock()
	defer f.mu.Unlock()
	*list = append(*list, item)
}

func (f *fixture) LookupNetIP(_ context.Context, _, host string) ([]netip.Addr, error) {
	record(f, &f.lookups, host)
	if !strings.HasSuffix(host, ".test") {
		return nil, errors.New("no such host")
	}
	return []netip.Addr{netip.MustParseAddr("::ffff:127.0.0.1")}, nil
}

func newFixture(t *testing.T, network policy.Network) *fixture {
	f := &fixture{}
	origin := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		host, _, _ := net.SplitHostPort(r.Host)
		line := strings.TrimSpace(fmt.Sprintf("%s %s%s %s%s", r.Method, host, r.RequestURI, body, r.Header.Get("Proxy-Authorization")))
		record(f, &f.requests, line)
		fmt.Fprint(w, line)
	}))
	t.Cleanup(origin.Close)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	network.Mode = policy.NetworkFiltered
	f.Server = New(&network, f, func(r Refusal) { record(f, &f.refusals, r) })
	f.address, f.port = listener.Addr().String(), origin.Listener.Addr().(*net.TCPAddr).Port
	t.Cleanup(f.Serve(listener))
	return f
}

// exchange sends raw text, with {PORT} and {AUTH} filled in, and returns all that comes back.
func (f *fixture) exchange(t *testing.T, text string) string {
	t.Helper()
	conn, err := net.Dial("tcp", f.address)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	authorization := "Proxy-Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+f.password))
	_, _ = io.WriteString(conn, strings.NewReplacer("{PORT}", fmt.Sprint(f.port), "{AUTH}", authorization, "\n", "\r\n").Replace(text))
	answer, _ := io.ReadAll(conn)
	return string(answer)
}

func rules(spelled ...string) (hosts []policy.HostRule) {
	for _, host := range spelled {
		rule := policy.HostRule{Host: strings.TrimPrefix(host, "!"), Verdict: policy.Allow}
		if rule.Host != host {
			rule.Verdict = policy.Deny
		}
		hosts = append(hosts, rule)
	}
	return hosts
}

func TestHostRules(t *testing.T) {
	loopback := []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8")}
	for _, c := range []struct {
		name    string
		network policy.Network
		host    string
		refusal string
	}{
		{"listed", policy.Network{Hosts: rules("*.a.test", "127.0.0.1")}, "WWW.a.test.", ""},
		{"unlisted", policy.Network{Hosts: rules("*.a.test", "127.0.0.1")}, "a.test", "no entry"},
		{"deny wins", policy.Network{Hosts: rules("*.a.test", "127.0.0.1", "!x.a.test")}, "x.a.test", "is denied"},
		{"a prompt is a no", policy.Network{Unlisted: policy.Ask}, "a.test", "asks"},
		{"a name that leads home", policy.Network{Hosts: rules("a.test")}, "a.test", "local address 127.0.0.1"},
		{"a wildcard is no entry", policy.Network{Hosts: rules("*")}, "a.test", "local address"},
		{"nor for an address", policy.Network{Hosts: rules("*")}, "127.0.0.1", "no entry"},
		{"nor is letting unlisted hosts through", policy.Network{Unlisted: policy.Allow}, "127.0.0.1", "local address"},
		{"localhost opens no other name", policy.Network{Hosts: rules("a.test", "localhost")}, "a.test", "local address"},
		{"nor closes one", policy.Network{Hosts: rules("*", "!localhost"), LocalByWildcard: true}, "a.test", ""},
		{"an address that opens only itself", policy.Network{Hosts: rules("a.test", "127.0.0.1"), LocalOnlyAsSpelled: true}, "a.test", "local address"},
		{"that address", policy.Network{Hosts: rules("127.0.0.1"), LocalOnlyAsSpelled: true}, "127.0.0.1", ""},
		{"localhost itself", policy.Network{Hosts: rules("localhost")}, "localhost", ""},
		{"a mapped address", policy.Network{Hosts: rules("*", "!127.0.0.1"), LocalByWildcard: true}, "[::ffff:127.0.0.1]", "is denied"},
		{"local by wildcard", policy.Network{Hosts: rules("*"), LocalByWildcard: true}, "a.test", ""},
		{"a denied address", policy.Network{Hosts: rules("*", "!127.0.0.1"), LocalByWildcard: true}, "a.test", "resolves to 127.0.0.1"},
		{"a denied range", policy.Network{Hosts: rules("*"), LocalByWildcard: true, DeniedAddresses: loopback}, "a.test", "denied address"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFixture(t, c.network)
			for _, request := range []string{
				"GET http://" + c.host + ":{PORT}/ HTTP/1.1\n{AUTH}\n\n",
				"CONNECT " + c.host + ":{PORT} HTTP/1.1\n{AUTH}\n\nGET / HTTP/1.0\n\n",
			} {
				answer := f.exchange(t, request)
				if !strings.Contains(answer, cmp.Or(c.refusal, "\r\n\r\nGET ")) || strings.Contains(answer, " 403 ") != (c.refusal != "") {
					t.Errorf("%q gave %q", request, answer)
				}
			}
			f.mu.Lock()
			defer f.mu.Unlock()
			if c.refusal != "" && (len(f.refusals) != 2 || f.requests != nil) {
				t.Errorf("refusals %v, requests %v", f.refusals, f.requests)
			}
			if len(f.lookups) > 2 || f.lookups != nil && f.network.Decide(c.host, f.port).Verdict != policy.Allow {
				t.Errorf("looked up %v", f.lookups)
			}
		})
	}
}

// An address is only judged here, never dialled.
func TestOnlyPublicAddressesNeedNoEntry(t *testing.T) {
	server := New(&policy.Network{Mode: policy.NetworkFiltered, Hosts: rules("a.test")}, nil, nil)
	for address, want := range map[string]policy.Verdict{"203.0.113.7": policy.Allow, "10.1.2.3": policy.Deny, "fe80::1%lo": policy.Deny, "0.0.0.0": policy.Deny} {
		if got := server.decideAddress(&request{host: "a.test", port: 443}, netip.MustParseAddr(address)).Verdict; got != want {
			t.Errorf("%s: %v", address, got)
		}
	}
}

func TestWhatReachesTheOrigin(t *testing.T) {
	const get, post = "GET http://a.test:{PORT}", "POST http://a.test:{PORT}/ HTTP/1.1\n{AUTH}\n"
	for _, c := range []struct {
		name, request, status, reached string
		readOnly                       bool
	}{
		{"no password", get + " HTTP/1.1\n\n", "407", "", false},
		{"a wrong password", get + " HTTP/1.1\nProxy-Authorization: Basic eDp5\n\n", "407", "", false},
		{"another Host header", get + "?q HTTP/1.1\n{AUTH}\nHost: b.test\n\n", "200", "GET a.test/?q", false},
		{"a body", post + "Content-Length: 4\n\ndata", "200", "POST a.test/ data", false},
		{"a chunked body", post + "Transfer-Encoding: chunked\n\n2;x\nda\n2\nta\n0\nTrailer: x\n\n", "200", "POST a.test/ data", false},
		{"two lengths", post + "Content-Length: 4\nTransfer-Encoding: chunked\n\n", "400", "", false},
		{"a space before the colon", post + "Content-Length : 4\n\n", "400", "", false},
		{"a name in the user's place", "GET http://a.test:{PORT}@b.test/ HTTP/1.1\n{AUTH}\n\n", "400", "", false},
		{"an address as one number", "CONNECT 2130706433:{PORT} HTTP/1.1\n{AUTH}\n\n", "400", "", false},
		{"endless headers", get + " HTTP/1.1\n" + strings.Repeat("X: y\n", MaxHeaderBytes/4), "400", "", false},
		{"read-only POST", post + "Content-Length: 0\n\n", "403", "", true},
		{"read-only CONNECT", "CONNECT a.test:{PORT} HTTP/1.1\n{AUTH}\n\n", "403", "", true},
		{"read-only with a POST behind", get + "/ HTTP/1.1\n{AUTH}\n\nPOST / HTTP/1.1\nHost: a.test\nContent-Length: 0\n\n", "200", "GET a.test/", true},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := newFixture(t, policy.Network{Hosts: rules("*"), LocalByWildcard: true, ReadOnlyHTTP: c.readOnly})
			answer := f.exchange(t, c.request)
			f.mu.Lock()
			defer f.mu.Unlock()
			if !strings.HasPrefix(answer, "HTTP/1.1 "+c.status) || strings.Join(f.requests, "\n") != c.reached {
				t.Errorf("answer %q, reached %q", answer, f.requests)
			}
		})
	}
}

func TestRealClientThroughTheEnvironment(t *testing.T) {
	f := newFixture(t, policy.Network{Hosts: rules("a.test", "127.0.0.1")})
	environ := f.Environment(int(netip.MustParseAddrPort(f.address).Port())).Apply([]string{"NO_PROXY=*"})
	if !slices.Contains(environ, "NO_PROXY=") {
		t.Errorf("an allowed loopback host would bypass the proxy: %v", environ)
	}
	address, err := url.Parse(strings.TrimPrefix(environ[0], "HTTP_PROXY="))
	if err != nil {
		t.Fatal(err)
	}
	client, large := &http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(address)}}, strings.Repeat("x", 3<<20)
	for range 3 {
		request, _ := http.NewRequest("PUT", fmt.Sprintf("http://a.test:%d/up", f.port), io.MultiReader(strings.NewReader(large)))
		request.Header.Set("Expect", "100-continue")
		response, err := client.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		body, err := io.ReadAll(response.Body)
		response.Body.Close()
		if err != nil || string(body) != "PUT a.test/up "+large {
			t.Fatalf("%v: %.60q", err, body)
		}
	}
}

func FuzzReadRequest(f *testing.F) {
	f.Add("POST http://a.test:80/x HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nx\r\n0\r\n\r\n")
	f.Add("CONNECT [::1]:443 HTTP/1.0\nUpgrade: websocket\n\n")
	f.Fuzz(func(t *testing.T, text string) {
		from := bufio.NewReader(strings.NewReader(text))
		req, err := readRequest(from)
		if err != nil {
			return
		}
		if req.host != policy.NormalizeHost(req.host) || strings.ContainsAny(req.authority+req.resource+strings.Join(req.headers, ""), "\r\n") {
			t.Errorf("%+v", req)
		}
		_ = copyBody(io.Discard, from, req)
	})
}
