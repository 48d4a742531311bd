package files

import (
	"io/fs"
	"os"
	"path"
)

// IsPlaceholder reports whether a path, with its Lstat, only stands in for a protected path while a
// command runs, because a mount needs something to cover. That is a marked folder which holds
// nothing but other placeholders. To a policy such a path is still missing.
func IsPlaceholder(name string, info fs.FileInfo) bool {
	if !HasPlaceholderMark(info) {
		return false
	}
	entries, err := os.ReadDir(Native(name))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && !IsPlaceholder(path.Join(name, entry.Name()), info) {
			return false
		}
	}
	return err == nil || os.IsNotExist(err)
}

// HasPlaceholderMark reports whether a folder is sticky though only its owner may write in it,
// which no real folder has a reason to be.
func HasPlaceholderMark(info fs.FileInfo) bool {
	return info.Mode()&(fs.ModeDir|fs.ModeSticky|0o022) == fs.ModeDir|fs.ModeSticky
}
