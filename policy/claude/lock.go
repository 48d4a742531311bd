package claude

import (
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// applyLocks drops what a setting in one layer takes away from the others (2.1.285).
func (c *config) applyLocks() {
	for _, l := range c.layers {
		if !l.managed() {
			c.applyManagedLocks(l)
		}
		if l.inRepo() {
			c.applyRepoLocks(l)
		}
	}
}

func (c *config) applyManagedLocks(l *layer) {
	c.lock(l, c.anyTrue("allowManagedPermissionRulesOnly"), "permissions.allow", "permissions.ask", "permissions.deny")
	c.lock(l, c.anyTrue("sandbox", "filesystem", "allowManagedReadPathsOnly"), "sandbox.filesystem.allowRead")
	c.lock(l, c.domainLock(), "sandbox.network.allowedDomains")
	c.lock(l, c.anyTrue("allowManagedHooksOnly"), "hooks")
	c.lock(l, c.find(isManaged, "sandbox", "filesystem"), "sandbox.filesystem.disabled")
	c.lock(l, c.find(isManagedList, "sandbox", "credentials", "files"), "sandbox.filesystem.disabled")
}

func (c *config) applyRepoLocks(l *layer) {
	c.lock(l, c.find(func(s setting) bool { return !s.layer.inRepo() && s.IsFalse() }, "sandbox", "allowUnsandboxedCommands"),
		"sandbox.allowUnsandboxedCommands")
	required := c.sandboxRequired()
	c.lock(l, required, "sandbox.excludedCommands", "sandbox.ignoreViolations", "sandbox.filesystem.allowWrite",
		"sandbox.enableWeakerNestedSandbox", "sandbox.enableWeakerNetworkIsolation", "sandbox.network.allowUnixSockets",
		"sandbox.network.allowMachLookup", "sandbox.network.allowAllUnixSockets", "sandbox.network.allowLocalBinding")
	for _, key := range [...]string{"enabled", "failIfUnavailable"} {
		if s := c.get(l, "sandbox", key); required.exists() && s.IsFalse() && c.find(isOwnTrue, "sandbox", key).exists() {
			c.dropLocked(s, required)
		}
	}
	c.lock(l, c.repoDomainLock(), "sandbox.network.allowedDomains", "sandbox.network.httpProxyPort", "sandbox.network.socksProxyPort")
	c.lock(l, c.find(isManagedList, "sandbox", "network", "deniedDomains"), "sandbox.network.httpProxyPort", "sandbox.network.socksProxyPort")
	c.lock(l, c.blockReads(), "sandbox.filesystem.allowRead", "sandbox.filesystem.allowWrite")
	if l.Role == format.Project {
		c.lock(l, c.blockReads(), "permissions.additionalDirectories")
	}
}

func isManaged(s setting) bool     { return s.layer.managed() }
func isManagedList(s setting) bool { return s.layer.managed() && len(s.Elements()) > 0 }
func isOwnTrue(s setting) bool     { return !s.layer.inRepo() && s.IsTrue() }

func (c *config) blockReads() setting {
	return c.anyTrue("permissions", "blockReadsOutsideWorkingDirectories")
}

func (c *config) domainLock() setting {
	return c.anyTrue("sandbox", "network", "allowManagedDomainsOnly")
}

// sandboxRequired returns the managed setting under which a repository cannot loosen the sandbox.
func (c *config) sandboxRequired() setting {
	if s := c.find(isManaged, "sandbox", "allowUnsandboxedCommands"); s.IsFalse() {
		return s
	}
	return c.domainLock()
}

// repoDomainLock returns the setting under which a repository cannot allow a host.
func (c *config) repoDomainLock() setting {
	if s := c.sandboxRequired(); s.exists() {
		return s
	}
	return c.anyTrue("sandbox", "network", "strictAllowlist")
}

// lock drops a layer's values at the dotted keys if cause exists. It leaves those that loosen nothing.
func (c *config) lock(l *layer, cause setting, dotted ...string) {
	if !cause.exists() {
		return
	}
	for _, keys := range dotted {
		s := c.get(l, strings.Split(keys, ".")...)
		if s.IsTrue() || s.Is(syntax.Integer) || s.exists() && len(s.Children) > 0 {
			c.dropLocked(s, cause)
		}
	}
}

func (c *config) dropLocked(s, cause setting) {
	c.drop(s)
	name := strings.Join(s.Path(), ".")
	if s.Parent.Is(syntax.Array) {
		name = s.Text
	}
	found := c.ignore(policy.Overridden, s.atKey(), "Claude Code ignores "+quote(name)+" in this file because of "+
		quote(strings.Join(cause.Path(), "."))+" at "+c.policy.Where(cause.at())+". Set it in that file, or remove it.", s.removal().AsChoice())
	blame(found, cause, "locked here")
}

// readDeny is a path that user or managed settings keep from commands.
type readDeny struct {
	setting
	path string
}

// lockedReadDenies returns the read denies at or under which a repository can grant nothing.
func (c *config) lockedReadDenies() []readDeny {
	var denies []readDeny
	locked := c.sandboxRequired().exists()
	add := func(s setting, name string) {
		if !s.layer.inRepo() {
			denies, locked = append(denies, readDeny{s, name}), locked || s.layer.managed()
		}
	}
	for s := range c.elements(syntax.String, "sandbox", "filesystem", "denyRead") {
		add(s, c.Locate(strings.TrimSuffix(s.Text, "/**"), s.layer.base))
	}
	for _, r := range c.blockers {
		if r.path != nil && r.tool == toolRead && r.list == policy.Deny && r.path.Glob == "" && !r.path.negated {
			add(r.setting, r.path.Base)
		}
	}
	if !locked {
		return nil
	}
	return denies
}

// denyOver returns the one of denies that holds a path.
func denyOver(denies []readDeny, name string) setting {
	for _, deny := range denies {
		if files.Within(name, deny.path) {
			return deny.setting
		}
	}
	return setting{}
}
