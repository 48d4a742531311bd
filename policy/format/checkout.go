package format

import (
	"path"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/policy"
)

// Checkout is a git working tree, as read from its files without running git.
type Checkout struct {
	// Root holds the .git entry.
	Root string
	// GitDir is that entry, or the target of a "gitdir:" pointer, which may be missing.
	GitDir string
	// CommonDir holds the objects and the config. It differs from GitDir in a linked worktree.
	CommonDir string
	// Unread is why a pointer could not be read, if so. The two folders are then not known.
	Unread error
}

// Faults returns those of a policy that depends on where the pointer leads.
func (c Checkout) Faults() []policy.Fault {
	if c.Unread == nil {
		return nil
	}
	remark := policy.Remark{
		Origin: policy.Origin{File: &files.File{Path: path.Join(c.Root, ".git")}}, Local: true,
		Message: "The sandbox depends on where this .git file points, and it cannot be read: " + c.Unread.Error() + ".",
	}
	return []policy.Fault{{Kind: policy.CannotStart, Remark: remark, Unread: true}}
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
	checkout := Checkout{Root: root, GitDir: entry, CommonDir: entry}
	kind := m.Files.Kind(entry)
	if kind != files.Regular {
		return checkout, kind == files.Folder
	}
	pointer, err := m.Files.Read(entry)
	if err != nil {
		checkout.Unread = err
	} else if target, ok := strings.CutPrefix(strings.TrimSpace(pointer.Text), "gitdir:"); ok {
		checkout.GitDir = m.LocatePlain(strings.TrimSpace(target), root)
		checkout.CommonDir = checkout.GitDir
	}
	if worktrees := path.Dir(checkout.GitDir); path.Base(worktrees) == "worktrees" {
		checkout.CommonDir = path.Dir(worktrees)
	}
	return checkout, true
}
