package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// tryLock holds a file that nobody else can open, and that goes when its process does.
func tryLock(dir *os.Root) (io.Closer, error) {
	name := filepath.Join(dir.Name(), ".sbx-ls-lock")
	wide, err := windows.UTF16PtrFromString(name)
	if err != nil {
		return nil, err
	}
	handle, err := windows.CreateFile(wide, windows.GENERIC_READ|windows.DELETE, 0, nil, windows.OPEN_ALWAYS,
		windows.FILE_FLAG_DELETE_ON_CLOSE|windows.FILE_FLAG_OPEN_REPARSE_POINT, 0)
	switch {
	case err == nil:
		return os.NewFile(uintptr(handle), name), nil
	case errors.Is(err, windows.ERROR_SHARING_VIOLATION) || errors.Is(err, windows.ERROR_DELETE_PENDING):
		return nil, ErrBusy
	default:
		return nil, err
	}
}

// inherit has only the read-only attribute to copy. Access rights come from the folder.
func inherit(file *os.File, old fs.FileInfo) error { return file.Chmod(old.Mode()) }
