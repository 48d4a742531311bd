// Package testkit lays out temporary machines for tests, and finds the programs that they need.
package testkit

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Tree is a temporary folder that holds home/, ws/, tmp/ and whatever a test adds.
type Tree struct {
	Root, Home, Workspace, TempDir string
	t                              testing.TB
}

// NewTree creates a tree outside /tmp, which most policies make writable, and writes files to it.
func NewTree(t testing.TB, files map[string]string) *Tree {
	t.Helper()
	root, err := os.MkdirTemp("/var/tmp", "sbx-test-")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(root)) })
	resolved, err := filepath.EvalSymlinks(root)
	must(t, err)
	tree := &Tree{resolved, resolved + "/home", resolved + "/ws", resolved + "/tmp", t}
	for _, dir := range []string{"home/", "ws/", "tmp/"} {
		tree.Write(dir, "")
	}
	for name, content := range files {
		tree.Write(name, content)
	}
	return tree
}

// Expand replaces {ROOT}, {HOME}, {WS} and {TMP} in text.
func (tree *Tree) Expand(text string) string {
	return strings.NewReplacer("{ROOT}", tree.Root, "{HOME}", tree.Home, "{WS}", tree.Workspace, "{TMP}", tree.TempDir).Replace(text)
}

// Path returns the absolute form of a name in the tree.
func (tree *Tree) Path(name string) string {
	if name = tree.Expand(name); filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(tree.Root, name)
}

// Write creates a file with expanded content, a folder if name ends in a slash, or a symbolic
// link if content is "-> target".
func (tree *Tree) Write(name, content string) {
	tree.t.Helper()
	full, content := tree.Path(name), tree.Expand(content)
	must(tree.t, os.MkdirAll(filepath.Dir(full), 0o755))
	switch target, isLink := strings.CutPrefix(content, "-> "); {
	case strings.HasSuffix(name, "/"):
		must(tree.t, os.MkdirAll(full, 0o755))
	case isLink:
		must(tree.t, os.Symlink(target, full))
	default:
		must(tree.t, os.WriteFile(full, []byte(content), 0o644))
	}
}

// Read returns a file's content, or "" if it does not exist.
func (tree *Tree) Read(name string) string {
	tree.t.Helper()
	content, err := os.ReadFile(tree.Path(name))
	if !os.IsNotExist(err) {
		must(tree.t, err)
	}
	return string(content)
}

// Environ is the environment of a user who lives in the tree.
func (tree *Tree) Environ() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + tree.Home, "TMPDIR=" + tree.TempDir}
}

// Need returns the path of a program. Without it the test is skipped, or in CI fails.
func Need(t testing.TB, program string) string {
	t.Helper()
	found, err := exec.LookPath(program)
	switch {
	case err == nil:
	case os.Getenv("CI") != "":
		t.Fatalf("CI must install %s: %v", program, err)
	default:
		t.Skipf("needs %s", program)
	}
	return found
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
