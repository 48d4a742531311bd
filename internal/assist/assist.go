// Package assist answers for a place in a config's text, from its catalogue: what could be typed
// there, and what the key or value there means.
package assist

import "github.com/sbx-ls/sbx-ls/policy/format"

// File is one layer of a loaded config.
type File struct {
	Request *format.Request
	Layer   *format.Layer
	// Assistant is the config's own, which adds what no catalogue can list.
	Assistant any
}
