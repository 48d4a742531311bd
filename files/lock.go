package files

import (
	"errors"
	"io"
	"os"
)

// TryLock takes an exclusive lock on a folder until the result is closed or the process ends. It
// gives ErrBusy if another holds it. On a file system without locks it always succeeds.
func TryLock(dir string) (io.Closer, error) {
	root, err := os.OpenRoot(Native(dir))
	if err != nil {
		return nil, err
	}
	lock, err := tryLock(root)
	if errors.Is(err, errors.ErrUnsupported) {
		return root, nil
	}
	root.Close()
	return lock, err
}
