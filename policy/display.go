package policy

import (
	"strconv"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
)

// Display spells a path for people: home is ~, and an unknown workspace is <project>.
func (p *Policy) Display(name string) string { return DisplayPath(name, p.Home) }

// DisplayPath is Policy.Display for callers without a policy.
func DisplayPath(name, home string) string {
	if files.Within(name, NoWorkspace) {
		return name[1:]
	}
	for _, home := range [...]string{home, MacOS.alias(home)} {
		if relative, ok := files.Below(name, home); ok && home != "/" {
			return strings.TrimSuffix("~/"+relative, "/")
		}
	}
	return files.Native(name)
}

// Where spells an origin for people, as "~/.codex/config.toml:2" or by its name.
func (p *Policy) Where(origin Origin) string {
	if origin.File == nil {
		return origin.Name
	}
	return p.Describe(Tree(origin.Path())) + ":" + strconv.Itoa(origin.Line())
}

// Describe spells a pattern for people. What is inside the workspace starts with "./".
func (p *Policy) Describe(pattern Pattern) string {
	name := pattern.String()
	if name == "/" {
		return "everything"
	}
	for _, workspace := range [...]string{p.Workspace, p.OS.alias(p.Workspace)} {
		if relative, ok := files.Below(name, workspace); ok && relative != "" && workspace != "/" {
			return "./" + relative
		}
	}
	if short := strings.TrimPrefix(name, "/private"); p.OS == MacOS && MacOS.alias(short) == name {
		name = short
	}
	return p.Display(name)
}
