package srt

import (
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/srt/sandbox"
)

func (s *settings) validateCredentials(credentials *syntax.Node) {
	variables := credentials.Get("envVars").Elements()
	for _, variable := range variables {
		if name := variable.Get("name"); name.Is(syntax.String) && !isIdentifier(name.Text) {
			s.refuse(name, "This is not the name of a variable. Write one exact name of letters, digits and underscores, without `$` or wildcards.")
		}
	}
	for _, file := range credentials.Get("files").Elements() {
		if name := file.Get("path"); !sandbox.IsMasked(file) {
			s.validateDeny(name)
		} else if strings.HasSuffix(name.AsString(), "/") {
			s.refuse(name, `Only a single file can be masked. For a folder use the mode "deny".`)
		}
	}
	all := slices.Concat(variables, credentials.Get("files").Elements())
	for _, credential := range all {
		s.validateMasking(credential)
		s.validateInjection(credential)
	}
	if i := slices.IndexFunc(all, sandbox.IsMasked); i >= 0 && s.root.Get("network", "tlsTerminate") == nil && !credentials.Get("allowPlaintextInject").IsTrue() {
		s.refuse(all[i].Get("mode"), "Masking needs network.tlsTerminate, so that the proxy can put the secret into encrypted requests.",
			policy.Edit("Add network.tlsTerminate", s.layer.Path, syntax.Set{Path: []string{"network", "tlsTerminate"}, Value: syntax.Object{}}).AsChoice())
	}
	s.validateAWSPairs(credentials.Get("awsPairs"), variables)
}

func (s *settings) validateMasking(credential *syntax.Node) {
	if claims := credential.Get("maskClaims"); claims != nil && credential.Get("decode") == nil {
		s.refuse(claims, "`maskClaims` names parts of a decoded token, so it needs `decode`.")
	}
	if extract := credential.Get("extract"); extract.Is(syntax.String) {
		switch groups, balanced := countGroups(extract.Text); {
		case !balanced:
			s.refuse(extract, "This is not a regular expression: a bracket or an escape is left open.")
		case groups == 0:
			s.refuse(extract, "This expression has no group. Put the part to mask in parentheses.")
		}
	}
}

// countGroups counts the capturing groups of a JavaScript expression, whose syntax Go's parser
// does not accept in full.
func countGroups(expression string) (groups int, balanced bool) {
	depth, inClass, i := 0, false, 0
	for ; i < len(expression) && depth >= 0; i++ {
		switch c, rest := expression[i], expression[i+1:]; {
		case c == '\\':
			i++
		case inClass || c == '[':
			inClass = c != ']'
		case c == ')':
			depth--
		case c == '(':
			depth++
			named := strings.HasPrefix(rest, "?<") && !strings.HasPrefix(rest, "?<=") && !strings.HasPrefix(rest, "?<!")
			if named || !strings.HasPrefix(rest, "?") {
				groups++
			}
		}
	}
	return groups, depth == 0 && !inClass && i == len(expression)
}

// validateInjection checks that the real secret has somewhere to go.
func (s *settings) validateInjection(credential *syntax.Node) {
	hosts, masked := credential.Get("injectHosts"), sandbox.IsMasked(credential)
	allowed, excluded := s.root.Get("network", "allowedDomains"), s.root.Get("network", "tlsTerminate", "excludeDomains")
	s.validateEach(hosts, checkBareHost)
	for host := range stringsIn(hosts) {
		switch {
		case checkBareHost(host.Text) != nil:
		case !coveredBy(host.Text, allowed):
			s.refuse(host, "This host is not covered by network.allowedDomains. Add it there, or remove it here.")
		case masked && coveredBy(host.Text, excluded):
			s.refuse(host, "This host is in tlsTerminate.excludeDomains, so it could never get the secret. Remove it from one of the lists.")
		}
	}
	isOpened := func(entry *syntax.Node) bool {
		host, _, _ := sandbox.ParseDomain(entry.Text)
		return !coveredBy(host, excluded)
	}
	switch {
	case !masked:
	case hosts.Is(syntax.Array) && len(hosts.Children) == 0:
		s.refuse(hosts, "With an empty list no host gets the secret. Name the hosts, or remove the key for all allowed ones.")
	case hosts == nil && len(allowed.Elements()) > 0 && !slices.ContainsFunc(allowed.Elements(), isOpened):
		s.refuse(credential.Get("mode"), "tlsTerminate.excludeDomains covers every allowed domain, so no host could get this secret. Exclude fewer.")
	}
}

func (s *settings) validateAWSPairs(pairs *syntax.Node, variables []*syntax.Node) {
	used := map[string]bool{}
	for _, pair := range pairs.Elements() {
		for _, name := range pair.Members() {
			if !name.Is(syntax.String) || !strings.HasSuffix(name.Key, "Var") {
				continue
			}
			i := slices.IndexFunc(variables, func(variable *syntax.Node) bool { return variable.Get("name").AsString() == name.Text })
			switch {
			case used[name.Text]:
				s.refuse(name, "This variable is named twice in awsPairs. Each may fill one place.")
			case i < 0 || !sandbox.IsMasked(variables[i]) || sandbox.IsPartial(variables[i]):
				s.refuse(name, `This must name an entry of credentials.envVars with the mode "mask" and with neither extract nor decode.`)
			}
			used[name.Text] = true
		}
	}
}
