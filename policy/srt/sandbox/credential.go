package sandbox

import "github.com/sbx-ls/sbx-ls/internal/syntax"

// IsMasked reports whether a credential is replaced with a placeholder, and not withheld.
func IsMasked(credential *syntax.Node) bool { return credential.Get("mode").AsString() == "mask" }

// IsPartial reports whether a mask replaces only the secrets that it finds.
func IsPartial(credential *syntax.Node) bool {
	return credential.Get("extract") != nil || credential.Get("decode") != nil
}
