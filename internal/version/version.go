// Package version says which build of sbx-ls this is.
package version

import (
	"runtime/debug"
	"strings"
)

// stamped is set by the release build, through the linker.
var stamped string

// String returns the release's version, or else the one that the Go toolchain recorded.
func String() string {
	if stamped != "" {
		return stamped
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "devel"
}
