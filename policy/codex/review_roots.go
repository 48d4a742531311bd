package codex

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// isMisspelled reports whether a path has a variable, a wildcard or a Windows form, for which
// there are findings that all formats share.
func isMisspelled(spelled string) bool { return strings.ContainsAny(spelled, `$%*\:`) }

// reviewRoots examines one layer's writable_roots, whether or not it is in force.
func (l *loader) reviewRoots(s *source) {
	roots := s.root.Get(workspaceKey, "writable_roots")
	for _, root := range roots.Elements() {
		if !root.Is(syntax.String) {
			continue
		}
		meant := l.locate(root)
		l.usePath(root, meant, policy.GrantsWrite)
		anchored := l.isAnchored(root.Text) || strings.HasPrefix(root.Text, "~")
		if s.flag != "" || anchored || isMisspelled(root.Text) || meant != s.base && l.Files.Exists(meant) {
			continue
		}
		climbs := strings.HasPrefix(root.Text, "..")
		if climbs && (s.Role != format.Project || !l.Files.Exists(path.Join(s.base, "..", root.Text))) {
			continue
		}
		advice := "The working folder is writable without being listed."
		if climbs || path.Base(root.Text) == ".git" {
			advice = "Write the path from there, or in full."
		}
		d := l.misleads(policy.NeverMatches, l.at(root), "A relative root starts at %s, the folder of this file, and not at the project, so this means %s. %s", l.show(s.base), l.show(meant), advice).local(climbs)
		if right := path.Join("..", root.Text); s.Role == format.Project && right != ".." {
			d.choice("Change to "+quote(right), syntax.Replace{Node: root, Value: right})
		}
		d.offerIn(d.Origin, meant != s.base, "Remove this root", remove(root))
	}
}

// reviewRootsOnDisk finds the roots in force that this machine's files defeat.
func (l *loader) reviewRootsOnDisk() {
	if l.policy.Blocker() != nil {
		return
	}
	toldAboutGit, rules := false, sync.OnceValue(l.policy.Files.Index)
	for i := range l.entries {
		e := &l.entries[i]
		if node := e.origin.Node; e.access != write || node == nil || !format.OnDisk(e.path) || !e.listed && !l.isAnchored(node.Key) {
			continue
		}
		toldAboutGit = l.reviewRepository(e) || toldAboutGit
		l.reviewPresence(e, rules)
	}
	if !format.OnDisk(l.Dir) || toldAboutGit || l.posture.selector == nil || !l.isWritable(l.Dir) {
		return
	}
	if own, _ := l.CheckoutAt(l.Dir); own.CommonDir != own.GitDir && !l.isWritable(own.GitDir) {
		l.offerGit(l.surprise(policy.Protected, l.posture.origin, "The workspace is a git worktree whose data lies outside it, in %s, so git add and git commit fail. To allow them, make that .git folder and %s writable.",
			l.show(own.CommonDir), l.show(own.GitDir)), own)
	}
}

func (l *loader) isWritable(name string) bool {
	return l.policy.Files.Verdict(nil, policy.Write, l.resolve(name)) == policy.Allow
}

func (l *loader) reviewPresence(e *entry, rules func() *policy.RuleIndex) {
	spelled := e.origin.Node.Key + e.origin.Node.Text
	switch link := l.Files.FirstLink(e.path); {
	case l.OS != policy.Linux || isMisspelled(spelled):
	case l.isMissing(e.path):
		// Without the parent too, the path is probably another machine's.
		if l.isAnchored(spelled) && !l.isMissing(files.Parent(e.path)) && rules().Verdict(nil, policy.Write, l.resolve(files.Parent(e.path))) != policy.Allow {
			l.surprise(policy.Inert, e.origin, "%s does not exist. On Linux Codex skips a missing root, and commands cannot create it, so create it first.", l.show(e.path)).local(true)
		}
	case link != "" && link != l.Files.FirstLink(l.Home) && files.Parent(link) != "/":
		l.offerTarget(l.surprise(policy.NeverMatches, e.origin, "This leads through the symbolic link %s, so it really makes %s writable. Linux follows the link, but on macOS no command would start.",
			l.show(link), l.show(e.target)).local(true), e)
	}
}

// reviewRepository reports a root that seems meant to allow commits, and does not.
func (l *loader) reviewRepository(e *entry) bool {
	if path.Base(e.path) == ".git" && format.OnDisk(l.Dir) {
		own, _ := l.FindCheckout(l.Dir)
		if l.resolve(own.CommonDir) != e.target || l.isWritable(own.GitDir) {
			return false
		}
		l.offerGit(l.misleads(policy.Protected, e.origin, "This is not enough for git in this worktree: its own folder, %s, stays read-only until it is listed too.", l.show(own.GitDir)), own)
		return true
	}
	checkout, _ := l.CheckoutAt(e.path)
	if !holdsMarker(l.Machine, e.path, ".git") || l.isWritable(checkout.GitDir) {
		return false
	}
	l.offerGit(l.surprise(policy.Protected, e.origin, "The .git of this repository stays read-only, so git add and git commit fail in it and in its worktrees. Listing %s allows them, and also lets commands plant git hooks.",
		l.show(checkout.CommonDir)), checkout)
	return true
}

func (l *loader) offerGit(d draft, checkout format.Checkout) {
	needed := slices.DeleteFunc([]string{checkout.CommonDir, checkout.GitDir}, l.isWritable)
	if grant, ok := l.Grant(format.Need{Op: policy.Write, Paths: needed}); ok {
		grant.Remedy.Title += ", git's hooks included"
		d.Remedies = append(d.Remedies, grant.Remedy.AsChoice())
	}
	d.local(true)
}
