package codex

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

const (
	trusted   = "trusted"
	untrusted = "untrusted"
)

// project is where Codex starts, and how far the user trusts it.
type project struct {
	// folders run from the project's root down to the working folder. There are none for policy.NoWorkspace.
	folders []string
	// configured are those of them that have a .codex.
	configured []string
	// checkout holds the working folder, and gitRoot is the main checkout of its repository, or "".
	checkout format.Checkout
	gitRoot  string
	// entries is the projects table of the layers that may grant trust.
	entries  *syntax.Node
	foldCase bool
	// assumed means that one of its files is being looked at, so it is taken to be trusted.
	assumed bool
}

// findProject takes the markers and trust entries from a config that has no project layers.
func findProject(m *format.Machine, dir string, config *syntax.Node) project {
	p := project{entries: config.Get("projects"), foldCase: m.OS == policy.Windows}
	if !format.OnDisk(dir) {
		return p
	}
	markers := []string{".git"}
	if custom := config.Get("project_root_markers"); custom.Is(syntax.Array) {
		markers = custom.Strings()
	}
	p.folders = []string{dir}
	var climbed []string
	for folder := range files.Parents(dir) {
		climbed = append(climbed, folder)
		if slices.ContainsFunc(markers, func(marker string) bool { return holdsMarker(m, folder, marker) }) {
			slices.Reverse(climbed)
			p.folders = climbed
			break
		}
	}
	for folder := range files.Parents(dir) {
		if holdsMarker(m, folder, ".git") {
			p.checkout, _ = m.CheckoutAt(folder)
			p.gitRoot = p.trustedGitRoot(m)
			break
		}
	}
	return p
}

// holdsMarker reports whether a folder has an entry. A .git folder counts only with a HEAD.
func holdsMarker(m *format.Machine, folder, marker string) bool {
	entry := path.Join(folder, marker)
	kind := m.Files.Kind(entry)
	if kind == files.Folder && marker == ".git" {
		return m.Files.Exists(entry + "/HEAD")
	}
	return kind != files.Missing
}

