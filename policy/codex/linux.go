package codex

import (
	"path"

	"github.com/sbx-ls/sbx-ls/policy"
)

// linuxSystemFiles is what ":minimal" opens under bubblewrap.
const linuxSystemFiles = "/bin /sbin /usr /etc /lib /lib64 /nix/store /run/current-system/sw"

const noCommandStarts = "On Linux no command starts"

// isMasked reports whether a read entry lies in a denied folder, which Linux covers with an empty
// one. Only writable roots are mounted again on top. A denied "/" is no mask, just the default.
func (l *loader) isMasked(t *layout, e *entry) bool {
	if l.OS != policy.Linux {
		return false
	}
	mask := t.above(e.target, func(above *entry) bool { return above.access >= write })
	if mask == nil || mask.access != deny || mask.target == "/" {
		return false
	}
	if e.group == "" && e.origin.Key() != "extends" {
		l.ignore(policy.Shadowed, e.origin, "On Linux %s stays unreadable: Codex hides the whole of the denied folder %s, and reopens only \"write\" entries in it. Deny the other parts of that folder one by one instead.",
			l.show(e.path), l.show(mask.path)).because(mask.origin, "denied here").local(true)
	}
	return true
}

// blockMissingParent mirrors how Linux keeps a missing path from being created: by a placeholder
// at its first missing component, which blocks everything else below that too.
func (l *loader) blockMissingParent(t *layout, e *entry) {
	if e.group != "" || !l.isMissing(parentOf(e.target)) {
		return
	}
	first := parentOf(e.target)
	for l.isMissing(parentOf(first)) {
		first = parentOf(first)
	}
	if root := t.above(first, anyEntry); root != nil && root.access == write {
		l.policy.Files = append(l.policy.Files, policy.FileRule{
			Ops: policy.Write, Verdict: policy.Deny, Pattern: policy.Tree(first), Origin: e.origin,
			Why: "it is missing, and Linux blocks it so that " + l.show(e.path) + " cannot be created",
		})
	}
}

// checkMounts finds what makes Codex's bubblewrap command fail.
func (l *loader) checkMounts(t *layout) {
	for i := range t.entries {
		e := &t.entries[i]
		switch {
		case !onDisk(e.path):
		case e.access == write:
			l.checkWritableMount(t, e)
		case e.access == protect:
			if root := t.above(e.target, isWrite); root != nil && l.Files.IsLink(e.path) {
				l.cannotStart(root.origin, "%s: %s is a symbolic link, and Codex cannot keep a link in a writable root read-only. Replace the link with a real folder.",
					noCommandStarts, l.show(e.path))
			}
		case e.group == "":
			l.checkCarveOut(t, e)
		}
	}
}

func (l *loader) checkWritableMount(t *layout, e *entry) {
	if l.isFile(e.path) {
		l.cannotStart(e.origin, "%s: %s is a file, and Codex can make only a folder writable. Grant a folder, such as %s.",
			noCommandStarts, l.show(e.path), l.show(path.Dir(e.path)))
	} else if link := l.writableLink(t, e.path); link != "" && !l.isMissing(e.path) {
		l.offerTarget(l.cannotStart(e.origin, "%s: the writable root %s leads through the symbolic link %s, which commands could change. Write the real path, %s.",
			noCommandStarts, l.show(e.path), l.show(link), l.show(e.target)), e)
	}
}

func (l *loader) checkCarveOut(t *layout, e *entry) {
	if link := l.writableLink(t, e.path); link != "" {
		l.offerTarget(l.cannotStart(e.origin, "%s: %s leads through the symbolic link %s, which commands could change. Write the real path, %s.",
			noCommandStarts, l.show(e.path), l.show(link), l.show(e.target)), e)
	} else if e.access == deny && l.Files.IsLink(e.path) && !l.isMissing(e.path) {
		l.offerTarget(l.cannotStart(e.origin, "%s: the denied path %s is a symbolic link, which cannot be mounted over. Write the real path, %s.",
			noCommandStarts, l.show(e.path), l.show(e.target)), e)
	}
}

// writableLink returns a link on the way to name that stands in a writable root, or "".
func (l *loader) writableLink(t *layout, name string) string {
	for link := range l.linksIn(name) {
		if t.covering(l.Resolve(path.Dir(link)), isWrite) != nil {
			return link
		}
	}
	return ""
}
