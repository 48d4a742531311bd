package run

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path"
	"slices"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// TokenVariable holds the token of the remote back end.
const TokenVariable = "SBX_LS_TOKEN"

// Guard returns the policy that a run enforces: the agent's, and with origin policy.Ours, what
// keeps a command from forging a consent or taking over the remote back end. That holds under
// full access too.
func Guard(m *format.Machine, p *policy.Policy) *policy.Policy {
	guarded := *p
	guarded.Files = append(slices.Clip(p.Files), policy.FileRule{
		Ops: policy.Write, Pattern: policy.Tree(m.Resolve(m.StateDir())), Link: m.StateDir(),
		Origin: policy.Ours, Why: "sbx-ls keeps consents and receipts there",
	}, policy.FileRule{
		Ops: policy.ReadWrite, Pattern: policy.Tree(ForksDir(m)),
		Origin: policy.Ours, Why: "it holds copies of repositories, which the config's rules do not name",
	})
	for _, entry := range m.Files.List(tokenLinks(m)) {
		if token := m.Resolve(path.Join(tokenLinks(m), entry.Name)); m.Files.Exists(token) {
			guarded.Files = append(guarded.Files, policy.FileRule{
				Ops: policy.ReadWrite, Pattern: policy.Tree(token),
				Origin: policy.Ours, Why: "it holds the token of the remote sbx-ls",
			})
		}
	}
	guarded.Environment = append(slices.Clip(p.Environment), policy.EnvStep{Action: policy.EnvDrop, Names: []string{TokenVariable}, Origin: policy.Ours})
	return &guarded
}

// ForksDir is the resolved folder of the user's shadow forks.
func ForksDir(m *format.Machine) string { return m.Resolve(path.Join(m.StateDir(), "forks")) }

// tokenLinks is a folder of symbolic links, one to each token file that has been used.
func tokenLinks(m *format.Machine) string { return path.Join(m.StateDir(), "token-files") }

// HideTokenFile has every later run, by any sbx-ls of this user, hide a token file. Call it before
// using the token.
func HideTokenFile(m *format.Machine, name string) error {
	if err := os.MkdirAll(files.Native(tokenLinks(m)), 0o700); err != nil {
		return err
	}
	sum := sha256.Sum256([]byte(name))
	err := os.Symlink(files.Native(name), files.Native(path.Join(tokenLinks(m), hex.EncodeToString(sum[:8]))))
	if os.IsExist(err) || m.OS == policy.Windows {
		return nil
	}
	return err
}
