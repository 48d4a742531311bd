package run

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// consent is the content of a file that is named by a policy's digest. The name alone decides;
// the content tells a person what they would revoke by deleting the file.
type consent struct {
	Version   int          `json:"version"`
	Agent     policy.Agent `json:"agent"`
	Workspace string       `json:"workspace"`
}

func consentFile(m *format.Machine, p *policy.Policy) string {
	return files.Native(path.Join(m.StateDir(), "consents", p.Digest()+".json"))
}

// HasConsent reports whether the user has agreed to run commands under exactly this policy.
func HasConsent(m *format.Machine, p *policy.Policy) bool {
	info, err := os.Lstat(consentFile(m, p))
	return err == nil && info.Mode().IsRegular()
}

// RememberConsent records a yes, in a file that only the user can read.
func RememberConsent(m *format.Machine, p *policy.Policy) error {
	content, err := json.Marshal(consent{1, p.Agent, strings.ToValidUTF8(files.Native(p.Workspace), "?")})
	if err != nil {
		return err
	}
	name := consentFile(m, p)
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	return os.WriteFile(name, append(content, '\n'), 0o600)
}
