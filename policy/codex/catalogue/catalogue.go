// Package catalogue describes every key of Codex's config.toml, as of Version.
package catalogue

import (
	_ "embed"

	"github.com/sbx-ls/sbx-ls/schema"
)

//go:embed config.catalogue
var configText string

var config = schema.Lazy(configText)

// Config returns the catalogue of config.toml.
func Config() *schema.Node { return config() }

// Version is the release of Codex that the catalogue describes. `sbx-ls doctor` reports a newer one.
const Version = "0.177.4"
