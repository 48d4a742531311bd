package codex

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// The values of sandbox_mode. Only requirements and the JSON policy know the last.
const (
	readOnly        = "read-only"
	workspaceWrite  = "workspace-write"
	fullAccess      = "danger-full-access"
	externalSandbox = "external-sandbox"
)

// The keys that choose between the two syntaxes, and their tables.
const (
	modeKey        = "sandbox_mode"
	workspaceKey   = "sandbox_workspace_write"
	selectorKey    = "default_permissions"
	permissionsKey = "permissions"
)

// posture is the choice of a mode or of a permission profile.
type posture struct {
	// name is the choice as the config spells it.
	name string
	// mode is the mode that it amounts to, or "" for a profile that the config defines.
	mode   string
	origin policy.Origin
	// selector is the sandbox_mode or default_permissions that chose, if one did.
	selector *syntax.Node
	options  options
	// network is the switch that opens the network apart from options and the profile.
	network *policy.Origin
	// imposed means that a flag, a JSON policy or a requirement chose, whatever the files say.
	imposed bool
}

// options adjust the workspace-write mode.
type options struct{ roots, network, excludeSlashTmp, excludeTmpdir *syntax.Node }

func (l *loader) configuredOptions() options {
	table := l.config.Get(workspaceKey)
	return options{table.Get("writable_roots"), table.Get("network_access"), table.Get("exclude_slash_tmp"), table.Get("exclude_tmpdir_env_var")}
}

func builtInMode(profile string) string {
	switch profile {
	case ":read-only":
		return readOnly
	case ":workspace":
		return workspaceWrite
	case ":danger-full-access":
		return fullAccess
	}
	return ""
}

func builtInProfile(mode string) string {
	if mode == workspaceWrite {
		return ":workspace"
	}
	return ":" + mode
}

func (l *loader) choosePosture() {
	switch {
	case l.Access != "":
		l.posture = accessPosture(l.Access)
	case l.sandboxPolicy != nil:
		l.posture = l.jsonPosture()
	case l.requirements.Get(allowedProfilesKey) != nil:
		l.posture = l.requiredPosture()
	default:
		l.posture = l.configuredPosture()
	}
	if l.posture.mode == "" {
		l.profile = l.resolveProfile(l.posture.name, l.posture.selector)
		l.entries = l.profileEntries()
	} else {
		l.entries = l.legacyEntries()
	}
	l.enforceRequirements()
	l.policy.Mode = policy.Setting{Value: l.posture.name, Origin: l.posture.origin}
}

func accessPosture(access format.AccessMode) posture {
	p := posture{mode: readOnly, origin: access.Origin(), imposed: true}
	switch access {
	case format.Current:
		origin := p.origin
		p.mode, p.network = workspaceWrite, &origin
	case format.FullAccess:
		p.mode = fullAccess
	case format.ReadOnly:
	}
	p.name = p.mode
	return p
}

// selectorOf returns the key that chooses the syntax: that of the highest layer with either, and
// default_permissions where a layer has both. All -c flags are one layer.
func selectorOf(stack []*source) *syntax.Node {
	var mode *syntax.Node
	for _, s := range slices.Backward(stack) {
		if mode != nil && s.flag == "" {
			break
		}
		if selector := s.root.Get(selectorKey); selector.Is(syntax.String) {
			return selector
		}
		if own := s.root.Get(modeKey); mode == nil && own.Is(syntax.String) {
			mode = own
			if s.flag == "" {
				break
			}
		}
	}
	return mode
}

func (l *loader) configuredPosture() posture {
	selector := selectorOf(l.stack)
	if selector == nil {
		return l.defaultPosture()
	}
	p := posture{name: selector.Text, origin: l.at(selector), selector: selector}
	switch {
	case selector.Key == selectorKey:
		p.mode = builtInMode(p.name)
	case p.name == workspaceWrite || p.name == fullAccess:
		p.mode, p.options = p.name, l.configuredOptions()
	default:
		p.mode = readOnly
	}
	return p
}

// defaultPosture is what applies when no layer chooses: any trust entry, even "untrusted", gives
// the workspace.
func (l *loader) defaultPosture() posture {
	l.refuseUnselectedProfiles()
	p := posture{name: workspaceWrite, mode: workspaceWrite, options: l.configuredOptions()}
	switch level := l.trustLevel(); {
	case level != nil:
		p.origin = l.at(level)
	case l.project.assumed || !format.OnDisk(l.Dir):
		p.origin = policy.Origin{Name: "default in a trusted project"}
		l.note(p.origin, "No sandbox_mode or default_permissions is set, so a project with no trust entry is read-only.")
	default:
		p = posture{name: readOnly, mode: readOnly, origin: policy.Default}
		l.note(p.origin, "This folder has no trust entry, so it is read-only. Once it has one, commands may write in it.")
	}
	return p
}

// trustLevel returns the entry that decides the defaults. Here every layer's entries count, and
// the first one found decides even if it has no level.
func (l *loader) trustLevel() *syntax.Node {
	entries := l.config.Get("projects")
	level := cmp.Or(l.project.entry(entries, l.Dir), l.project.entry(entries, l.project.gitRoot)).Get("trust_level")
	if !level.Is(syntax.String) {
		return nil
	}
	return level
}

func isBuiltInName(profile string) bool { return strings.HasPrefix(profile, ":") }
