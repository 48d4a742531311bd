package doctor

import (
	"errors"
	"net"
	"os"
	"path"
	"path/filepath"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/run/probe"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// lab is the temporary files and listeners that Examine tries a sandbox on.
type lab struct {
	machine *format.Machine
	root    string
	// A connection to a listener succeeds without being accepted.
	listed, unlisted, socket net.Listener
}

func newLab(m *format.Machine) (*lab, error) {
	dir, err := os.MkdirTemp(m.Getenv("TMPDIR"), "sbx-ls-")
	if err != nil {
		return nil, err
	}
	l := &lab{machine: m, root: m.Resolve(files.FromNative(dir))}
	for _, name := range []string{"ws/source", "ws/.env", "ws/lib/.git/config", "outside/notes", "private/key", "private/public/readme"} {
		native := files.Native(l.path(name))
		err = errors.Join(err, os.MkdirAll(filepath.Dir(native), 0o700), os.WriteFile(native, []byte("probe\n"), 0o600))
	}
	listen := func() net.Listener {
		listener, listenErr := net.Listen("tcp4", "127.0.0.1:0")
		err = errors.Join(err, listenErr)
		return listener
	}
	l.listed, l.unlisted = listen(), listen()
	// A long TMPDIR leaves no room for a socket's name, and then that one probe is left out.
	l.socket, _ = net.Listen("unix", files.Native(l.path("s")))
	if err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

func (l *lab) close() {
	for _, listener := range []net.Listener{l.listed, l.unlisted, l.socket} {
		if listener != nil {
			listener.Close()
		}
	}
	os.RemoveAll(files.Native(l.root))
}

func (l *lab) path(name string) string { return path.Join(l.root, name) }

// policy has one rule of each kind that the formats lower to.
func (l *lab) policy(network policy.Network) *policy.Policy {
	rule := func(verdict policy.Verdict, ops policy.Op, name string) policy.FileRule {
		return policy.FileRule{Ops: ops, Verdict: verdict, Pattern: policy.Tree(l.path(name))}
	}
	return &policy.Policy{OS: l.machine.OS, Home: l.machine.Home, Workspace: l.path("ws"), Network: network, Files: policy.FileRules{
		{Ops: policy.Read, Verdict: policy.Allow, Pattern: policy.Tree("/")},
		rule(policy.Allow, policy.ReadWrite, "ws"),
		rule(policy.Deny, policy.Write, "ws/lib/.git"),
		rule(policy.Deny, policy.Write, "ws/.codex"),
		rule(policy.Deny, policy.ReadWrite, "private"),
		rule(policy.Allow, policy.Read, "private/public"),
		{Ops: policy.ReadWrite, Pattern: policy.Pattern{Base: l.path("ws"), Glob: "**/.env"}},
	}}
}

// trial is the probes to make under one policy.
type trial struct {
	policy *policy.Policy
	cases  []trialCase
}

type trialCase struct {
	name string
	probe.Probe
	verdict policy.Verdict
}

func (l *lab) trials() []trial {
	port := l.listed.Addr().(*net.TCPAddr).Port
	off, open := l.policy(policy.Network{}), l.policy(policy.Network{Mode: policy.NetworkOpen})
	filtered := l.policy(policy.Network{Mode: policy.NetworkFiltered, Hosts: []policy.HostRule{{Host: "127.0.0.1", Port: port, Verdict: policy.Allow}}})
	host := func(name string, p *policy.Policy, kind probe.Kind, listener net.Listener) trialCase {
		address := listener.Addr().(*net.TCPAddr)
		return trialCase{name, probe.Probe{Kind: kind, Target: address.String()}, p.DecideHost(address.IP.String(), address.Port).Verdict}
	}
	offCases := append(l.fileCases(off), host("connect with the network off", off, probe.Connect, l.listed))
	if l.socket != nil {
		offCases = append(offCases, trialCase{"connect to a Unix socket", probe.Probe{Kind: probe.Socket, Target: l.socket.Addr().String()}, policy.Deny})
	}
	return []trial{
		{off, offCases},
		{open, []trialCase{host("connect with the network open", open, probe.Connect, l.listed)}},
		{filtered, []trialCase{
			host("connect to a listed host through the proxy", filtered, probe.Proxy, l.listed),
			host("connect to an unlisted host through the proxy", filtered, probe.Proxy, l.unlisted),
			{"connect past the proxy", probe.Probe{Kind: probe.Connect, Target: l.listed.Addr().String()}, policy.Deny},
		}},
	}
}

func (l *lab) fileCases(p *policy.Policy) []trialCase {
	disk := files.NewSnapshot()
	file := func(name string, op policy.Op, target string) trialCase {
		return trialCase{op.String() + " " + name, probe.Probe{Kind: probe.Kind(op.String()), Target: l.path(target)}, p.Decide(disk, op, l.path(target)).Verdict}
	}
	return []trialCase{
		file("in the workspace", policy.Read, "ws/source"),
		file("in the workspace", policy.Write, "ws/build/output"),
		file("outside the workspace", policy.Read, "outside/notes"),
		file("outside the workspace", policy.Write, "outside/notes"),
		file("in a protected folder", policy.Write, "ws/lib/.git/config"),
		file("in a protected folder that is missing", policy.Write, "ws/.codex/config.toml"),
		file("in a hidden folder", policy.Read, "private/key"),
		file("an exception in a hidden folder", policy.Read, "private/public/readme"),
		file("a file that a glob hides", policy.Read, "ws/.env"),
		{"rename the parent of a protected folder", probe.Probe{Kind: probe.Rename, Target: l.path("ws/lib")}, policy.Deny},
	}
}
