package boundary

import (
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/git"
	"github.com/sbx-ls/sbx-ls/policy"
)

const forcePush = "a force push can overwrite the remote's history"

func isMain(branch string) bool { return branch == "main" || branch == "master" }

func (c gitCall) push() {
	parsed := grammar{short: "o", long: "push-option repo receive-pack exec recurse-submodules"}.parse(c.args)
	remote, refspecs := parsed.operand(0).Text, texts(parsed.operands[min(1, len(parsed.operands)):])
	if parsed.has("f", "force force-with-lease force-if-includes mirror") || slices.ContainsFunc(texts(parsed.operands), isForced) {
		c.stop(policy.Deny, forcePush)
		return
	}
	repositories, certain := c.repositories()
	reachesMain := parsed.has("", "all branches")
	for _, repository := range repositories {
		p := pushed{Repository: repository, remote: remote}
		if p.Config.Bool(p.key("mirror"), false) {
			c.stop(policy.Deny, forcePush+", and git's config makes this remote a mirror")
		}
		for _, refspec := range p.refspecs(refspecs, parsed.has("", "tags")) {
			if isForced(refspec) {
				c.stop(policy.Deny, forcePush+", and git's config makes this push one")
			}
			reachesMain = reachesMain || p.reachesMain(refspec)
		}
	}
	switch {
	case isDryRun(parsed):
	case reachesMain:
		c.ask("it pushes to main or master")
	case !certain || parsed.uncertain || slices.ContainsFunc(parsed.operands, computed):
		c.ask("what it pushes cannot be told from the command line")
	}
}

func isForced(refspec string) bool { return strings.HasPrefix(refspec, "+") }

// pushed is a repository, and the remote that a push names or "".
type pushed struct {
	Repository
	remote string
}

// key names a setting of the remote that git pushes to.
func (p pushed) key(name string) string {
	remote := p.remote
	for _, key := range []string{"branch." + p.Branch + ".pushremote", "remote.pushdefault", "branch." + p.Branch + ".remote"} {
		if remote == "" {
			remote = p.Config.Get(key)
		}
	}
	if remote == "" {
		remote = "origin"
	}
	return "remote." + remote + "." + name
}

// refspecs adds what git's config makes of the given ones, as git-push(1) describes.
func (p pushed) refspecs(given []string, tagsOnly bool) (all []string) {
	configured, mode := p.Config[p.key("push")], p.Config.Get("push.default")
	switch {
	case len(given) > 0 || tagsOnly:
	case configured != nil:
		return configured
	case mode == "matching":
		return []string{":"}
	default:
		given = []string{"HEAD"}
	}
	for _, refspec := range given {
		all = append(all, refspec)
		if strings.Contains(refspec, ":") {
			continue
		}
		branch := p.branchOf(refspec)
		for _, mapping := range configured {
			from, to, maps := strings.Cut(mapping, ":")
			if source := p.branchOf(strings.TrimPrefix(from, "+")); maps && policy.MatchWildcards(source, branch) {
				all = append(all, from+":"+strings.Replace(to, "*", branch, 1))
			}
		}
		if mode == "upstream" || mode == "tracking" {
			all = append(all, branch+":"+p.Config.Get("branch."+branch+".merge"))
		}
	}
	return all
}

func (p pushed) branchOf(ref string) string {
	if ref == "HEAD" || ref == "@" {
		return p.Branch
	}
	return git.BranchName(ref)
}

func (p pushed) reachesMain(refspec string) bool {
	target := p.branchOf(refspec[strings.LastIndexByte(refspec, ':')+1:])
	return refspec == ":" || policy.MatchWildcards(target, "main") || policy.MatchWildcards(target, "master")
}
