// Package catalogue describes every key of Codex's config.toml, as of Codex 0.177.4.
package catalogue

import (
	_ "embed"

	"github.com/sbx-ls/sbx-ls/schema"
)

// Tags of this catalogue, beside those of package schema.
const (
	// TagProfileName marks a value that names a permission profile, built in or defined.
	TagProfileName = "profile-name"
	// TagProviderName marks a value that names a model provider, built in or defined.
	TagProviderName = "provider-name"
	// TagEnvName marks a value that is the name of an environment variable.
	TagEnvName = "env-name"
	// TagMustExist marks a path that Codex reads at start-up, and fails without.
	TagMustExist = "must-exist"
	// TagUserScope marks a key that Codex drops from a project's file.
	TagUserScope = "scope:user"
)

//go:embed config.keys
var configText string

var config = schema.Lazy(configText)

// Config returns the catalogue of config.toml.
func Config() *schema.Node { return config() }
