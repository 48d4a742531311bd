//go:build unix

package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
)

func tryLock(dir *os.Root) (io.Closer, error) {
	folder, err := dir.Open(".")
	if err != nil {
		return nil, err
	}
	err = syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
	if err == nil {
		return folder, nil
	}
	defer folder.Close()
	if errors.Is(err, syscall.EWOULDBLOCK) || errors.Is(err, syscall.EINTR) {
		return nil, ErrBusy
	}
	return nil, errors.ErrUnsupported // as on NFS
}

// inherit gives file the owner and the mode of the one that it replaces.
func inherit(file *os.File, old fs.FileInfo) error {
	// Only root can give a file away. Anyone else keeps the group if they belong to it.
	if owner, ok := old.Sys().(*syscall.Stat_t); ok && file.Chown(int(owner.Uid), int(owner.Gid)) != nil {
		_ = file.Chown(-1, int(owner.Gid))
	}
	return file.Chmod(old.Mode())
}
