package claude

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
	"github.com/sbx-ls/sbx-ls/policy/srt/sandbox"
)

// Grant implements format.Granter.
func (c *config) Grant(need format.Need) (format.Grant, bool) {
	if c.sandbox == nil || len(need.Paths) == 0 && need.Host == "" && len(need.Env) == 0 {
		return format.Grant{}, false
	}
	var changes []syntax.Change
	var granted []string
	add := func(verb string, values []string, keys ...string) {
		changes = append(changes, syntax.Append{Path: keys, Values: syntax.Values(values)})
		granted = append(granted, verb+" "+strings.Join(values, ", "))
	}
	spelled := make([]string, len(need.Paths))
	for i, name := range need.Paths {
		spelled[i] = c.Abbreviate(name)
		if sandbox.IsGlob(name) {
			return format.Grant{}, false
		}
	}
	if need.Op&policy.Read != 0 && len(spelled) > 0 {
		add("read", spelled, "sandbox", "filesystem", "allowRead")
	}
	if need.Op&policy.Write != 0 && len(spelled) > 0 {
		add("write", spelled, "sandbox", "filesystem", "allowWrite")
	}
	if len(spelled) == 0 && need.Host != "" {
		add("reach", []string{sandbox.SpellDomain(policy.NormalizeHost(need.Host), 0)}, "sandbox", "network", "allowedDomains")
	}
	for _, name := range slices.Sorted(maps.Keys(need.Env)) {
		changes = append(changes, syntax.Set{Path: []string{"env", name}, Value: need.Env[name]})
		granted = append(granted, "use "+name+"="+c.Abbreviate(need.Env[name]))
	}
	return format.Grant{Remedy: policy.Edit("Let sandboxed commands "+strings.Join(granted, " and "), c.grantFile(need), changes...)}, true
}

// grantFile picks the project's local settings, which reach no other project and no other person,
// unless a repository's grant would be ignored.
func (c *config) grantFile(need format.Need) string {
	role, name := format.Local, path.Join(c.policy.Workspace, ".claude", localName)
	locked := c.sandboxRequired().exists() || c.blockReads().exists() || len(need.Paths) == 0 && c.repoDomainLock().exists() ||
		slices.ContainsFunc(need.Paths, func(name string) bool { return denyOver(c.lockedReadDenies(), name).exists() })
	if locked || !format.OnDisk(c.policy.Workspace) {
		role, name = format.User, userPath(c.Machine)
	}
	if i := slices.IndexFunc(c.layers, func(l *layer) bool { return l.Role == role }); i >= 0 {
		return c.layers[i].Path
	}
	return name
}
