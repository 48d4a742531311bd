package codex

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// grant collects the edits that meet a need, and the -c arguments with the same effect.
type grant struct {
	*loader
	format.Grant
	// keptWhole means that a string at ":workspace_roots" has been turned into a table.
	keptWhole bool
}

// Grant writes the narrowest change that meets a need, in the syntax and the layer that are in force.
func (l *loader) Grant(need format.Need) (format.Grant, bool) {
	g := &grant{loader: l}
	var ok bool
	switch {
	case l.posture.imposed && l.sandboxPolicy == nil || l.posture.mode == fullAccess || l.posture.mode == externalSandbox:
	case l.sandboxPolicy == nil && l.posture.mode == readOnly && l.posture.selector == nil:
		// Trust also turns on the repository's own config, so it is never a side effect of a grant.
		return format.Grant{WhyNot: "Codex keeps a folder with no trust entry read-only and offline. " +
			"Trust the project, in Codex or with the editor's action, or for one run pass -c sandbox_mode=workspace-write"}, false
	case l.sandboxPolicy != nil:
		ok = g.inJSON(need)
	case len(need.Paths) > 0:
		ok = g.paths(need)
	case need.Host != "" || len(need.Env) == 0:
		ok = g.network(need.Host)
	default:
		ok, g.Remedy.Title = true, "Set "+strings.Join(slices.Sorted(maps.Keys(need.Env)), ", ")+" for commands"
	}
	if !ok {
		return format.Grant{}, false
	}
	g.variables(need.Env)
	return g.Grant, true
}

// fileFor returns the file in which a key takes effect: the highest that has one of the related
// settings, or else the user's.
func (l *loader) fileFor(related ...*syntax.Node) string {
	file := UserConfig(l.Machine)
	for _, s := range l.stack {
		if s.Role == format.User || (s.Role == format.Profile || s.Role == format.Project) &&
			slices.ContainsFunc(related, func(node *syntax.Node) bool { return l.sourceOf(node) == s }) {
			file = s.Path
		}
	}
	return file
}

func addChange(remedy *policy.Remedy, file string, change syntax.Change) {
	i := slices.IndexFunc(remedy.Edits, func(edit policy.FileEdit) bool { return edit.Path == file })
	if i < 0 {
		i, remedy.Edits = len(remedy.Edits), append(remedy.Edits, policy.FileEdit{Path: file})
	}
	remedy.Edits[i].Changes = append(remedy.Edits[i].Changes, change)
}

func (g *grant) set(file string, value any, keys ...string) {
	addChange(&g.Remedy, file, set(value, keys...))
	g.override(value, keys)
}

// override spells a -c argument. Codex splits its key at every dot and at the first =, so any key
// that is not plain goes into an inline table. A later argument for that key would replace the
// table, so they are joined.
func (g *grant) override(value any, keys []string) {
	plain := slices.IndexFunc(keys, func(key string) bool { return !isPlainName(key) })
	if plain < 0 {
		g.Overrides = append(g.Overrides, strings.Join(keys, ".")+"="+syntax.FormatValue(syntax.TOML, value))
		return
	}
	prefix := strings.Join(keys[:plain], ".") + "={"
	pair := syntax.FormatPath(syntax.TOML, keys[plain:]) + "=" + syntax.FormatValue(syntax.TOML, value) + "}"
	if i := slices.IndexFunc(g.Overrides, func(known string) bool { return strings.HasPrefix(known, prefix) }); i >= 0 {
		g.Overrides[i] = strings.TrimSuffix(g.Overrides[i], "}") + "," + pair
	} else {
		g.Overrides = append(g.Overrides, prefix+pair)
	}
}

func (g *grant) paths(need format.Need) bool {
	writes := need.Op&policy.Write != 0
	var folders []string
	for _, name := range need.Paths {
		if writes && g.OS == policy.Linux && g.isFile(name) {
			name = path.Dir(name)
		}
		folders = append(folders, name)
	}
	slices.Sort(folders)
	folders = slices.Compact(folders)
	spelled := make([]string, len(folders))
	for i, folder := range folders {
		spelled[i] = g.Abbreviate(folder)
	}
	a := read
	if writes {
		a = write
	}
	g.Remedy.Title = "Let commands " + a.String() + " " + strings.Join(spelled, ", ")
	switch {
	case g.posture.mode != "" && !writes:
		return false
	case g.usesOptions():
		g.appendRoots(spelled)
	default:
		file, name := g.ownProfile()
		for _, folder := range folders {
			g.setAccess(file, name, folder, a)
		}
	}
	return true
}

// usesOptions reports whether [sandbox_workspace_write] is in force.
func (l *loader) usesOptions() bool {
	return l.posture.mode == workspaceWrite && (l.posture.selector == nil || l.posture.selector.Key == modeKey)
}

func (g *grant) appendRoots(spelled []string) {
	roots, keys := g.posture.options.roots, []string{workspaceKey, "writable_roots"}
	all := append(g.missingFrom(nil, roots), spelled...)
	file := g.fileFor(roots, g.posture.selector)
	if g.at(roots).Path() != file {
		spelled = all // this array will replace the lower one
	}
	addChange(&g.Remedy, file, syntax.Append{Path: keys, Values: syntax.Values(spelled)})
	g.override(all, keys)
}

