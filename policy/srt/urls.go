package srt

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/srt/sandbox"
)

// urlLists are the keys of the URL rules, those that grant first.
var urlLists = [...]string{"allowRead", "allowWrite", "askRead", "askWrite", "denyRead", "denyWrite"}

// urlRule is one host[:port][/glob] of a URL list.
type urlRule struct {
	policy.HostRule
	grants bool
	// partial means that it speaks about some requests only, so the proxy has to read them.
	partial bool
}

func (s *settings) urlRules(table *syntax.Node) (rules []urlRule) {
	for _, key := range urlLists {
		grants := strings.HasPrefix(key, "allow")
		byMethod := grants == strings.HasSuffix(key, "Read")
		for _, element := range table.Get(key).Elements() {
			conditional := element.Get("when") != nil || len(element.Get("unless").Elements()) > 0
			for entry := range stringsIn(cmp.Or(element.Get("path"), element)) {
				if checkURL(entry.Text, grants) != nil {
					continue
				}
				spelled, _, hasPath := strings.Cut(entry.Text, "/")
				host, port, _ := sandbox.ParseDomain(spelled)
				rules = append(rules, urlRule{policy.HostRule{Host: host, Port: port, Origin: s.layer.At(entry)}, grants, byMethod || conditional || hasPath})
			}
		}
	}
	return rules
}

// lowerURLRules gives each host the verdict that its URL rules add up to.
func (s *settings) lowerURLRules(table *syntax.Node) {
	rules := s.urlRules(table)
	isWholeGrant := func(r urlRule) bool { return r.grants && !r.partial }
	for _, rule := range rules {
		if isWholeGrant(rule) {
			rule.Verdict = policy.Allow
			s.insertBeforeDenies(rule.HostRule)
		}
	}
	wholeGrants := slices.Clone(s.p.Network.Hosts)
	wholeGrants = slices.DeleteFunc(wholeGrants, func(r policy.HostRule) bool { return !mayAllow(r) || r.Origin.Key() == "allowedDomains" })
	for _, rule := range rules {
		switch {
		case isWholeGrant(rule):
		case rule.grants && slices.ContainsFunc(wholeGrants, func(whole policy.HostRule) bool { return whole.Matches(rule.Host, rule.Port) }):
		case rule.partial:
			s.lowerPartialRule(rule, table.Get("tlsTerminate"))
		default:
			if strings.HasPrefix(rule.Origin.Node.Path()[1], "ask") {
				rule.Why = "it needs approval, and the srt command has nobody to ask"
			}
			s.p.Network.Hosts = append(s.p.Network.Hosts, rule.HostRule)
		}
	}
}

func (s *settings) lowerPartialRule(rule urlRule, tls *syntax.Node) {
	if tls == nil || coveredBy(rule.Host, tls.Get("excludeDomains")) {
		rule.Why = "a URL rule needs to read its requests, and srt does not open its TLS"
		s.p.Network.Hosts = append(s.p.Network.Hosts, rule.HostRule)
		if last := len(s.p.Ignored) - 1; last < 0 || s.p.Ignored[last].Origin.Node != rule.Origin.Node {
			s.ignore(rule.Origin.Node, policy.Inert, "A URL rule about paths or methods needs network.tlsTerminate, with its host not excluded. As it stands srt refuses every request to this host, even over plain HTTP.")
		}
		return
	}
	rule.Verdict, rule.Why = policy.Unknown, "URL rules decide by the path and method of each request"
	if rule.grants {
		s.insertBeforeDenies(rule.HostRule)
	} else {
		s.doubt(rule.HostRule)
	}
}

// coveredBy reports whether a list of domains holds every host of a pattern, on any port.
func coveredBy(pattern string, list *syntax.Node) bool {
	for entry := range stringsIn(list) {
		if host, _, _ := sandbox.ParseDomain(entry.Text); (policy.HostRule{Host: host}).Matches(strings.ToLower(pattern), 0) {
			return true
		}
	}
	return false
}
