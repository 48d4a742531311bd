//go:build unix

package files

import (
	"io/fs"
	"syscall"
)

// untouched reports, without allocating a FileInfo, that a path is exactly as an earlier Lstat
// found it, which for a nil one is absent. False only means that it needs a closer look.
func untouched(name string, earlier fs.FileInfo) bool {
	var now syscall.Stat_t
	if err := syscall.Lstat(name, &now); err != nil || earlier == nil {
		return err != nil && earlier == nil
	}
	before, ok := earlier.Sys().(*syscall.Stat_t)
	return ok && *before == now
}
