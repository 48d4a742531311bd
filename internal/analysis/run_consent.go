package analysis

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/run"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// checkConsent keeps a repository from choosing its own sandbox.
func checkConsent(r *pendingRun) error {
	p, m := r.Policy, r.Request.Machine
	var foreign []string
	for _, layer := range r.Layers {
		if layer.Applied() && r.isForeign(layer) {
			foreign = append(foreign, layer.Path)
		}
	}
	switch {
	case p.Unconfined():
		r.questions = append(r.questions, Question{
			Text:    "This policy confines nothing. Run the command anyway?",
			Details: []string{fmt.Sprintf("It may read and write all your files, and use the network (%s).", p.Where(p.Mode.Origin))},
		})
	case foreign != nil && !run.HasConsent(m, p):
		shown := make([]string, len(foreign))
		for i, name := range foreign {
			shown[i] = p.Display(name)
		}
		r.questions = append(r.questions, Question{
			Text:     "The sandbox is set by " + strings.Join(shown, " and ") + ", which came with the repository. Run commands under it?",
			Details:  grantsBeyondWorkspace(p, foreign),
			remember: func() error { return run.RememberConsent(m, p) },
		})
	}
	return nil
}

// isForeign reports whether a file came with a repository and the user has not vouched for it.
// Naming one with --config is not reading it, and a command may have rewritten it since.
func (s *Subject) isForeign(layer *format.Layer) bool {
	if layer.Foreign || layer.Path != s.Request.Config {
		return layer.Foreign
	}
	m := s.Request.Machine
	inRepository := func(name string) bool {
		return m.RepositoryOf(path.Dir(name)) != "" || files.Within(name, s.Policy.Workspace)
	}
	if !inRepository(layer.Path) && !inRepository(m.Resolve(layer.Path)) {
		return false
	}
	unnamed, err := s.Reload(func(r *format.Request) { r.Config, r.Focus = "", "" })
	return err != nil || !slices.ContainsFunc(unnamed.Layers, func(own *format.Layer) bool {
		return !own.Foreign && m.SameFile(own.Path, layer.Path)
	})
}

// grantsBeyondWorkspace lists, in full, what a command would get besides its workspace.
func grantsBeyondWorkspace(p *policy.Policy, foreign []string) (lines []string) {
	add := func(what string, origin policy.Origin) {
		if line := what + " (" + p.Where(origin) + ")"; !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	for _, rule := range p.Files {
		switch {
		case rule.Verdict != policy.Allow || files.Within(rule.Pattern.Base, p.Workspace) && !reopensGit(p, rule):
		case rule.Group != "":
			add(rule.Ops.String()+" "+rule.Group, rule.Origin)
		case rule.Pattern.String() == "/":
			add(rule.Ops.String()+" everything", rule.Origin)
		default:
			add(rule.Ops.String()+" "+p.Display(rule.Pattern.String()), rule.Origin)
		}
	}
	for _, name := range [...]string{"/.git/config", "/.git/hooks"} {
		if rule := p.Files.Match(nil, policy.Write, p.Workspace+name); rule != nil && rule.Verdict == policy.Allow {
			add("write ."+name+", through which git runs programs outside the sandbox", rule.Origin)
		}
	}
	network := &p.Network
	if network.Mode == policy.NetworkOpen || network.Mode == policy.NetworkFiltered && network.Unlisted == policy.Allow {
		add("connect to any host", network.Origin)
	}
	for _, rule := range network.Hosts {
		if network.Mode == policy.NetworkFiltered && rule.Verdict == policy.Allow {
			add("connect to "+rule.String(), rule.Origin)
		}
	}
	for _, opening := range network.Openings() {
		if opening.Value != policy.AllMethods {
			add("connect to "+opening.Value, opening.Origin)
		}
	}
	for _, step := range p.Environment {
		if step.Action == policy.EnvSet && slices.Contains(foreign, step.Origin.Path()) {
			add("set $"+step.Names[0], step.Origin)
		}
	}
	if lines == nil {
		return []string{"It grants nothing beyond the workspace."}
	}
	return append([]string{"Beyond the workspace, a command may:"}, lines...)
}

// reopensGit reports whether a rule lets a command write in .git, where a hook outlives the sandbox.
func reopensGit(p *policy.Policy, rule policy.FileRule) bool {
	return rule.Ops&policy.Write != 0 && files.Within(rule.Pattern.Base, p.Workspace+"/.git")
}
