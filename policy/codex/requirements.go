package codex

import (
	"cmp"
	_ "embed"
	"path"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
	"github.com/sbx-ls/sbx-ls/schema"
)

//go:embed requirements.catalogue
var requirementsKeys string

var requirementsDialect = format.Dialect{Language: syntax.TOML, Catalogue: schema.Lazy(requirementsKeys), Refusal: refusal}

const (
	allowedProfilesKey = "allowed_permission_profiles"
	allowedModesKey    = "allowed_sandbox_modes"
)

func (l *loader) openRequirements() {
	system := systemFolder(l.Machine)
	place := path.Join(system, requirementsName)
	l.definedProfiles = l.config.Get(permissionsKey)
	s := l.add(l.open(&requirementsDialect, requirementsFile, place, "requirements"), system)
	if s == nil {
		return
	}
	l.remarkMisplaced(s.Layer, place)
	l.requirements = s.root
	l.definedProfiles = merge(l.definedProfiles, without(s.root.Get(permissionsKey), "filesystem"))
}

// managedValue returns a key of managed_config.toml, which is a requirement as well as a setting.
func (l *loader) managedValue(key string) *syntax.Node {
	if n := len(l.stack); n > 0 && l.stack[n-1].Role == format.Managed {
		return l.stack[n-1].root.Get(key)
	}
	return nil
}

// overrule reports a setting that a requirement replaces.
func (l *loader) overrule(setting policy.Origin, requirement *syntax.Node, what, instead string) {
	if setting.File != nil && setting.Key() != "trust_level" {
		l.ignore(policy.Overridden, setting, "Your administrator's requirements do not allow %s, so Codex uses %s instead.", what, quote(instead)).
			because(l.atKey(requirement), "required here")
	}
}

func (l *loader) allowedApproval(wanted approval) approval {
	requirement := l.requirements.Get("allowed_approval_policies")
	allowed := requirement.Elements()
	if managed := l.managedValue("approval_policy"); managed != nil {
		requirement, allowed = managed, []*syntax.Node{managed}
	}
	if len(allowed) == 0 || slices.ContainsFunc(allowed, func(value *syntax.Node) bool {
		switches := slices.Concat(keysOf(wanted.switches), keysOf(value.Get(granular)))
		return approvalName(value) == wanted.name && !slices.ContainsFunc(switches, func(key string) bool {
			return wanted.switches.Get(key).IsTrue() != value.Get(granular, key).IsTrue()
		})
	}) {
		return wanted
	}
	first := approval{approvalName(allowed[0]), l.at(allowed[0]), allowed[0].Get(granular)}
	l.overrule(wanted.origin, requirement, "this approval policy", first.name)
	return first
}

// reviewer returns who answers approval requests.
func (l *loader) reviewer() string {
	wanted := cmp.Or(l.config.Get("approvals_reviewer").AsString(), "user")
	allowed := l.requirements.Get("allowed_approvals_reviewers").Strings()
	if len(allowed) == 0 || slices.ContainsFunc(allowed, func(name string) bool { return name == "user" == (wanted == "user") }) {
		return wanted
	}
	return allowed[0]
}

// requiredPosture chooses among allowed_permission_profiles, which leaves sandbox_mode no say.
func (l *loader) requiredPosture() posture {
	allowed := l.requirements.Get(allowedProfilesKey)
	selector := l.config.Get(selectorKey)
	if selector.Is(syntax.String) && allowed.Get(selector.Text).IsTrue() {
		return posture{name: selector.Text, mode: builtInMode(selector.Text), origin: l.at(selector), selector: selector}
	}
	fallback := l.requirements.Get(selectorKey)
	p := posture{name: cmp.Or(fallback.AsString(), ":workspace"), origin: l.at(cmp.Or(fallback, allowed)), selector: fallback, imposed: true}
	p.mode = builtInMode(p.name)
	if l.definedProfiles.Get(p.name) == nil {
		p.mode = cmp.Or(p.mode, readOnly) // checkRequirements refuses the name
	}
	if selector != nil {
		l.overrule(l.at(selector), allowed, "this profile", p.name)
	} else if mode := l.config.Get(modeKey); mode != nil && mode.AsString() != p.mode {
		l.overrule(l.at(mode), allowed, "sandbox_mode, only permission profiles", p.name)
	}
	return p
}