// trustedGitRoot returns the folder whose trust entry covers the checkout. A worktree has that of
// its main checkout only if the two point at each other, and a submodule has none.
func (p *project) trustedGitRoot(m *format.Machine) string {
	checkout, own := p.checkout, path.Join(p.checkout.Root, ".git")
	if m.Files.Kind(own) == files.Folder {
		return checkout.Root
	}
	pointsTo := func(name, target string) bool {
		file, err := m.Files.Read(path.Join(checkout.GitDir, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			p.checkout.Unread = fmt.Errorf("in the %s file that it leads to, %w", name, err)
		}
		return err == nil && m.SameFile(m.LocatePlain(strings.TrimSpace(file.Text), checkout.GitDir), target)
	}
	main, _ := m.CheckoutAt(checkout.MainRoot())
	if !pointsTo("gitdir", own) || !pointsTo("commondir", checkout.CommonDir) || !m.SameFile(main.GitDir, checkout.CommonDir) {
		return ""
	}
	if resolved := m.Files.Resolve(main.Root); p.entry(p.entries, resolved) != nil {
		return resolved
	}
	return main.Root
}

// level returns the first trust_level among the entries of some folders. Keys match as text.
func (p *project) level(folders ...string) *syntax.Node {
	for _, folder := range folders {
		if level := p.entry(p.entries, folder).Get("trust_level"); level.Is(syntax.String) {
			return level
		}
	}
	return nil
}

func (p *project) entry(entries *syntax.Node, folder string) *syntax.Node {
	switch {
	case folder == "":
		return nil
	case !p.foldCase:
		return entries.Get(folder)
	}
	for _, entry := range entries.Members() {
		if strings.EqualFold(strings.TrimPrefix(entry.Key, `\\?\`), files.Native(folder)) {
			return entry
		}
	}
	return nil
}

// layerLevel returns the entry that decides whether a folder's .codex is read.
func (p *project) layerLevel(folder string) *syntax.Node {
	if len(p.folders) == 0 {
		return p.level(folder)
	}
	return p.level(folder, p.folders[0], p.gitRoot)
}

// trustKey is the folder to trust so that the .codex in folder is read.
func (p *project) trustKey(folder string) string {
	if !slices.Contains(p.folders, folder) {
		return folder
	}
	return cmp.Or(p.gitRoot, p.folders[0])
}

// configuredFolders returns the folders whose .codex could be a layer, outermost first.
func (l *loader) configuredFolders() []string {
	return slices.DeleteFunc(slices.Clone(l.project.folders), func(folder string) bool {
		dotCodex := childOf(folder, projectFolder)
		// An unsaved buffer may stand in a folder that does not exist yet.
		return l.Files.Kind(dotCodex) != files.Folder && !l.Files.Exists(childOf(dotCodex, configName)) || l.SameFile(dotCodex, l.codexHome)
	})
}

func (l *loader) openProjectLayers() {
	file, named := l.namedAs(projectFile)
	rules, _ := l.namedAs(rulesFile)
	l.project.assumed = named || rules.path != "" && projectOf(l.Machine, rulesOwner(rules.path)) != ""
	l.project.configured = l.configuredFolders()
	for _, folder := range l.project.configured {
		name := path.Join(folder, projectFolder, configName)
		if named && l.SameFile(name, file.path) {
			l.pushProjectLayer(configDialect.Require(l.Machine, file.path, format.Project), folder)
			named = false
		} else if layer := configDialect.Open(l.Machine, name, format.Project); layer != nil {
			l.pushProjectLayer(layer, folder)
		}
	}
	if named {
		layer := configDialect.Require(l.Machine, file.path, format.Project)
		layer.Foreign = true
		if !file.inForce {
			assume(layer, "Codex reads it only when started in "+l.Abbreviate(path.Dir(path.Dir(file.path)))+" or below")
		}
		l.push(layer, path.Dir(file.path))
	}
}

func (l *loader) pushProjectLayer(layer *format.Layer, folder string) {
	l.applyTrust(layer, folder)
	l.push(layer, path.Join(folder, projectFolder))
	if members := layer.Root().Members(); layer.Off != "" && len(members) > 0 {
		l.remarkUntrusted(layer.AtKey(members[0]), folder)
	}
}

// applyTrust turns off a file of a folder that is not trusted.
func (l *loader) applyTrust(layer *format.Layer, folder string) {
	if l.project.layerLevel(folder).AsString() == trusted {
		return
	}
	layer.Foreign = true
	if layer.Path != l.Config {
		layer.Off, layer.Assumed = "the project is not trusted", l.project.assumed
	}
}

// userOnlyKeys are dropped from a project's file, because they would let a repository redirect
// credentials or run programs.
var userOnlyKeys = [...][]string{
	{"openai_base_url"}, {"chatgpt_base_url"}, {"apps_mcp_product_sku"}, {"responses_api_metadata"},
	{"model_provider"}, {"model_providers"}, {"notify"}, {"profile"}, {"profiles"}, {"otel"},
	{"experimental_realtime_webrtc_call_base_url"}, {"experimental_realtime_ws_base_url"},
	{"features", "respect_system_proxy"}, {"features", "system_proxy_fallback"}, {"features", "credential_masking"},
}

func (l *loader) dropUserOnlyKeys(s *source) *syntax.Node {
	root := s.root
	for _, keys := range userOnlyKeys {
		node := s.root.Get(keys...)
		if node == nil {
			continue
		}
		root = without(root, keys...)
		forgetProblems(s.Layer, node)
		place := l.show(UserConfig(l.Machine))
		if strings.HasPrefix(node.Key, "profile") {
			place = l.show(l.codexHome) + "/<name>.config.toml, which --profile <name> selects"
		}
		l.ignore(policy.WrongLayer, s.AtKey(node), "Codex ignores %s in a project's config, even a trusted one. Move it to %s.", dotted(node), place).
			choice("Remove "+dotted(node), remove(node))
	}
	return root
}
