package proxy

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/sbx-ls/sbx-ls/policy"
)

// Environment returns the steps that send a command's tools to the proxy, on the loopback port at
// which the command finds it.
func (s *Server) Environment(port int) (steps policy.Environment) {
	set := func(name, value string) {
		steps = append(steps, policy.EnvStep{Action: policy.EnvSet, Names: []string{name}, Value: value, Origin: policy.Ours})
	}
	address := "http://" + user + ":" + s.password + "@127.0.0.1:" + strconv.Itoa(port)
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"} {
		set(name, address)
		set(strings.ToLower(name), address)
	}
	// A command talks to its own servers directly, unless the rules are about this machine's.
	direct := "localhost,127.0.0.1,::1"
	if slices.ContainsFunc(s.network.Hosts, namesLoopback) {
		direct = ""
	}
	set("NO_PROXY", direct)
	set("no_proxy", direct)
	set("NODE_USE_ENV_PROXY", "1")
	return steps
}

func namesLoopback(rule policy.HostRule) bool {
	address, err := netip.ParseAddr(rule.Host)
	return rule.Host == "localhost" || err == nil && address.IsLoopback()
}
