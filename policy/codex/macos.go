package codex

import (
	"iter"
	"path"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// What ":minimal" opens under Seatbelt.
const (
	macSystemFiles = `/bin /sbin /usr/bin /usr/sbin /usr/libexec /usr/lib /usr/share /usr/local/lib /opt/homebrew/lib
		/etc /var/db /Applications /Library/Apple /Library/Preferences /Library/Filesystems/NetFSPlugins
		/System/Library/Frameworks /System/Library/PrivateFrameworks /System/Library/SubFrameworks
		/System/Library/Extensions /System/iOSSupport/System/Library`
	macScratchFolders = "/tmp /var/tmp"
)

// checkSeatbeltRoots refuses, as Codex does, a writable root behind any link but a top-level one such as /tmp.
func (l *loader) checkSeatbeltRoots() {
	homeAllowed := l.config.Get("allow_symlinked_codex_home").IsTrue()
	for _, e := range l.entries {
		if e.access != write || !format.OnDisk(e.path) || homeAllowed && files.Within(e.path, l.codexHome) {
			continue
		}
		for link := range l.linksIn(e.path) {
			if path.Dir(link) != "/" {
				l.offerTarget(l.cannotStart(e.origin, "On macOS no command starts: the writable root %s leads through the symbolic link %s, which Codex refuses. Write the real path, %s.",
					l.show(e.path), l.show(link), l.show(e.target)), &e)
				break
			}
		}
	}
}

// linksIn yields each symbolic link that a path is spelled through, innermost first.
func (l *loader) linksIn(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for ; name != "/" && l.Files.FirstLink(name) != ""; name = files.Parent(name) {
			if l.Files.IsLink(name) && !yield(name) {
				return
			}
		}
	}
}

// offerTarget adds the edit that spells an entry by its real path, where the entry is one whole path.
func (l *loader) offerTarget(d draft, e *entry) {
	node, target := e.origin.Node, l.Abbreviate(e.target)
	switch title := "Change to " + quote(target); {
	case node == nil:
	case node.Parent.Is(syntax.Array):
		d.fix(title, syntax.Replace{Node: node, Value: target})
	case node.Parent.Key == "filesystem" && l.isAnchored(node.Key):
		d.fix(title, syntax.Rename{Node: node, Key: target})
	}
}
