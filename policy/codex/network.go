package codex

import (
	"net"
	"path"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/policy"
)

// proxyFeature returns features.network_proxy, and its switch: the node itself, or its enabled key.
func (l *loader) proxyFeature() (feature, enabled *syntax.Node) {
	feature = l.config.Get("features", "network_proxy")
	if feature.Is(syntax.Table) {
		return feature, feature.Get("enabled")
	}
	return feature, feature
}

// networkSwitch reports whether commands have any network, and what says so.
func (l *loader) networkSwitch() (bool, policy.Origin) {
	p := &l.posture
	var node *syntax.Node
	switch {
	case p.network != nil:
		return true, *p.network
	case p.mode == fullAccess:
		return true, p.origin
	case p.mode == workspaceWrite:
		node = p.options.Get("network_access")
	case p.mode == "":
		node = l.profile.Get("network", "enabled")
	}
	return node.IsTrue(), l.at(node)
}

func (l *loader) lowerNetwork() {
	network := &l.policy.Network
	on, origin := l.networkSwitch()
	feature, enabled := l.proxyFeature()
	switch network.Origin = origin; {
	case !on:
	case l.posture.mode == fullAccess || !enabled.IsTrue():
		network.Mode = policy.NetworkOpen
	default:
		l.lowerProxy(merge(l.profile.Get("network"), tableOrNil(feature)))
	}
}

func tableOrNil(node *syntax.Node) *syntax.Node {
	if !node.Is(syntax.Table) {
		return nil
	}
	return node
}

func (l *loader) lowerProxy(settings *syntax.Node) {
	network := &l.policy.Network
	network.Mode, network.Unlisted = policy.NetworkFiltered, policy.Deny
	network.ReadOnlyHTTP = stringOf(settings.Get("mode")) == "limited"
	network.LocalBinding = settings.Get("allow_local_binding").IsTrue()
	network.LocalByWildcard = network.LocalBinding
	network.AllUnixSockets = settings.Get("dangerously_allow_all_unix_sockets").IsTrue()
	for _, verdict := range [...]policy.Verdict{policy.Allow, policy.Deny} {
		for _, domain := range settings.Get("domains").Members() {
			if stringOf(domain) == verdict.String() {
				for _, host := range hostPatterns(domain.Key) {
					network.Hosts = append(network.Hosts, policy.HostRule{Host: host, Verdict: verdict, Origin: l.atKey(domain)})
				}
			}
		}
	}
	for _, socket := range settings.Get("unix_sockets").Members() {
		switch {
		case stringOf(socket) != "allow":
		case path.IsAbs(socket.Key):
			network.UnixSockets = append(network.UnixSockets, policy.Setting{Value: l.Resolve(path.Clean(socket.Key)), Origin: l.atKey(socket)})
		default:
			l.cannotStart(l.atKey(socket), "Codex loads this, but no thread starts: a Unix socket needs an absolute path, and ~ is not expanded.").Local = false
		}
	}
}

// hostPatterns translates a key of domains. A port is dropped, and "**." adds the domain itself to its subdomains.
func hostPatterns(spelled string) []string {
	host := strings.TrimSpace(spelled)
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	host = policy.NormalizeHost(host)
	if apex, ok := strings.CutPrefix(host, "**."); ok {
		return []string{apex, "*." + apex}
	}
	return []string{strings.ReplaceAll(host, "**", "*")}
}
