package codex

import "github.com/sbx-ls/sbx-ls/internal/syntax"

// profileIn returns the config's own profile that is in force. Where there is none, it defines and
// selects one with the same grants; for full access, the workspace and the network.
func (g *grant) profileIn(file string) string {
	p := &g.posture
	if p.mode == "" && g.config.Get(permissionsKey, p.name) != nil {
		return p.name
	}
	name := g.unusedProfileName()
	g.defineProfile(file, name)
	g.removeMode(file)
	return name
}

func (l *loader) unusedProfileName() string {
	name := "sandbox"
	for l.definedProfiles.Get(name) != nil {
		name += "_"
	}
	return name
}

// defineProfile writes and selects a profile that grants what the posture does.
func (g *grant) defineProfile(file, name string) {
	p, parent := &g.posture, ":workspace"
	switch p.mode {
	case "":
		parent = p.name
	case readOnly:
		parent = ":read-only"
	}
	g.set(file, name, selectorKey)
	g.set(file, parent, permissionsKey, name, "extends")
	if on, _ := g.networkSwitch(); on && p.mode != "" {
		g.set(file, true, permissionsKey, name, "network", "enabled")
	}
	if g.usesOptions() {
		g.convertOptions(file, name)
	}
}

// removeMode deletes what a profile has taken over. Exclusions stay, because without them anything
// that later selects workspace-write would gain the temporary folders.
func (g *grant) removeMode(file string) {
	root := g.layerAt(file).Root()
	table := root.Get(workspaceKey)
	old := []*syntax.Node{root.Get(modeKey), table}
	if table.Get("exclude_slash_tmp").IsTrue() || table.Get("exclude_tmpdir_env_var").IsTrue() {
		old = append(old[:1], table.Get("writable_roots"), table.Get("network_access"))
	}
	for _, node := range old {
		if node != nil {
			addChange(&g.Remedy, file, remove(node))
		}
	}
}

// convertOptions writes [sandbox_workspace_write] as the entries of a profile that extends ":workspace".
func (g *grant) convertOptions(file, profile string) {
	o := &g.posture.options
	for _, root := range g.missingFrom(nil, o.roots) {
		if !hasGlob(root) && g.isAnchored(root) {
			g.set(file, write.String(), permissionsKey, profile, "filesystem", root)
		}
	}
	if o.excludeSlashTmp.IsTrue() {
		g.set(file, read.String(), permissionsKey, profile, "filesystem", slashTmpToken)
	}
	if o.excludeTmpdir.IsTrue() {
		g.set(file, read.String(), permissionsKey, profile, "filesystem", tmpdirToken)
	}
}
