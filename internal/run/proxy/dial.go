package proxy

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sbx-ls/sbx-ls/policy"
)

func (r *Refusal) Error() string {
	return "the sandbox blocks " + net.JoinHostPort(r.Host, strconv.Itoa(r.Port)) + ": " + r.Reason
}

// connect judges a request, and dials only an address that it has judged. A denied name is not even
// looked up, as that alone would carry data out.
func (s *Server) connect(ctx context.Context, req *request) (net.Conn, error) {
	if decision := s.network.Decide(req.host, req.port); decision.Verdict != policy.Allow {
		return nil, &Refusal{req.host, req.port, decision}
	}
	if s.network.ReadOnlyHTTP && !slices.Contains([]string{"GET", "HEAD", "OPTIONS"}, req.method) {
		reason := "only GET, HEAD and OPTIONS are allowed, and this is a " + req.method
		if req.method == "CONNECT" {
			reason += ", which hides the method: sbx-ls does not open TLS"
		}
		return nil, &Refusal{req.host, req.port, policy.Decision{Verdict: policy.Deny, Reason: reason, Origin: s.network.Origin}}
	}
	addresses, err := s.resolve(ctx, req.host)
	if err != nil {
		return nil, err
	}
	var permitted []netip.Addr
	var refusal error
	for _, address := range addresses {
		if decision := s.decideAddress(req, address.Unmap()); decision.Verdict == policy.Allow {
			permitted = append(permitted, address.Unmap())
		} else {
			refusal = &Refusal{req.host, req.port, decision}
		}
	}
	if len(permitted) == 0 && refusal != nil {
		return nil, refusal
	}
	return dialAny(ctx, permitted, req.port)
}

func (s *Server) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	if address, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{address}, nil
	}
	if host == "localhost" {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	return s.resolver.LookupNetIP(ctx, "ip", host)
}

// decideAddress judges where an allowed host leads. Whoever runs a domain can point it anywhere,
// so a local address needs an entry of its own.
func (s *Server) decideAddress(req *request, address netip.Addr) policy.Decision {
	spelled := address.WithZone("").String()
	listed := address.IsLoopback() && s.listsAsLocalhost(req)
	// A rule for every host has had its say on the requested name.
	switch rule := s.network.Match(spelled, req.port); {
	case rule == nil || rule.Host != spelled:
	case rule.Verdict == policy.Allow:
		listed = listed || req.host == spelled || !s.network.LocalOnlyAsSpelled
	default:
		decision := s.network.Decide(spelled, req.port)
		decision.Reason = "it resolves to " + spelled + ", and " + decision.Reason
		return decision
	}
	denied := policy.Decision{Verdict: policy.Deny, Origin: s.network.Origin}
	switch {
	case listed:
	case req.host != spelled && slices.ContainsFunc(s.network.DeniedAddresses, func(p netip.Prefix) bool { return p.Contains(address.WithZone("")) }):
		denied.Reason = "it resolves to " + spelled + ", which is a denied address"
		return denied
	case !s.network.LocalByWildcard && (policy.IsLocal(address) || isOwnAddress(address)):
		if denied.Reason = "it leads to the local address " + spelled + ", which needs an entry of its own"; s.network.LocalOnlyAsSpelled {
			denied.Reason += " and must be asked for by that spelling"
		}
		return denied
	}
	return policy.Decision{Verdict: policy.Allow}
}

// listsAsLocalhost reports whether an entry allows a name that can only mean this machine.
func (s *Server) listsAsLocalhost(req *request) bool {
	rule := s.network.Match(req.host, req.port)
	reserved := req.host == "localhost" || strings.HasSuffix(req.host, ".localhost") && !s.network.LocalOnlyAsSpelled
	return reserved && rule != nil && rule.Host == req.host
}

// isOwnAddress catches this machine's public addresses, which reach its servers as loopback does.
func isOwnAddress(address netip.Addr) bool {
	own, _ := net.InterfaceAddrs()
	return slices.ContainsFunc(own, func(candidate net.Addr) bool {
		prefix, err := netip.ParsePrefix(candidate.String())
		return err == nil && prefix.Addr() == address
	})
}

// dialAny shares the time allowed among the addresses, so that one that is silent does not use it up.
func dialAny(ctx context.Context, addresses []netip.Addr, port int) (net.Conn, error) {
	failure := errors.New("the name has no address")
	for _, address := range addresses {
		dialer := net.Dialer{Timeout: max(dialTimeout/time.Duration(len(addresses)), 2*time.Second)}
		conn, err := dialer.DialContext(ctx, "tcp", netip.AddrPortFrom(address, uint16(port)).String())
		if err == nil {
			return conn, nil
		}
		failure = err
	}
	return nil, fmt.Errorf("cannot connect: %w", failure)
}
