package format

import (
	"path"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
)

// Checkout is a git working tree, as read from its files without running git.
type Checkout struct {
	// Root holds the .git entry.
	Root string
	// GitDir is that entry, or the target of a "gitdir:" pointer, which may be missing.
	GitDir string
	// CommonDir holds the objects and the config. It differs from GitDir in a linked worktree.
	CommonDir string
}

// MainRoot is the root of the main checkout, which a linked worktree belongs to.
func (c Checkout) MainRoot() string {
	if c.CommonDir != c.GitDir {
		return path.Dir(c.CommonDir)
	}
	return c.Root
}

// FindCheckout returns the checkout that holds dir.
func (m *Machine) FindCheckout(dir string) (Checkout, bool) {
	for root := range files.Parents(dir) {
		if checkout, ok := m.CheckoutAt(root); ok {
			return checkout, true
		}
	}
	return Checkout{}, false
}

// RepositoryOf returns the root of the checkout that holds dir, or "". A home folder that is kept
// in git is the user's own, and does not count.
func (m *Machine) RepositoryOf(dir string) string {
	if checkout, ok := m.FindCheckout(dir); ok && !files.Within(m.Files.Resolve(m.Home), m.Files.Resolve(checkout.Root)) {
		return checkout.Root
	}
	return ""
}

// CheckoutAt returns the checkout whose root is exactly root.
func (m *Machine) CheckoutAt(root string) (Checkout, bool) {
	entry := path.Join(root, ".git")
	checkout := Checkout{root, entry, entry}
	kind := m.Files.Kind(entry)
	if kind != files.Regular {
		return checkout, kind == files.Folder
	}
	if pointer, err := m.Files.Read(entry); err == nil {
		if target, ok := strings.CutPrefix(strings.TrimSpace(pointer.Text), "gitdir:"); ok {
			checkout.GitDir = m.Locate(strings.TrimSpace(target), root)
			checkout.CommonDir = checkout.GitDir
		}
	}
	if worktrees := path.Dir(checkout.GitDir); path.Base(worktrees) == "worktrees" {
		checkout.CommonDir = path.Dir(worktrees)
	}
	return checkout, true
}
