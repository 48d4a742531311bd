package portable

import (
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/policy"
)

// What a program needs to start, find a host and check a certificate. Of /etc it is only these
// files, as the rest may hold secrets.
const (
	linuxSystemFiles = `/usr /bin /sbin /lib /lib32 /lib64 /nix/store /run/current-system/sw /proc
		/etc/alternatives /etc/ld.so.cache /etc/localtime /etc/passwd /etc/group /etc/nsswitch.conf /etc/hosts
		/etc/resolv.conf /etc/ssl/certs /etc/ssl/cert.pem /etc/ssl/openssl.cnf /etc/pki/tls/certs /etc/pki/ca-trust
		/etc/ca-certificates /etc/gitconfig`
	macSystemFiles = `/usr /bin /sbin /System/Library /System/Cryptexes /System/Volumes/Preboot/Cryptexes /Library/Apple
		/Library/Developer/CommandLineTools /Applications/Xcode.app /opt/homebrew/bin /opt/homebrew/lib /opt/homebrew/opt
		/opt/homebrew/Cellar /private/var/db/dyld /private/var/db/timezone /private/var/select /private/var/run/resolv.conf
		/private/etc/localtime /private/etc/passwd /private/etc/group /private/etc/hosts /private/etc/resolv.conf
		/private/etc/ssl/cert.pem /private/etc/ssl/openssl.cnf`
	devices = "/dev/null /dev/zero /dev/random /dev/urandom /dev/tty"

	systemGroup = "system files"
)

func (c *config) addSystemFiles() {
	rule := func(name, resolved string) policy.FileRule {
		rule := entry{name, policy.BuiltIn, policy.Tree(resolved), name}.rule(policy.Read, policy.Allow)
		rule.Why, rule.Group = "programs need it to start", systemGroup
		return rule
	}
	switch c.OS {
	case policy.Linux:
		for name := range strings.FieldsSeq(linuxSystemFiles) {
			if c.Files.Exists(name) {
				c.add(rule(name, c.Resolve(name)))
			}
		}
	case policy.MacOS:
		for name := range strings.FieldsSeq(macSystemFiles) {
			c.add(rule(name, name))
		}
	default:
		return
	}
	for name := range strings.FieldsSeq(devices) {
		c.add(policy.FileRule{Ops: policy.ReadWrite, Verdict: policy.Allow, Pattern: policy.Tree(name), Origin: policy.BuiltIn, Group: "devices"})
	}
}

// reviewSystemFiles says where a deny takes away what programs need.
func (c *config) reviewSystemFiles(denied []entry) {
	shell := "/bin/sh"
	if c.OS == policy.Linux {
		shell = c.Resolve(shell)
	}
	system := slices.DeleteFunc(slices.Clone(c.p.Files), func(rule policy.FileRule) bool { return rule.Group != systemGroup })
	for _, deny := range denied {
		if deny.pattern.Covers(nil, shell) {
			c.ignore(policy.Overridden, deny.origin, "This deny hides "+shell+" and other system files, so almost no command can start. Deny something narrower.")
		}
		for _, rule := range system {
			if deny.pattern.Covers(nil, rule.Pattern.Base) || deny.pattern.Glob == "" && rule.Pattern.Covers(nil, deny.pattern.Base) {
				c.note(deny.origin, true, "Denying "+c.p.Display(deny.pattern.String())+" also hides system files, so a program that needs them may fail to start.")
				break
			}
		}
	}
}