// forbiddenBy returns the requirement that rules out a mode, or nil. We do not know the host's
// name, so a mode that any entry of remote_sandbox_config might allow counts as allowed.
func (l *loader) forbiddenBy(mode string) *syntax.Node {
	if denied := l.requirements.Get(permissionsKey, "filesystem", "deny_read"); len(denied.Elements()) > 0 && (mode == fullAccess || mode == externalSandbox) {
		return denied
	}
	if managed := l.managedValue(modeKey); managed != nil {
		if managed.AsString() == mode {
			return nil
		}
		return managed
	}
	list := l.requirements.Get(allowedModesKey)
	for _, remote := range l.requirements.Get("remote_sandbox_config").Elements() {
		own := remote.Get(allowedModesKey)
		if slices.Contains(remote.Get("hostname_patterns").Strings(), "*") {
			list = own
			break
		}
		l.note(l.at(remote), "On hosts named %s, the requirements allow only %s.", listOf(remote.Get("hostname_patterns").Strings()), listOf(own.Strings()))
		if slices.Contains(own.Strings(), mode) {
			return nil
		}
	}
	if slices.Contains(list.Strings(), mode) {
		return nil
	}
	return list
}

// equivalentMode is the mode that requirements take the posture for.
func (l *loader) equivalentMode() string {
	writes := func(e entry) bool { return e.access == write && e.group == "" }
	switch {
	case l.posture.mode != "":
		return l.posture.mode
	case !slices.ContainsFunc(l.entries, writes):
		return readOnly
	case slices.ContainsFunc(l.entries, func(e entry) bool { return writes(e) && e.path == "/" }) &&
		!slices.ContainsFunc(l.entries, func(e entry) bool { return e.access != write && e.path != "/" }):
		return fullAccess
	}
	return workspaceWrite
}

func (l *loader) enforceRequirements() {
	mode := l.equivalentMode()
	if requirement := l.forbiddenBy(mode); requirement != nil && mode != readOnly {
		l.fallBackToReadOnly(mode, requirement)
	}
	for _, node := range l.requirements.Get(permissionsKey, "filesystem", "deny_read").Elements() {
		if node.Is(syntax.String) {
			l.denyRead(node)
		}
	}
}

// fallBackToReadOnly keeps nothing of what was chosen, not even a profile's deny entries.
func (l *loader) fallBackToReadOnly(mode string, requirement *syntax.Node) {
	if mode == fullAccess && l.approval.name == never {
		l.refuse(l.posture.origin, `Your administrator's requirements rule out full access, and Codex will not fall back to read-only while approval_policy is "never". Choose another mode, or "on-request".`).
			because(l.atKey(requirement), "required here")
	} else {
		l.overrule(l.posture.origin, requirement, quote(mode), readOnly)
	}
	for _, e := range l.entries {
		if e.access == deny && e.origin.File != nil {
			l.ignore(policy.Overridden, e.origin, "This hides nothing: your administrator's requirements rule out the profile, and the read-only mode that replaces it reads everything. Remove the profile's write entries, and extend \":read-only\".").
				because(l.atKey(requirement), "required here")
			break
		}
	}
	l.posture, l.profile = posture{name: readOnly, mode: readOnly, origin: l.at(requirement), imposed: true}, nil
	l.entries = l.legacyEntries()
}

func (l *loader) denyRead(node *syntax.Node) {
	denied := entry{access: deny, origin: l.at(node), why: "the requirements deny it"}
	denied.path, denied.glob = splitGlob(l.locate(node))
	l.entries = slices.DeleteFunc(l.entries, func(e entry) bool {
		if denied.glob != "" || e.access == deny || !files.Within(e.path, denied.path) {
			return false
		}
		if e.group == "" {
			l.refuse(e.origin, "This grants %s, which your administrator's requirements deny. Remove the grant.", l.show(e.path)).because(denied.origin, "denied here")
		}
		return true
	})
	l.entries = append(l.entries, denied)
	l.usePath(node, denied.path, policy.DeniesRead).Glob = denied.glob != ""
	if !l.isAnchored(node.Text) && !strings.ContainsAny(node.Text, `$\`) {
		l.ignore(policy.NeverMatches, l.at(node), "This protects nothing in a project: a relative entry starts at the folder of requirements.toml, so it means %s. Start it with ~/ or /, as in %s.",
			l.show(l.locate(node)), quote("~/**/"+strings.TrimPrefix(strings.TrimPrefix(node.Text, "./"), "**/")))
	}
}
