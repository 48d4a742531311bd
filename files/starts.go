package files

import (
	"io"
	"os"
	"syscall"
)

// StartsWith reports whether name is a regular file on disk that begins with prefix.
func StartsWith(name, prefix string) bool {
	if info, err := os.Stat(Native(name)); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.OpenFile(Native(name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, len(prefix))
	_, err = io.ReadFull(file, start)
	return err == nil && string(start) == prefix
}
