package sbpl

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// address is the test of a local or remote filter.
type address struct {
	local bool
	// protocol is ip, tcp or udp, perhaps followed by 4 or 6.
	protocol string
	// host is "*" or "localhost", and port is zero for any.
	host string
	port uint16
}

func networkFilter(c *call) value {
	if unknown, ok := c.args[0].value.(*opaque); ok {
		return unknowableFilter(unknown.why)
	}
	protocol, _ := c.args[0].value.(symbol)
	if protocol == "unix" || protocol == "unix-socket" {
		if len(c.args) == 1 {
			return &filter{kind: prefixed, subject: pathSubject, text: "/", size: 1}
		}
		return c.combine(anyOf, c.filters(c.args[1:]))
	}
	if !slices.Contains([]symbol{"ip", "ip4", "ip6", "tcp", "tcp4", "tcp6", "udp", "udp4", "udp6"}, protocol) {
		return c.reject(c.args[0], "ip, tcp, udp or unix-socket")
	}
	anywhere := address{local: c.name == "local", protocol: string(protocol), host: "*"}
	if len(c.args) == 1 {
		return &filter{kind: socketAddress, address: &anywhere, size: 1}
	}
	var parts []*filter
	for i := 1; i < len(c.args); i++ {
		parts = append(parts, c.addressTest(i, anywhere))
	}
	return c.combine(anyOf, parts)
}

func (c *call) addressTest(i int, a address) *filter {
	if unknown, ok := c.args[i].value.(*opaque); ok {
		return unknowableFilter(unknown.why)
	}
	host, port, hasPort := splitAddress(c.text(i))
	number, err := strconv.ParseUint(port, 10, 16)
	problem := Problem{Kind: BadAddress, At: c.args[i].at, Fatal: true}
	switch {
	case c.failed != nil:
		return unknowableFilter(c.failed.why)
	case host != "*" && host != "localhost":
		problem.Message = fmt.Sprintf("Seatbelt rejects the host %q: it takes only * or localhost. "+
			"To limit a command to some hosts, allow the port of a proxy", host)
		if isLocalhost(host) && (err == nil || port == "*") {
			problem.Message = fmt.Sprintf("Seatbelt rejects the host %q: write localhost", host)
			problem.Fix = rewriteLiteral(c.args[i], func(string) string { return `"localhost:` + port + `"` })
		}
	case !hasPort:
		problem.Message = fmt.Sprintf(`Seatbelt rejects an address without a port: write "%s:443", or "%[1]s:*" for any`, host)
	case err != nil && port != "*":
		problem.Message = fmt.Sprintf("Seatbelt rejects the port %q: it takes one number up to 65535, or *", port)
	default:
		a.host, a.port = host, uint16(number)
		return &filter{kind: socketAddress, address: &a, size: 1}
	}
	c.report(problem)
	return unknowableFilter(problem.Message)
}

func splitAddress(s string) (host, port string, hasPort bool) {
	if i := strings.LastIndexByte(s, ':'); i > strings.LastIndexByte(s, ']') {
		s, port, hasPort = s[:i], s[i+1:], true
	}
	return strings.Trim(s, "[]"), port, hasPort
}

// isLocalhost knows the addresses that localhost covers: not the rest of 127/8, nor mapped ones.
func isLocalhost(host string) bool {
	ip, _ := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || host == "127.0.0.1" || ip == netip.IPv6Loopback()
}

// endpoint is the address of an access: the peer when connecting, and our own end otherwise.
type endpoint struct {
	host string
	// ip is not valid if host is a name.
	ip netip.Addr
	// port is zero if the query gives none.
	port     uint16
	protocol string
	outbound bool
}

func parseEndpoint(q Query, op operation) (*endpoint, error) {
	e := &endpoint{protocol: "tcp", outbound: op == "network-outbound"}
	if q.UDP {
		e.protocol = "udp"
	}
	host, port, hasPort := splitAddress(q.Target)
	if _, err := netip.ParseAddr(q.Target); err == nil {
		host, hasPort = q.Target, false
	}
	number, err := strconv.ParseUint(port, 10, 16)
	if hasPort && err != nil || host == "" || strings.Contains(host, "/") {
		return nil, errors.New("a network target is HOST:PORT, or the absolute path of a Unix socket")
	}
	if hasPort {
		e.port = uint16(number)
	}
	e.host = host
	e.ip, _ = netip.ParseAddr(host)
	return e, nil
}

func (a *address) match(e *endpoint) match {
	result := a.matchProtocol(e)
	switch {
	case a.local && e.outbound && a.port == 0:
		// A socket that is not bound yet passes any local filter.
		return result
	case a.local == e.outbound:
		return result.and(perhaps("it depends on the other end of the connection"))
	}
	switch {
	case a.host == "*" || isLocalhost(e.host):
	case !e.outbound && (e.host == "*" || e.ip.IsUnspecified()):
		result = result.and(perhaps("it is not known whether localhost covers listening on every interface"))
	default:
		return no
	}
	if a.port != 0 && e.port == 0 {
		return result.and(perhaps("it depends on the port"))
	}
	return result.and(known(a.port == 0 || a.port == e.port))
}

func (a *address) matchProtocol(e *endpoint) match {
	family := strings.TrimRight(a.protocol, "46")
	switch {
	case family != "ip" && family != e.protocol:
		return no
	case family == a.protocol:
		return yes
	case !e.ip.IsValid():
		return perhaps("it depends on whether the name resolves to IPv4 or IPv6")
	default:
		return known(e.ip.Is4() == strings.HasSuffix(a.protocol, "4"))
	}
}
