package files

import (
	"io/fs"
	"os"
	"path"
)

// PlaceholderMode marks an empty folder that stands in for a protected path while a command runs:
// a mount needs something to cover. Real folders are sticky only when others may write in them.
const PlaceholderMode = fs.ModeSticky | 0o755

// IsPlaceholder reports whether a path, with its Lstat, is a marked folder that holds nothing but
// other placeholders. To a policy such a path is still missing.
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

// HasPlaceholderMark reports whether a folder was created with PlaceholderMode, under any umask.
func HasPlaceholderMark(info fs.FileInfo) bool {
	return info.Mode()&(fs.ModeDir|fs.ModeSticky|0o022) == fs.ModeDir|fs.ModeSticky
}