// ownProfile returns a profile that can take more entries, and the file to write them in.
func (g *grant) ownProfile() (file, name string) {
	file = g.fileFor(g.config.Get(permissionsKey, g.posture.name), g.posture.selector)
	return file, g.profileIn(file)
}

// layerAt returns the layer of a file, or nil.
func (l *loader) layerAt(file string) *format.Layer {
	return (&format.Config{Layers: l.layers}).Layer(file)
}

// setAccess writes an entry. One in the workspace is relative only in the project's own file,
// because elsewhere it would apply to every project.
func (g *grant) setAccess(file, profile, name string, a access) {
	relative, inside := files.Below(name, g.Dir)
	if layer := g.layerAt(file); inside && relative != "" && layer != nil && layer.Role == format.Project && !hasGlob(relative) {
		g.setSubpath(file, profile, relative, a)
		return
	}
	key := g.Abbreviate(name)
	for d := range g.declarations(g.profile.Get("filesystem")) {
		if d.sub == "" && !d.glob && g.isAnchored(d.node.Key) && g.Locate(d.anchor, "/") == name {
			key = d.node.Key // another spelling would only tie with it
		}
	}
	g.set(file, a.String(), permissionsKey, profile, "filesystem", key)
}

// setSubpath writes an entry under ":workspace_roots". A table replaces a string there, so that is kept as ".".
func (g *grant) setSubpath(file, profile, sub string, a access) {
	keys := []string{permissionsKey, profile, "filesystem", workspaceToken}
	if whole := g.profile.Get("filesystem", workspaceToken); whole.Is(syntax.String) && !g.keptWhole {
		g.keptWhole = true
		if g.layerAt(file).Root().Get(keys...) != nil {
			addChange(&g.Remedy, file, remove(whole))
		}
		g.set(file, whole.Text, append(slices.Clip(keys), ".")...)
	}
	g.set(file, a.String(), append(keys, sub)...)
}

func (g *grant) network(host string) bool {
	feature, enabled := g.proxyFeature()
	on, _ := g.networkSwitch()
	g.Remedy.Title = "Let commands reach " + host
	if host == "" {
		g.Remedy.Title = "Let commands reach every host"
	}
	if g.policy.Network.Mode == policy.NetworkOpen || host == "" && enabled.IsTrue() {
		return false
	}
	file, domains := g.fileFor(g.posture.options.network, g.posture.selector, feature), []string{"features", "network_proxy", "domains"}
	if !g.usesOptions() {
		var name string
		file, name = g.ownProfile()
		domains = []string{permissionsKey, name, "network", "domains"}
	}
	switch {
	case on:
	case g.usesOptions():
		g.set(file, true, workspaceKey, "network_access")
	default:
		g.set(file, true, permissionsKey, domains[1], "network", "enabled")
	}
	if host != "" {
		g.useProxy(g.usesOptions())
		g.set(file, "allow", append(domains, host)...)
	}
	return true
}

// useProxy turns the proxy on, as a table if the hosts have to go in it.
func (g *grant) useProxy(asTable bool) {
	feature, enabled := g.proxyFeature()
	switch {
	case enabled.IsTrue() && (!asTable || feature.Is(syntax.Table)):
	case asTable || feature.Is(syntax.Table):
		file := g.fileFor(feature, g.posture.options.network, g.posture.selector)
		if own := g.layerAt(file).Root().Get("features", "network_proxy"); own.Is(syntax.Bool) {
			addChange(&g.Remedy, file, remove(own))
		}
		g.set(file, true, "features", "network_proxy", "enabled")
	default:
		g.set(g.fileFor(feature, g.posture.selector), true, "features", "network_proxy")
	}
}

func (g *grant) variables(values map[string]string) {
	table := g.config.Get(environmentKey)
	included := patternsOf(table, "include")
	kept := patternTexts(included)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		g.set(g.fileFor(table, g.posture.selector), values[name], environmentKey, "set", name)
		if len(included) == 0 || slices.ContainsFunc(kept, func(pattern string) bool { return matchesName(pattern, name) }) {
			continue
		}
		list := included[0].Parent
		addChange(&g.Remedy, g.fileFor(list), includeVariable(list, name))
		kept = append(kept, name)
		if list.Is(syntax.Array) {
			g.override(slices.Clone(kept), list.Path())
		} else {
			g.override("include", append(list.Path(), name))
		}
	}
}

// inJSON edits a sandboxPolicy, which has only folders to write in and one switch for the network.
func (g *grant) inJSON(need format.Need) bool {
	object := g.policyObject()
	file := g.at(object).Path()
	switch {
	case g.Access != "" || len(need.Env) > 0:
		return false
	case len(need.Paths) == 0:
		g.Remedy = policy.Edit("Let commands reach every host", file, set(true, append(object.Path(), "networkAccess")...))
	case g.posture.mode == workspaceWrite && need.Op&policy.Write != 0:
		g.Remedy = policy.Edit("Let commands write "+strings.Join(need.Paths, ", "), file, syntax.Append{Path: append(object.Path(), "writableRoots"), Values: syntax.Values(need.Paths)})
	default:
		return false
	}
	return true
}
