package run

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// FindProgram looks on our own PATH for a program that we will run outside the sandbox. It passes
// over any that a repository or a confined command could have put there. With no policy, that is
// any outside the system's folders.
func FindProgram(m *format.Machine, p *policy.Policy, name string) (string, error) {
	passedOver := ""
	for _, dir := range filepath.SplitList(m.Getenv("PATH")) {
		if !filepath.IsAbs(dir) {
			continue
		}
		dir = m.Resolve(files.FromNative(dir))
		program := m.Resolve(path.Join(dir, name))
		if info, err := os.Stat(files.Native(program)); err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
			continue
		}
		if isSystemFolder(dir) || p != nil && !isWithinReach(m, p, path.Join(dir, name)) && !isWithinReach(m, p, program) {
			return files.Native(program), nil
		}
		passedOver = program
	}
	if passedOver != "" && p != nil {
		return "", fmt.Errorf("the only %s on PATH is %s, where a repository or a sandboxed command could have put it", name, p.Display(passedOver))
	}
	return "", fmt.Errorf("%s is not installed, or not on PATH", name)
}

// WithoutProgramsOf returns the machine with no folder on its PATH that lies in the repository
// around dir. It is for launching elsewhere while the user is in dir.
func WithoutProgramsOf(m *format.Machine, dir string) *format.Machine {
	root := m.RepositoryOf(m.Resolve(dir))
	kept := slices.DeleteFunc(filepath.SplitList(m.Getenv("PATH")), func(entry string) bool {
		return root != "" && files.Within(m.Resolve(files.FromNative(entry)), root)
	})
	other := *m
	other.Environ = append(slices.Clip(m.Environ), "PATH="+strings.Join(kept, string(filepath.ListSeparator)))
	return &other
}

func isWithinReach(m *format.Machine, p *policy.Policy, name string) bool {
	if root := m.RepositoryOf(p.Workspace); root != "" && files.Within(name, root) {
		return true
	}
	// What only this run protects, such as the original of a fork, other runs may have written.
	return files.Within(name, p.Workspace) || p.Files.Verdict(m.Files, policy.Write, name) == policy.Allow ||
		slices.ContainsFunc(p.Files, func(rule policy.FileRule) bool { return rule.Origin == policy.Ours && rule.Covers(m.Files, name) })
}

// isSystemFolder holds for the places that only an administrator writes, even under full access.
func isSystemFolder(dir string) bool {
	return slices.Contains([]string{"/usr/bin", "/bin", "/usr/sbin", "/usr/local/bin"}, dir) || files.Within(dir, "/nix/store")
}
