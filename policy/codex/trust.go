package codex

import (
	"path"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// maxTrustKeysResolved is the size of a projects table up to which every key is looked up on
// disk. Codex appends an entry for each folder it meets, so tables grow without bound.
const maxTrustKeysResolved = 32

// TrustProject returns the edit of the user's config that trusts the project around dir. To list
// what it turns on, compare the policies before and after.
func TrustProject(m *format.Machine, dir string) policy.Remedy {
	dir = m.Files.Resolve(dir)
	p := findProject(m, dir, configDialect.Open(m, UserConfig(m), format.User).Root())
	return p.trustRemedy(m, dir)
}

func (p *project) trustRemedy(m *format.Machine, folder string) policy.Remedy {
	key := files.Native(p.trustKey(folder))
	if level := p.layerLevel(folder); level != nil {
		key = level.Parent.Key
	}
	title := "Trust " + key + " in " + m.Abbreviate(UserConfig(m))
	return policy.Edit(title, UserConfig(m), set(trusted, "projects", key, "trust_level")).AsChoice()
}

// remarkUntrusted says why a file of folder's .codex is skipped.
func (l *loader) remarkUntrusted(origin policy.Origin, folder string) {
	key := l.project.trustKey(folder)
	why, cause, note := "has no trust entry", l.project.layerLevel(folder), ""
	if cause != nil {
		why, note = "is marked untrusted", "marked untrusted here"
	} else if cause = l.nearTrustEntry(key); cause != nil {
		why = "has no trust entry: the one for " + quote(cause.Key) + " does not count, because a key must be the project's exact, resolved path"
		note = "this entry does not match"
	}
	d := l.ignore(policy.Untrusted, origin, "Codex skips this whole file, because %s %s. To apply it, set trust_level = \"trusted\" under [projects.%s] in %s.",
		l.show(key), why, syntax.FormatKey(syntax.TOML, files.Native(key)), l.show(UserConfig(l.Machine))).local(true)
	if cause != nil {
		d.because(l.atKey(cause), note)
	}
	d.Remedies = append(d.Remedies, l.project.trustRemedy(l.Machine, folder))
}

// nearTrustEntry finds the entry that was probably meant to trust a folder: another spelling, or a parent.
func (l *loader) nearTrustEntry(folder string) *syntax.Node {
	var best *syntax.Node
	bestLength := 0
	for _, entry := range l.project.entries.Members() {
		meant, _, _ := strings.Cut(entry.Key, "*")
		if meant == "" || entry.Get("trust_level").AsString() != trusted {
			continue
		}
		meant = l.Locate(meant, "/")
		if l.worthResolving(entry) {
			meant = l.Files.Resolve(meant)
		}
		if files.Within(folder, meant) && len(meant) > bestLength {
			best, bestLength = entry, len(meant)
		}
	}
	return best
}

func (l *loader) worthResolving(entry *syntax.Node) bool {
	return len(entry.Parent.Children) <= maxTrustKeysResolved || strings.HasSuffix(entry.Key, l.Dir[strings.LastIndexByte(l.Dir, '/'):])
}

func (l *loader) checkTrustEntries(s *source) {
	entries := s.root.Get("projects")
	if s.Role == format.Project && len(entries.Members()) > 0 {
		l.ignore(policy.Untrusted, l.atKey(entries.Children[0]), "A project cannot grant trust, even to itself: Codex reads trust entries only outside the project. Move this to %s.",
			l.show(UserConfig(l.Machine))).choice("Remove the trust entries", remove(entries))
		return
	}
	for _, entry := range entries.Members() {
		l.checkTrustKey(entry)
	}
}

func (l *loader) checkTrustKey(entry *syntax.Node) {
	key := entry.Key
	var why, right string
	local := false
	switch {
	case key == "":
		return
	case isWindowsPath(key):
		// Codex on Windows writes these itself, so one counts only if it names a folder here.
		if right = wslSpelling(key); l.OS != policy.Linux || right == "" || !l.worthResolving(entry) || !l.Files.Exists(right) {
			return
		}
		why, local = "this is a Windows path, which Codex in WSL does not translate", true
	case strings.Contains(key, "*"):
		why = "wildcards are not expanded"
	case key == "~" || strings.HasPrefix(key, "~/"):
		why, right = "~ is not expanded", l.Files.Resolve(l.Locate(key, "/"))
	case key[0] == '$':
		why = "variables are not expanded"
		if rest, ok := cutHomeVariable(key); ok {
			right = l.Files.Resolve(path.Join(l.Home, rest))
		}
	case key[0] != '/':
		why = "it is not an absolute path"
	case (key[len(key)-1] == '/' || strings.Contains(key, "/.") || strings.Contains(key, "//")) && path.Clean(key) != key:
		why, right = "a trailing slash or a dot makes it a different text", path.Clean(key)
	case l.worthResolving(entry) && l.Files.FirstLink(key) != "":
		why, right, local = "it leads through a symbolic link", l.Files.Resolve(key), true
	default:
		return
	}
	if right != "" && entry.Parent.Get(right) != nil || entry.Get("trust_level") == nil {
		return
	}
	d := l.ignore(policy.Untrusted, l.atKey(entry), "This trust entry never matches: Codex compares the key, as text, with a project's resolved path, and %s. Write %s.",
		why, spelledOr(right, "each project's full path")).local(local)
	if right != "" && isWindowsPath(key) {
		d.choice("Add an entry for "+quote(right), set(entry.Get("trust_level").Value(), "projects", right, "trust_level"))
	} else if right != "" {
		d.fix("Change the key to "+quote(right), syntax.Rename{Node: entry, Key: right})
	}
}

// wslSpelling returns the name that a Windows path has inside WSL, or "".
func wslSpelling(name string) string {
	if inside, _, ok := files.FromWSLPath(name); ok {
		return inside
	}
	if len(name) > 2 && name[1] == ':' {
		return path.Join("/mnt", strings.ToLower(name[:1]), strings.ReplaceAll(name[2:], `\`, "/"))
	}
	return ""
}

func spelledOr(value, fallback string) string {
	if value == "" {
		return fallback
	}
	return quote(value)
}

// cutHomeVariable returns what follows $HOME or ${HOME} at the start of a path.
func cutHomeVariable(spelled string) (rest string, ok bool) {
	first, rest, _ := strings.Cut(spelled, "/")
	return rest, first == "$HOME" || first == "${HOME}"
}
