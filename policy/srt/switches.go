package srt

import (
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/srt/sandbox"
)

// lowerSwitches lists what weakens the sandbox or runs outside it.
func (s *settings) lowerSwitches() {
	for _, loophole := range [...]struct {
		os           policy.OS
		node         *syntax.Node
		consequences string
	}{
		{policy.Linux, s.root.Get("enableWeakerNestedSandbox"), "commands see the processes of the host in /proc"},
		{policy.Linux, s.root.Get("allowNestedUserNamespaces"), "a command can undo write denies in a namespace of its own"},
		{policy.MacOS, s.root.Get("enableWeakerNetworkIsolation"), "data can leave through the system's certificate service"},
		{policy.MacOS, s.root.Get("allowAppleEvents"), "commands can open and script apps outside the sandbox"},
	} {
		if node := loophole.node; node.IsTrue() && loophole.os == s.OS {
			origin := s.layer.AtKey(node)
			s.p.Escapes = append(s.p.Escapes, policy.Escape{Kind: policy.Loophole, Name: node.Key, Detail: loophole.consequences, Identity: node.Key, Origin: origin})
			if node.Key == "enableWeakerNetworkIsolation" {
				s.p.Network.MachServices = append(s.p.Network.MachServices, policy.Setting{Value: "com.apple.trustd.agent", Origin: origin})
			} else {
				s.note(origin, true, "`run` does not apply "+node.Key+", so it is stricter than srt.")
			}
		}
	}
	for _, program := range [...]*syntax.Node{
		s.root.Get("bwrapPath"), s.root.Get("socatPath"), s.root.Get("ripgrep", "command"),
		s.root.Get("seccomp", "applyPath"), s.root.Get("windows", "srtWin", "path"),
	} {
		if program.AsString() != "" {
			s.listProgram(program)
		}
	}
}

func (s *settings) listProgram(program *syntax.Node) {
	identity := []string{program.Text}
	for argument := range stringsIn(program.Parent.Get("args")) {
		identity = append(identity, argument.Text)
	}
	s.p.Escapes = append(s.p.Escapes, policy.Escape{
		Kind: policy.Program, Name: strings.Join(program.Path(), "."), Identity: strings.Join(identity, "\x00"),
		Detail: "srt trusts this program to build the sandbox; sbx-ls never runs it", Origin: s.layer.AtKey(program),
	})
}

// lowerLocalAccess reads the ways to reach this machine's own services, most of them for macOS alone.
func (s *settings) lowerLocalAccess(table *syntax.Node) {
	network := &s.p.Network
	network.AllUnixSockets = table.Get("allowAllUnixSockets").IsTrue()
	if s.OS == policy.Linux {
		s.remarkMacOnly(table)
		return
	}
	network.LocalBinding = table.Get("allowLocalBinding").IsTrue()
	for _, port := range table.Get("allowLocalPorts").Elements() {
		if number := intOf(port); number > 0 && number <= 65535 {
			network.LocalPorts = append(network.LocalPorts, number)
		}
	}
	for socket := range stringsIn(table.Get("allowUnixSockets")) {
		meant, origin := s.Locate(socket.Text, s.Dir), s.layer.At(socket)
		network.UnixSockets = append(network.UnixSockets, policy.Setting{Value: s.Resolve(meant), Origin: origin})
	}
	for service := range stringsIn(table.Get("allowMachLookup")) {
		network.MachServices = append(network.MachServices, policy.Setting{Value: service.Text, Origin: s.layer.At(service)})
	}
}

// remarkMacOnly reports the macOS keys whose absence on Linux makes commands fail there.
func (s *settings) remarkMacOnly(table *syntax.Node) {
	if sockets := table.Get("allowUnixSockets"); sandbox.NamesLinuxSocket(sockets) && !s.p.Network.AllUnixSockets {
		s.ignore(sockets, policy.Inert, "This list works only on macOS. On Linux srt cannot tell sockets apart, so it blocks these too. There the only switch is allowAllUnixSockets, which opens every one.").Local = true
	}
	for _, node := range [...]*syntax.Node{table.Get("allowLocalBinding"), table.Get("allowLocalPorts")} {
		if node.IsTrue() || len(node.Elements()) > 0 {
			ignored := s.ignore(node, policy.Inert, "This works only on macOS. On Linux a command has a network of its own: it can listen there, but it does not share this machine's ports.")
			ignored.Local, ignored.Mild = true, true
		}
	}
}
