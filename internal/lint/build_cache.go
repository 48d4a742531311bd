package lint

import (
	"fmt"
	"path"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/caches"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

var buildCache = Rule{"build-cache", "The project's build tool cannot write its cache.", func(p *pass) {
	if p.policy.Workspace == policy.NoWorkspace || p.policy.OS == policy.Windows || p.policy.Blocker() != nil {
		return
	}
	origin, granted := p.workspaceGrant()
	if !granted {
		return
	}
	var blocked []caches.Cache
	for _, cache := range caches.Known {
		needed := !cache.Downloads || p.policy.Network.Mode != policy.NetworkOff
		if needed && cache.UsedIn(p.Machine, p.policy.Workspace) && !p.writable(cache.Dir(p.Machine, p.policy)) {
			blocked = append(blocked, cache)
		}
	}
	if blocked != nil {
		p.reportCaches(blocked, origin)
	}
}}

// writable reports whether the files declare that commands may create something in a folder.
func (p *pass) writable(dir string) bool {
	return p.policy.Files.Verdict(nil, policy.Write, path.Join(p.Resolve(dir), policy.Anything)) == policy.Allow
}

// workspaceGrant returns the line of this file that lets commands write the workspace, if they may.
func (p *pass) workspaceGrant() (policy.Origin, bool) {
	rule := p.policy.Files.Match(nil, policy.Write, p.policy.Workspace)
	switch {
	case rule == nil || rule.Verdict != policy.Allow:
		return policy.Origin{}, false
	case p.here(rule.Origin):
		return rule.Origin, true
	}
	return p.policy.Mode.Origin, p.here(p.policy.Mode.Origin)
}

func (p *pass) reportCaches(blocked []caches.Cache, origin policy.Origin) {
	first := blocked[0]
	var dirs []string
	for _, cache := range blocked {
		dirs = append(dirs, cache.Dir(p.Machine, p.policy))
	}
	others := ""
	for i, cache := range blocked[1:] {
		others += fmt.Sprintf(", nor %s's %s `%s`", cache.Tool, cache.What, p.policy.Display(dirs[i+1]))
	}
	remark := policy.Remark{Origin: origin, Local: true, Message: fmt.Sprintf(
		"Commands cannot write %s's %s `%s`%s, so builds of this project can fail in the sandbox. Point `%s` at a writable folder, or make the cache writable.",
		first.Tool, first.What, p.policy.Display(dirs[0]), others, strings.TrimSuffix(first.Variable+"="+first.Option, "="))}
	if granter, ok := p.config.Assistant.(format.Granter); ok {
		if grant, ok := granter.Grant(format.Need{Op: policy.Write, Paths: dirs}); ok {
			remark.Remedies = []policy.Remedy{grant.Remedy.AsChoice()}
		}
	}
	p.report(Info, remark)
}
