package secret

import (
	"path"
	"slices"
	"strings"
)

// Place is a well-known file or folder.
type Place struct {
	// Path is slash-separated, and relative to the folder that its list names.
	Path string
	// Folder is true if everything below Path counts.
	Folder bool
	// What completes "it holds ..." for a secret, and "it is ..." for a start-up file.
	What string
}

// Covers reports whether a relative path is the place or lies in it.
func (p Place) Covers(relative string) bool {
	rest, ok := strings.CutPrefix(relative, p.Path)
	return ok && (rest == "" || p.Folder && rest[0] == '/')
}

// HomePlaces lists where tools keep credentials below a home folder, the gravest first.
func HomePlaces() []Place {
	return []Place{
		{".ssh", true, "SSH keys"},
		{".aws", true, "AWS credentials"},
		{".kube", true, "Kubernetes credentials"},
		{".gnupg", true, "GPG keys"},
		{".netrc", false, "passwords"},
		{".git-credentials", false, "git passwords"},
		{".config/git/credentials", false, "git passwords"},
		{".config/gh", true, "a GitHub token"},
		{".config/glab-cli", true, "a GitLab token"},
		{".config/gcloud", true, "Google Cloud credentials"},
		{".azure", true, "Azure credentials"},
		{".docker/config.json", false, "registry logins"},
		{".npmrc", false, "an npm token"},
		{".pypirc", false, "a PyPI token"},
		{".cargo/credentials", false, "a Cargo token"},
		{".cargo/credentials.toml", false, "a Cargo token"},
		{".gem/credentials", false, "a RubyGems key"},
		{".terraform.d/credentials.tfrc.json", false, "a Terraform token"},
		{".vault-token", false, "a Vault token"},
		{".pgpass", false, "database passwords"},
		{".my.cnf", false, "database passwords"},
		{".cache/huggingface/token", false, "a Hugging Face token"},
		{".config/sops/age", true, "age keys"},
		{".password-store", true, "passwords"},
		{".local/share/keyrings", true, "the desktop's keyring"},
		{"Library/Keychains", true, "the macOS keychain"},
		{".codex/auth.json", false, "the Codex login"},
		{".codex/.credentials.json", false, "Codex's MCP logins"},
		{".claude/.credentials.json", false, "the Claude Code login"},
		{".gemini/oauth_creds.json", false, "the Gemini login"},
	}
}

// WorkspacePlaces lists the usual secrets of a project. A Path is a glob that may match at any
// depth. Some matches are only templates: see isTemplate.
func WorkspacePlaces() []Place {
	return []Place{
		{".env", false, "environment secrets"},
		{".env.*", false, "environment secrets"},
		{"secrets", true, "secrets"},
		{".secrets", true, "secrets"},
		{".dev.vars", false, "environment secrets"},
		{"credentials.json", false, "credentials"},
		{"service-account*.json", false, "a service account key"},
		{"*.tfstate", false, "Terraform state"},
		{"id_rsa", false, "an SSH key"},
		{"id_ecdsa", false, "an SSH key"},
		{"id_ed25519", false, "an SSH key"},
		{"*.key", false, "a private key"},
		{"*key.pem", false, "a private key"},
		{"*.p12", false, "a private key"},
		{"*.pfx", false, "a private key"},
		{".netrc", false, "passwords"},
		{".git-credentials", false, "git passwords"},
	}
}

// InWorkspace returns the place that a file of a project belongs to, by its relative path.
// A template belongs to none.
func InWorkspace(relative string) (Place, bool) {
	if isTemplate(relative) {
		return Place{}, false
	}
	name, padded := path.Base(relative), "/"+relative+"/"
	for _, place := range WorkspacePlaces() {
		before, after, glob := strings.Cut(place.Path, "*")
		if name == place.Path || glob && strings.HasPrefix(name, before) && strings.HasSuffix(name[len(before):], after) ||
			place.Folder && strings.Contains(padded, "/"+place.Path+"/") {
			return place, true
		}
	}
	return Place{}, false
}

// isTemplate reports whether a file's name marks it as one to copy and fill in, like .env.example.
func isTemplate(file string) bool {
	words := strings.FieldsFunc(strings.ToLower(path.Base(file)), func(r rune) bool { return r < 0x80 && isJoiner(byte(r)) })
	return slices.ContainsFunc(words, func(word string) bool {
		switch word {
		case "example", "sample", "template", "tmpl", "tpl", "dist", "defaults", "schema":
			return true
		}
		return false
	})
}

// StartupPlaces lists what runs, or decides what runs, outside any sandbox, below a home folder.
// Whoever can write one of them can leave the sandbox.
func StartupPlaces() []Place {
	const shell, login, onPath = "a shell start-up file", "started at login", "a folder of programs on the PATH"
	return []Place{
		{".bashrc", false, shell},
		{".bash_profile", false, shell},
		{".bash_login", false, shell},
		{".bash_logout", false, shell},
		{".bash_aliases", false, shell},
		{".profile", false, shell},
		{".zshrc", false, shell},
		{".zshenv", false, shell},
		{".zprofile", false, shell},
		{".zlogin", false, shell},
		{".zlogout", false, shell},
		{".config/fish", true, "the shell's start-up folder"},
		{".gitconfig", false, "git's configuration, which can name commands"},
		{".config/git/config", false, "git's configuration, which can name commands"},
		{".ssh/config", false, "SSH's configuration, which can name commands"},
		{".ssh/rc", false, login},
		{".ssh/authorized_keys", false, "the list of who may log in"},
		{".config/autostart", true, login},
		{".config/systemd/user", true, login},
		{"Library/LaunchAgents", true, login},
		{".local/bin", true, onPath},
		{"bin", true, onPath},
		{".codex/config.toml", false, "Codex's own configuration"},
		{".codex/rules", true, "Codex's own command rules"},
		{".claude/settings.json", false, "Claude Code's own configuration"},
		{".claude.json", false, "Claude Code's list of MCP servers"},
		{".srt-settings.json", false, "srt's own configuration"},
	}
}
