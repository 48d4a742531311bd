package seatbelt

import (
	"fmt"
	"path"

	"github.com/sbx-ls/sbx-ls/policy"
)

func (g *generator) printNetwork() {
	network := &g.policy.Network
	g.section("Network")
	switch {
	case network.Mode == policy.NetworkOpen:
		g.remark("Open to every host and Unix socket", network.Origin)
		g.unfiltered("allow network-outbound network-inbound network-bind")
	case network.Mode == policy.NetworkFiltered && g.ProxyPort != 0:
		g.remark("Seatbelt cannot name hosts, so only the proxy that filters them is reachable", network.Origin)
		g.clause("allow network-outbound", g.loopbackPort(g.ProxyPort))
	default:
		g.remark("No other machine is reachable", network.Origin)
	}
	if network.Mode != policy.NetworkOpen {
		g.printLoopback()
	}
	g.printUnixSockets()
}

func (g *generator) loopbackPort(port int) filter {
	if port < 1 || port > 65535 {
		g.refuse(fmt.Sprintf("%d is not a port", port), g.policy.Network.Origin)
	}
	return filter{code: fmt.Sprintf(`(remote ip "localhost:%d")`, port)}
}

// printLoopback never puts a local filter on network-outbound: that would admit every destination.
func (g *generator) printLoopback() {
	network := &g.policy.Network
	var ports []filter
	for _, port := range network.LocalPorts {
		ports = append(ports, g.loopbackPort(port).noted("A port on this machine", network.Origin))
	}
	g.clause("allow network-outbound", ports...)
	if network.LocalBinding {
		g.remark("Listening on, and connecting to, this machine's own ports", network.Origin)
		g.clause("allow network-bind", filter{code: `(local ip "*:*")`})
		g.clause("allow network-inbound", filter{code: `(local ip "localhost:*")`})
		g.clause("allow network-outbound", filter{code: `(remote ip "localhost:*")`})
	}
}

func (g *generator) printUnixSockets() {
	network := &g.policy.Network
	var sockets []filter
	switch {
	case network.Mode == policy.NetworkOpen:
	case network.AllUnixSockets:
		sockets = append(sockets, filter{code: `(subpath "/")`}.noted("Every Unix socket", network.Origin))
	case len(network.UnixSockets) == 0:
		return
	default:
		for _, socket := range network.UnixSockets {
			if !path.IsAbs(socket.Value) {
				g.refuse(fmt.Sprintf("the socket %q is not an absolute path", socket.Value), socket.Origin)
				return
			}
			resolved := g.Disk.Resolve(path.Clean(socket.Value))
			sockets = append(sockets, g.test("subpath", "UNIX_SOCKET_PATH", resolved).noted(g.policy.Display(resolved), socket.Origin))
		}
	}
	g.clause("allow system-socket", filter{code: "(socket-domain AF_UNIX)"})
	g.clause("allow network-outbound network-bind", sockets...)
	// A folder that the agent hides of its own accord holds its control sockets.
	var hidden []filter
	for _, r := range g.reads {
		if !r.allows() && r.Ops == policy.ReadWrite && r.Origin == policy.BuiltIn && r.isTree() && !r.coversEverything() {
			hidden = append(hidden, g.test("subpath", "UNREADABLE", r.Pattern.Base).noted(g.describe(r), r.Origin))
		}
	}
	g.clause("deny network-outbound", hidden...)
}
