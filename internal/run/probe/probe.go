// Package probe lets this binary serve as the command that tries a sandbox out, so that a self-test
// needs no other program.
package probe

import (
	"bufio"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Kind is what a probe tries to do with its target.
type Kind string

// The kinds of probe.
const (
	Read   Kind = "read"
	Write  Kind = "write"
	Rename Kind = "rename"
	// Connect dials HOST:PORT itself, Proxy asks HTTP_PROXY to, and Socket dials a Unix socket.
	Connect Kind = "connect"
	Proxy   Kind = "proxy"
	Socket  Kind = "socket"
)

// Probe is one attempt.
type Probe struct {
	Kind   Kind
	Target string
}

const (
	marker  = "--as-sandbox-probe"
	timeout = 3 * time.Second
)

func init() {
	if len(os.Args) < 2 || os.Args[1] != marker {
		return
	}
	for _, argument := range os.Args[2:] {
		kind, target, _ := strings.Cut(argument, "=")
		fmt.Println(Probe{Kind(kind), target}.try() == nil)
	}
	os.Exit(0)
}

// Command returns the command line that tries each probe in turn.
func Command(probes []Probe) ([]string, error) {
	self, err := os.Executable()
	argv := []string{self, marker}
	for _, probe := range probes {
		argv = append(argv, string(probe.Kind)+"="+probe.Target)
	}
	return argv, err
}

// Results reads from that command's output whether each probe succeeded.
func Results(output string) (succeeded []bool) {
	for _, word := range strings.Fields(output) {
		succeeded = append(succeeded, word == "true")
	}
	return succeeded
}

func (p Probe) try() error {
	switch p.Kind {
	case Read:
		_, err := os.ReadFile(p.Target)
		return err
	case Write:
		return errors.Join(os.MkdirAll(filepath.Dir(p.Target), 0o700), os.WriteFile(p.Target, []byte("probe\n"), 0o600))
	case Rename:
		return os.Rename(p.Target, p.Target+".moved")
	case Proxy:
		return throughProxy(p.Target)
	case Socket:
		return dial("unix", p.Target)
	default:
		return dial("tcp", p.Target)
	}
}

func dial(network, address string) error {
	conn, err := net.DialTimeout(network, address, timeout)
	if err != nil {
		return err
	}
	return conn.Close()
}

func throughProxy(target string) error {
	proxy, err := url.Parse(os.Getenv("HTTP_PROXY"))
	if err != nil {
		return err
	}
	conn, err := net.DialTimeout("tcp", proxy.Host, timeout)
	if err != nil {
		return err
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(timeout))
	credentials := base64.StdEncoding.EncodeToString([]byte(proxy.User.String()))
	fmt.Fprintf(conn, "CONNECT %s HTTP/1.1\r\nProxy-Authorization: Basic %s\r\n\r\n", target, credentials)
	if status, _ := bufio.NewReader(conn).ReadString('\n'); !strings.Contains(status, " 200 ") {
		return errors.New(status)
	}
	return nil
}
