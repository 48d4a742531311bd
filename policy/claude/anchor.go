package claude

import (
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// anchorReview finds the rules of one list whose single leading slash does not mean what their author thinks.
type anchorReview struct {
	*config
	// tops is what is known about each first component.
	tops map[string]*topFolder
}

type topFolder struct {
	// inBase and inRoot say where a folder of that name exists.
	inBase, inRoot bool
	// reported is one more than the index of the remark that stands for the allow rules below it, and others counts them.
	reported, others int
}

// misses reports a rule that is anchored elsewhere than it appears to be.
func (a *anchorReview) misses(r *rule) bool {
	if r.path.anchor != atLayer {
		return false
	}
	name, _, _ := strings.Cut(r.path.tail, "/")
	top := a.top(r.layer, name)
	switch sure := a.isAbsolute(r, name); {
	case top.inBase && name != "":
		return false
	case sure || top.inRoot && name != r.path.tail && a.Files.Exists(a.literalStart(r)):
		a.reportAbsolute(r, !sure || r.layer.inRepo() && isAlsoProjectName(name))
	case r.layer.Role == format.User && !isOwnFolder(name):
		a.reportUserRelative(r, top)
	case r.layer.managed():
		a.ignore(policy.NeverMatches, r.at(), "Where a path with one leading slash starts is not documented for managed settings. "+
			"Write `//` for an absolute path, `~/` for home, or `./` for the working folder.").Mild = true
		return false
	default:
		return false
	}
	return true
}

func (a *anchorReview) top(l *layer, name string) *topFolder {
	if a.tops == nil {
		a.tops = map[string]*topFolder{}
	}
	top := a.tops[name]
	if top == nil {
		top = &topFolder{}
		a.tops[name] = top
		if name != "" && !strings.ContainsAny(name, "*?[") {
			top.inBase, top.inRoot = !l.managed() && a.Files.Exists(l.base+"/"+name), a.Files.Exists("/"+name)
		}
	}
	return top
}

// literalStart is what the rule would name up to its first wildcard, if it were absolute.
func (a *anchorReview) literalStart(r *rule) string {
	pattern, _ := gitignorePattern("", r.path.tail, false)
	if strings.Count(pattern.Base, "/") < 2 {
		return policy.NoWorkspace
	}
	return pattern.Base
}

// isAbsolute reports whether a path reads as one from the root, whatever is on this disk.
func (a *anchorReview) isAbsolute(r *rule, top string) bool {
	switch top {
	case "Users", "home", "root", "etc", "usr", "opt", "proc", "sys", "sbin", "lib64", "boot", "mnt", "nix", "Volumes", "Library", "System", "Applications", "tmp", "var":
		return true
	case "bin", "lib", "dev", "run", "srv", "media", "private":
		if !r.layer.inRepo() {
			return true
		}
	}
	spelled := strings.TrimSuffix(r.spec, "/**")
	return a.Home != "/" && files.Within(spelled, a.Home)
}

func isAlsoProjectName(top string) bool { return top == "tmp" || top == "var" }

// isOwnFolder lists what Claude Code keeps beside the user's settings.
func isOwnFolder(name string) bool {
	switch name {
	case "agents", "commands", "hooks", "plans", "plugins", "projects", "rules", "skills", "output-styles", "CLAUDE.md", ".credentials.json", settingsName:
		return true
	}
	return false
}

func missedEffect(r *rule) string {
	if r.list == policy.Allow {
		return "allows nothing there"
	}
	return "protects nothing there"
}

func (a *anchorReview) reportAbsolute(r *rule, local bool) {
	spec := "/" + r.spec
	if relative, ok := files.Below(r.spec, a.Home); ok && a.Home != "/" {
		spec = "~/" + relative
	}
	fixed := r.tool + "(" + spec + ")"
	start := "relative to " + quote(a.policy.Display(r.layer.base))
	if r.layer.managed() {
		start = "relative to the settings' source"
	}
	remedy := a.rewrite(r.setting, fixed)
	remedy.Choice = local
	a.ignore(policy.NeverMatches, r.at(), "One leading slash makes a rule's path "+start+", so this is not "+quote(r.spec)+" and "+missedEffect(r)+
		". An absolute path takes `//`, and home is `~/`: write "+quote(fixed)+".", remedy).Local = local
}

// reportUserRelative speaks once for the allow rules below one folder, which fail safe.
func (a *anchorReview) reportUserRelative(r *rule, top *topFolder) {
	if r.list == policy.Allow && top.reported > 0 {
		top.others++
		return
	}
	relative, absolute := r.tool+"(."+r.spec+")", r.tool+"(/"+r.spec+")"
	a.ignore(policy.NeverMatches, r.at(), "In user settings one leading slash makes a path relative to "+quote(a.policy.Display(r.layer.base))+
		", not to the project or the root, so this rule "+missedEffect(r)+". Write "+quote(relative)+" for the working folder, or "+quote(absolute)+" for an absolute path.",
		a.rewrite(r.setting, relative).AsChoice(), a.rewrite(r.setting, absolute).AsChoice())
	top.reported = len(a.policy.Ignored)
}

func (a *anchorReview) finish() {
	for name, top := range a.tops {
		if top.others > 0 {
			a.policy.Ignored[top.reported-1].Message += andMore(top.others, "under "+quote("/"+name))
		}
	}
}
