package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
	"syscall"
	"unicode/utf8"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

// MaxFileSize is the largest file that is analysed, in bytes.
const MaxFileSize = 4 << 20

// The reasons, besides those of the OS, why a file cannot be analysed.
var (
	ErrTooLarge = errors.New("it is larger than the limit of 4 MiB")
	ErrNotUTF8  = errors.New("it is not UTF-8 text; save it as UTF-8")
)

var errFolder = errors.New("it is a folder, not a file")

// File is one version of a file's text. Snapshots share it for as long as the text is
// unchanged, and with it everything derived from the text.
type File struct {
	// Path is where the file was asked for, which may be a link.
	Path string
	Text string

	indexOnce sync.Once
	lines     *text.Lines

	mu      sync.Mutex
	derived map[any]any
}

// Lines returns the file's line index.
func (f *File) Lines() *text.Lines {
	f.indexOnce.Do(func() { f.lines = text.IndexLines(f.Text) })
	return f.lines
}

// Derive computes a value from the file's text alone, once for each comparable key.
// Callers share the result and must not change it.
func Derive[T any](f *File, key any, compute func() T) T {
	f.mu.Lock()
	once, ok := f.derived[key].(func() T)
	if !ok {
		if f.derived == nil {
			f.derived = map[any]any{}
		}
		once = sync.OnceValue(compute)
		f.derived[key] = once
	}
	f.mu.Unlock()
	return once()
}

// version is a file's content, which has one File for each path that it is read by.
type version struct {
	content string
	err     error

	mu    sync.Mutex
	files []*File
}

func (v *version) file(name string) (*File, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, file := range v.files {
		if file.Path == name {
			return file, nil
		}
	}
	switch {
	case v.err != nil:
		return nil, v.err
	case len(v.content) > MaxFileSize:
		return nil, ErrTooLarge
	case !utf8.ValidString(v.content):
		return nil, ErrNotUTF8
	}
	file := &File{Path: name, Text: v.content}
	v.files = append(v.files, file)
	return file, nil
}

// readRegular reads a regular file, or just enough of it to show that it is too large.
func readRegular(name string) (string, error) {
	// Without O_NONBLOCK, opening a FIFO waits for a writer.
	file, err := os.OpenFile(Native(name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) {
		if errors.Is(err, syscall.ENOTDIR) {
			return "", fs.ErrNotExist
		}
		return "", pathErr.Err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	if info.IsDir() {
		return "", errFolder
	}
	if kind := kindOf(info.Mode()); kind != Regular {
		return "", fmt.Errorf("it is %s, not a file", kind)
	}
	var content strings.Builder
	size := min(info.Size(), MaxFileSize) + 1
	content.Grow(int(size))
	_, err = io.CopyBuffer(&content, io.LimitReader(file, MaxFileSize+1), make([]byte, min(size+512, 32<<10)))
	return content.String(), err
}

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
