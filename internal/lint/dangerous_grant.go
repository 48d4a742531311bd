package lint

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/secret"
	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/policy"
)

var dangerousGrant = Rule{"dangerous-grant", "A grant lets a command leave the sandbox.", func(p *pass) {
	p.reportDangerousWrites()
	p.reportUnsandboxedShells()
	p.reportDaemonSockets()
}}

func (p *pass) reportDangerousWrites() {
	var targets []secret.Place
	for use := range p.paths {
		if use.Role != policy.GrantsWrite || p.isOrdinaryProjectPath(use.Meant) {
			continue
		}
		if targets == nil {
			targets = p.waysOut()
		}
		granted := p.Resolve(use.Meant)
		if i := slices.IndexFunc(targets, func(target secret.Place) bool { return p.reaches(use, granted, target) }); i >= 0 {
			p.reportWayOut(use, granted, targets[i].Path, targets[i].What)
		} else {
			p.reportToolchain(use, granted)
		}
	}
}

// toolchainPrograms are the folders, below home, that installers of languages put on the PATH.
var toolchainPrograms = [...]string{
	".cargo/bin", "go/bin", ".bun/bin", ".deno/bin", ".volta/bin", ".dotnet/tools", ".pyenv/shims", ".rbenv/shims", ".asdf/shims", ".local/share/mise/shims",
}

// reportToolchain is mild, as people grant these folders for the caches in them, and often knowingly.
func (p *pass) reportToolchain(use *policy.PathUse, granted string) {
	relative, inHome := files.Below(use.Meant, p.Home)
	for _, programs := range toolchainPrograms {
		if inHome && files.Within(programs, relative) && p.reaches(use, granted, secret.Place{Path: granted + programs[len(relative):], Folder: true}) {
			p.report(Info, policy.Remark{Origin: use.Origin, Message: fmt.Sprintf(
				"This lets the agent write `~/%s`, a folder of programs on the PATH, which you later run outside the sandbox. If the work needs only a cache, grant that folder alone.", programs)})
			return
		}
	}
}

func (p *pass) isOrdinaryProjectPath(name string) bool {
	relative, inside := files.Below(name, p.policy.Workspace)
	return inside && !strings.HasPrefix(relative, ".") && !files.Within(p.Home, name)
}

// waysOut lists, by resolved path, the files whose writer can act outside the sandbox.
func (p *pass) waysOut() []secret.Place {
	home := p.Resolve(p.Home)
	var places []secret.Place
	for _, place := range secret.StartupPlaces() {
		place.Path = path.Join(home, place.Path)
		places = append(places, place)
	}
	for _, layer := range p.config.Layers {
		places = append(places, secret.Place{Path: p.Resolve(layer.Path), What: "the agent's own config"})
	}
	return places
}

// reaches reports whether this very entry makes the target writable.
func (p *pass) reaches(use *policy.PathUse, granted string, target secret.Place) bool {
	if !files.Within(target.Path, granted) {
		return false
	}
	probe := target.Path
	if target.Folder {
		probe = path.Join(probe, policy.Anything)
	}
	for _, rules := range []policy.FileRules{p.policy.Files, p.policy.Tools} {
		if rule := rules.Match(nil, policy.Write, probe); rule != nil && rule.Verdict == policy.Allow && (rule.Origin.Node == use.Origin.Node || use.InKey && rule.Pattern.Base == granted) {
			return true
		}
	}
	return false
}

func (p *pass) reportWayOut(use *policy.PathUse, granted, reached, what string) {
	opens := fmt.Sprintf("`%s`", p.policy.Display(reached))
	switch {
	case granted == "/":
		opens = "the whole disk, every folder from the filesystem root, and so " + opens
	case files.Within(p.Resolve(p.Home), granted):
		opens = "your whole home folder, and so " + opens
	case granted != reached:
		opens = fmt.Sprintf("`%s`, and so %s", p.policy.Display(granted), opens)
	}
	remark := policy.Remark{Origin: use.Origin, Message: fmt.Sprintf(
		"This lets the agent write %s, which is %s. A command can put code there that later runs outside the sandbox, so the sandbox no longer contains it. Grant only the folders that the work needs.",
		opens, what)}
	if use.Origin.Node != nil {
		remark.Remedies = []policy.Remedy{policy.Edit("Remove this grant", p.layer.Path, syntax.Remove{Node: use.Origin.Node}).AsChoice()}
	}
	p.report(Warning, remark)
}
