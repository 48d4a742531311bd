package lint

import (
	"fmt"
	"path"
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
		for _, target := range targets {
			if reached, ok := p.reaches(use, granted, target); ok {
				p.reportWayOut(use, granted, reached, target.What)
				break
			}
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

// reaches returns a path of the target that this very entry makes writable.
func (p *pass) reaches(use *policy.PathUse, granted string, target secret.Place) (string, bool) {
	if !files.Within(target.Path, granted) {
		return "", false
	}
	probe := target.Path
	if target.Folder {
		probe = path.Join(probe, policy.Anything)
	}
	for _, rules := range []policy.FileRules{p.policy.Files, p.policy.Tools} {
		if rule := rules.Match(nil, policy.Write, probe); rule != nil && rule.Verdict == policy.Allow && (rule.Origin.Node == use.Origin.Node || use.InKey && rule.Pattern.Base == granted) {
			return target.Path, true
		}
	}
	return "", false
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
