package claude

import (
	"path"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

const (
	settingsName = "settings.json"
	localName    = "settings.local.json"
	managedName  = "managed-settings.json"
	dropInsName  = "managed-settings.d"
)

func userPath(m *format.Machine) string { return m.ClaudeHome() + "/" + settingsName }

func managedDir(m *format.Machine) string {
	switch m.OS {
	case policy.MacOS:
		return m.System("/Library/Application Support/ClaudeCode")
	case policy.Windows:
		return m.System("/C:/Program Files/ClaudeCode")
	}
	return m.System("/etc/claude-code")
}

// Recognize implements format.Format.
func (Format) Recognize(m *format.Machine, name string) (format.Place, bool) {
	role, project := classify(m, name)
	return format.Place{Project: project}, role != ""
}

// Configured implements format.Format.
func (Format) Configured(m *format.Machine, dir string) bool {
	return slices.ContainsFunc(places(m, dir), func(p place) bool { return m.Files.Exists(p.path) })
}

// classify returns the role that a file has or is a copy for, or "", and the project that it configures.
func classify(m *format.Machine, name string) (role format.Role, project string) {
	if !strings.HasSuffix(name, ".json") {
		return "", ""
	}
	dir, base := path.Dir(name), path.Base(name)
	switch {
	case base == managedName || path.Base(dir) == dropInsName:
		return format.Managed, ""
	case base == localName:
		role = format.Local
	case base != settingsName:
		return "", ""
	case m.SameFile(name, userPath(m)):
		return format.User, ""
	default:
		role = format.Project
	}
	switch folder := path.Base(dir); {
	case folder == ".claude" && !isHomeImage(m, path.Dir(dir)):
		return role, path.Dir(dir)
	case folder != ".claude" && dir != m.ClaudeHome() && !isDotfilesCopy(m, folder, name):
		return "", ""
	case role == format.Project:
		return format.User, ""
	}
	return role, ""
}

// isHomeImage reports whether dir is home, or the part of a dotfiles repository that is linked into it.
func isHomeImage(m *format.Machine, dir string) bool {
	switch path.Base(dir) {
	case "home", "claude", "claude-code", "stow":
		if !m.Files.Exists(dir + "/.git") {
			return true
		}
	}
	return m.SameFile(dir, m.Home)
}

// isDotfilesCopy knows the names that chezmoi and Stow give to .claude. A plainer name needs a familiar key too.
func isDotfilesCopy(m *format.Machine, folder, name string) bool {
	if strings.HasSuffix(folder, "dot_claude") || folder == "dot-claude" {
		return true
	}
	if folder != "claude" && folder != "claude-code" && !strings.HasPrefix(folder, ".claude-") {
		return false
	}
	file, err := m.Files.Read(name)
	familiar := []string{`"permissions"`, `"sandbox"`, `"hooks"`, `"statusLine"`, `"enabledPlugins"`, "claude-code-settings"}
	return err == nil && slices.ContainsFunc(familiar, func(key string) bool { return strings.Contains(file.Text, key) })
}

// place is a file that Claude Code looks for.
type place struct {
	path string
	role format.Role
	// off is why Claude Code would not read it, for one that is included all the same.
	off string
	// named means that the request names it, so it is a layer even if it is missing.
	named bool
}

// places returns the files that apply in dir, lowest first.
func places(m *format.Machine, dir string) []place {
	found := append(make([]place, 0, 6), place{path: userPath(m), role: format.User})
	if dir != policy.NoWorkspace {
		found = append(found,
			place{path: path.Join(dir, ".claude", settingsName), role: format.Project},
			place{path: path.Join(dir, ".claude", localName), role: format.Local})
		if checkout, ok := m.FindCheckout(dir); ok && checkout.Root != dir {
			found = append(found, place{path: path.Join(checkout.Root, ".claude", localName), role: format.Local})
		}
	}
	managed := managedDir(m)
	found = append(found, place{path: managed + "/" + managedName, role: format.Managed})
	for _, entry := range m.Files.List(managed + "/" + dropInsName) {
		if strings.HasSuffix(entry.Name, ".json") && !strings.HasPrefix(entry.Name, ".") {
			found = append(found, place{path: path.Join(managed, dropInsName, entry.Name), role: format.Managed})
		}
	}
	return found
}

// include makes a named file one of the places. If it is not one already, it takes the place of
// the file that it is a copy for, and is marked with off.
func include(m *format.Machine, found []place, name, off string) []place {
	if i := slices.IndexFunc(found, func(p place) bool { return m.SameFile(p.path, name) }); i >= 0 {
		found[i].path, found[i].named = name, true
		return found
	}
	role, _ := classify(m, name)
	if role == "" {
		role = format.User
	}
	found = slices.DeleteFunc(found, func(p place) bool {
		return p.role == role && !p.named && (role != format.Managed || path.Base(p.path) == path.Base(name))
	})
	found = append(found, place{name, role, off, true})
	slices.SortStableFunc(found, func(a, b place) int { return rank(a.role) - rank(b.role) })
	return found
}

func rank(role format.Role) int {
	return slices.Index([]format.Role{format.User, format.Project, format.Local, format.Managed}, role)
}
