package srt

import (
	"cmp"
	"errors"
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/srt/sandbox"
)

// validate finds the refusals that the catalogue cannot express.
func (s *settings) validate() {
	s.validateDefaults()
	s.validatePaths()
	s.validateHosts(s.root.Get("network"))
	s.validateProxies(s.root.Get("network"))
	s.validateCredentials(s.root.Get("credentials"))
	s.validateWindows(s.root.Get("windows"))
	for socket := range stringsIn(s.root.Get("network", "allowUnixSockets")) {
		sandbox.UseSocket(s.Machine, s.p, s.layer.At(socket), s.Dir)
	}
}

// refuse records a fault at a value, or at the key of a table or list, and returns it for adjustment.
func (s *settings) refuse(node *syntax.Node, problem string, remedies ...policy.Remedy) *policy.Fault {
	origin := s.layer.At(node)
	if node.Is(syntax.Table) || node.Is(syntax.Array) {
		origin = s.layer.AtKey(node)
	}
	s.p.Faults = append(s.p.Faults, policy.Fault{Kind: policy.Refused, Remark: policy.Remark{Origin: origin, Message: problem + " " + refusal, Remedies: remedies}})
	return &s.p.Faults[len(s.p.Faults)-1]
}

func (s *settings) validateDefaults() {
	if open := s.root.Get("default"); open.AsString() == "allow" {
		if s.root.Get("network", "default") == nil {
			s.refuse(open, `A default of "allow" needs network.default to be "deny".`,
				policy.Edit(`Set network.default to "deny"`, s.layer.Path, syntax.Set{Path: []string{"network", "default"}, Value: "deny"}))
		}
		if s.OS != policy.MacOS {
			s.refuse(open, `A default of "allow" works only on macOS. Elsewhere set filesystem.default instead.`).Local = true
		}
	}
	if open := s.root.Get("filesystem", "default"); open.AsString() == "allow" && s.OS == policy.Windows {
		s.refuse(open, `A default of "allow" does not work on Windows. List the writable paths in allowWrite.`).Local = true
	}
}

func (s *settings) validatePaths() {
	for _, key := range [...]string{"denyRead", "denyWrite", "allowRead", "allowWrite"} {
		for _, element := range s.root.Get("filesystem", key).Elements() {
			if literal := element.Get("literal"); literal.Is(syntax.Bool) && !literal.IsTrue() {
				s.refuse(literal, "`literal` can only be true. For a pattern, write the path as a plain string.")
			}
			if strings.HasPrefix(key, "deny") {
				s.validateDeny(element)
			}
		}
	}
	for _, key := range [...]string{"bwrapPath", "socatPath", "javaAgentJarPath"} {
		if node := s.root.Get(key); node.AsString() != "" && !path.IsAbs(node.Text) && s.OS != policy.Windows {
			s.refuse(node, "`"+key+"` must be an absolute path, without `~`.")
		}
	}
}

func (s *settings) validateDeny(entry *syntax.Node) {
	spelled := entry.AsString()
	if strings.HasSuffix(spelled, "/") && sandbox.IsGlob(spelled) && strings.ContainsAny(spelled[:1], "/~") && !s.root.Get("filesystem", "disabled").IsTrue() {
		s.refuse(entry, "A denied glob may not end in a slash, as it would match no path. Remove the slash.", s.layer.At(entry).Rewrite(strings.TrimRight(spelled, "/")))
	}
}

// checkHost validates an entry of a domain list. Only a deny may be a bare *.
func checkHost(spelled string, denies bool) error {
	host, _, err := sandbox.ParseDomain(spelled)
	if err == nil && host == "*" && !denies {
		return errors.New("srt cannot allow every host with a bare `*` wildcard, so list each one")
	}
	return err
}

// checkBareHost validates a host where no port, and so no bracket, may stand.
func checkBareHost(spelled string) error {
	if _, err := netip.ParseAddr(spelled); err == nil {
		return nil
	}
	if strings.Contains(spelled, ":") && !strings.Contains(spelled, "/") {
		return errors.New("no port or bracket may stand here")
	}
	return checkHost(spelled, false)
}

var (
	starredHost = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w.-]*\*[\w.*-]*(:[1-9]\d{0,4})?$`) })
	guid        = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`) })
)

// checkURL validates the host of a URL rule. One that restricts may have stars anywhere.
func checkURL(spelled string, grants bool) error {
	host, _, _ := strings.Cut(spelled, "/")
	switch err := checkHost(host, !grants); {
	case err == nil || !grants && starredHost().MatchString(host):
		return nil
	case strings.Contains(spelled, "://"):
		return errors.New("a URL rule starts with the host, without a scheme")
	case strings.Trim(host, ".~") == "":
		return errors.New("this list holds URLs, and file paths belong under filesystem")
	default:
		return err
	}
}

