package codex

import (
	"path"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/policy/format"
)

// fileKind is what a file is to Codex, or would be in its proper place.
type fileKind uint8

const (
	notOurs fileKind = iota
	systemFile
	userFile
	profileFile
	projectFile
	managedFile
	requirementsFile
	rulesFile
	sandboxPolicyFile
)

// Recognize reports whether a file is one of Codex's, or a copy of one.
func (Format) Recognize(m *format.Machine, name string) (format.Place, bool) {
	switch kind := classify(m, name); kind {
	case notOurs:
		return format.Place{}, false
	case rulesFile:
		return format.Place{Project: projectOf(m, rulesOwner(name))}, true
	default:
		return format.Place{Project: projectOf(m, name)}, true
	}
}

// Configured reports whether Codex has a config or rules that could apply in a folder.
func (Format) Configured(m *format.Machine, dir string) bool {
	holdsFiles := func(folder string) bool {
		return m.Files.Exists(path.Join(folder, configName)) || m.Files.Exists(path.Join(folder, rulesFolder))
	}
	system := systemFolder(m)
	if holdsFiles(m.CodexHome()) || holdsFiles(system) ||
		m.Files.Exists(path.Join(system, requirementsName)) || m.Files.Exists(path.Join(system, managedName)) {
		return true
	}
	return slices.ContainsFunc(findProject(m, dir, nil).folders, func(folder string) bool {
		return holdsFiles(path.Join(folder, projectFolder))
	})
}

func classify(m *format.Machine, name string) fileKind {
	switch base := path.Base(name); {
	case base == configName:
		return classifyConfig(m, name)
	case base == "sandbox-policy.json" || strings.HasSuffix(base, ".sandbox-policy.json"):
		return sandboxPolicyFile
	case base == managedName && (inCodexFolder(m, name) || mentions(m, name, configMarks...)):
		return managedFile
	case base == requirementsName && (inCodexFolder(m, name) || mentions(m, name, requirementsMarks...)):
		return requirementsFile
	case strings.HasSuffix(base, profileSuffix) && (inCodexFolder(m, name) || m.SameFile(name, path.Join(m.CodexHome(), base))):
		return profileFile
	case strings.HasSuffix(base, rulesSuffix) && (inCodexFolder(m, rulesOwner(name)) || mentions(m, name, "prefix_rule(")):
		return rulesFile
	}
	return notOurs
}

var (
	configMarks       = []string{"sandbox_mode", "approval_policy", "default_permissions"}
	requirementsMarks = []string{"allowed_sandbox_modes", "allowed_approval_policies", "allowed_permission_profiles"}
)

func classifyConfig(m *format.Machine, name string) fileKind {
	folder := path.Dir(name)
	switch {
	case m.SameFile(name, UserConfig(m)):
		return userFile
	case folder == systemFolder(m) || strings.HasSuffix(folder, "/etc/codex"):
		return systemFile
	case projectOf(m, name) != "":
		return projectFile
	case !inCodexFolder(m, name):
		return notOurs
	case path.Base(folder) == "codex" && isOtherTool(m, name):
		return notOurs
	}
	return userFile
}

// isOtherTool reports whether a config.toml has keys, and mostly not Codex's: any project may be called codex.
func isOtherTool(m *format.Machine, name string) bool {
	members := configDialect.Open(m, name, format.User).Root().Members()
	known := 0
	for _, member := range members {
		if configDialect.Catalogue().Key(member.Key) != nil {
			known++
		}
	}
	return 3*known < len(members)
}

func inCodexFolder(m *format.Machine, name string) bool {
	folder := path.Dir(name)
	switch path.Base(folder) {
	case projectFolder, "codex", "dot_codex", "private_dot_codex":
		return true
	}
	return folder == m.CodexHome() || folder == systemFolder(m)
}

func mentions(m *format.Machine, name string, words ...string) bool {
	file, err := m.Files.Read(name)
	return err == nil && slices.ContainsFunc(words, func(word string) bool { return strings.Contains(file.Text, word) })
}

// rulesOwner returns the entry of a Codex folder that holds a rules file: its rules folder, or the file itself.
func rulesOwner(name string) string {
	if folder := path.Dir(name); path.Base(folder) == rulesFolder {
		return folder
	}
	return name
}

// projectOf returns the folder that an entry of a .codex folder configures, or "" if the entry
// is the user's own or a copy of it.
func projectOf(m *format.Machine, name string) string {
	folder := path.Dir(name)
	owner := path.Dir(folder)
	if path.Base(folder) != projectFolder || m.SameFile(owner, m.Home) ||
		m.SameFile(name, path.Join(m.CodexHome(), path.Base(name))) || isDotfilesPackage(m, owner) {
		return ""
	}
	return owner
}

// isDotfilesPackage recognises a folder that mirrors home, as GNU Stow and its like lay them out.
func isDotfilesPackage(m *format.Machine, folder string) bool {
	if base := path.Base(folder); base != "codex" && base != "home" || m.Files.Exists(path.Join(folder, ".git")) {
		return false
	}
	return strings.Contains(strings.ToLower(path.Dir(folder)), "dotfiles")
}

// namedFile is a file that the request names.
type namedFile struct {
	path string
	kind fileKind
	// inForce is true for --config, and false for a file that is only being looked at.
	inForce bool
}

func (l *loader) classifyNamed() {
	for _, name := range [...]string{l.Focus, l.Config} {
		if name == "" || len(l.named) > 0 && l.named[0].path == name {
			continue
		}
		file := namedFile{name, classify(l.Machine, name), name == l.Config}
		if file.kind == notOurs {
			file.kind = kindByExtension(name)
		}
		l.named = append(l.named, file)
	}
}

func kindByExtension(name string) fileKind {
	switch path.Ext(name) {
	case ".json":
		return sandboxPolicyFile
	case rulesSuffix:
		return rulesFile
	}
	return userFile
}

func (l *loader) namedAs(kind fileKind) (namedFile, bool) {
	i := slices.IndexFunc(l.named, func(file namedFile) bool { return file.kind == kind })
	if i < 0 {
		return namedFile{}, false
	}
	return l.named[i], true
}
