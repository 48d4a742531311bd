//go:build !unix

package files

import "io/fs"

// untouched has no shortcut here, so every path gets a closer look.
func untouched(string, fs.FileInfo) bool { return false }