func (s *settings) validateHosts(network *syntax.Node) {
	s.validateEach(network.Get("allowedDomains"), func(spelled string) error { return checkHost(spelled, false) })
	s.validateEach(network.Get("deniedDomains"), func(spelled string) error { return checkHost(spelled, true) })
	s.validateEach(network.Get("mitmProxy", "domains"), checkBareHost)
	s.validateEach(network.Get("tlsTerminate", "excludeDomains"), checkBareHost)
	for _, key := range urlLists {
		for _, rule := range network.Get(key).Elements() {
			s.validateURLs(rule, strings.HasPrefix(key, "allow"))
			for _, exception := range rule.Get("unless").Elements() {
				s.validateURLs(exception, true)
			}
		}
	}
	for entry := range stringsIn(network.Get("deniedResolvedAddresses")) {
		if _, ok := parseRange(entry.Text); !ok {
			s.refuse(entry, "This is not an address or a range such as 10.0.0.0/8. Write IPv6 without brackets.")
		}
	}
	for entry := range stringsIn(network.Get("allowMachLookup")) {
		if strings.Contains(strings.TrimSuffix(entry.Text, "*"), "*") {
			s.refuse(entry, "A service name may hold only one `*`, at its end.")
		}
	}
}

func (s *settings) validateEach(list *syntax.Node, check func(string) error) {
	for entry := range stringsIn(list) {
		if err := check(entry.Text); err != nil {
			remark := sandbox.DomainRemark(sandbox.Domain{Spelled: entry.Text, Origin: s.layer.At(entry)}, "This is not a valid domain: "+err.Error()+".")
			if repaired, _ := sandbox.RepairDomain(entry.Text); check(repaired) != nil {
				remark.Message, remark.Remedies = "This is not a valid domain: "+err.Error()+".", nil
			}
			s.refuse(entry, remark.Message, remark.Remedies...)
		}
	}
}

func (s *settings) validateURLs(rule *syntax.Node, grants bool) {
	for entry := range stringsIn(cmp.Or(rule.Get("path"), rule)) {
		if err := checkURL(entry.Text, grants); err != nil {
			s.refuse(entry, "This is not a valid URL rule, such as example.com/api/**: "+err.Error()+".")
		}
	}
}

func (s *settings) validateProxies(network *syntax.Node) {
	for _, key := range [...]string{"http", "https"} {
		if node := network.Get("parentProxy", key); node.Is(syntax.String) {
			parsed, err := url.Parse(strings.TrimSpace(node.Text))
			if err != nil || parsed.Scheme == "" || strings.HasPrefix(parsed.Scheme, "http") && parsed.Host+parsed.Opaque+parsed.Path == "" {
				s.refuse(node, "This is not a URL. Write it as http://host:port.")
			}
		}
	}
	tls := network.Get("tlsTerminate")
	if certificate, key := tls.Get("caCertPath"), tls.Get("caKeyPath"); (certificate == nil) != (key == nil) {
		s.refuse(cmp.Or(certificate, key), "`caCertPath` and `caKeyPath` go together. Give both, or neither for a temporary authority.")
	}
	if mitm := network.Get("mitmProxy"); tls != nil && mitm != nil {
		s.p.Faults = append(s.p.Faults, policy.Fault{Kind: policy.CannotStart, Remark: policy.Remark{
			Origin: s.layer.AtKey(mitm), Cause: s.layer.AtKey(tls), CauseNote: "the other one",
			Message: "srt starts no command while both mitmProxy and tlsTerminate are set. Remove one of the two.",
		}})
	}
}

func (s *settings) validateWindows(windows *syntax.Node) {
	for _, key := range [...]string{"sublayerGuid", "wfpSublayerGuid"} {
		if node := windows.Get(key); node.Is(syntax.String) && !guid().MatchString(node.Text) {
			s.refuse(node, "This is not a GUID. Write 32 hexadecimal digits in groups of 8-4-4-4-12, without braces.")
		}
	}
	if node := windows.Get("proxyPortRange"); node.Is(syntax.Array) {
		ports := node.Children
		if len(ports) != 2 || intOf(ports[0]) < 1 || intOf(ports[1]) > 65535 || uint(intOf(ports[1])-intOf(ports[0])) > 64 {
			s.refuse(node, "Write two ports, the lower one first and at most 64 apart.")
		}
	}
}
