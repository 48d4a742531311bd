package files

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"
)

// Kind is what stands at a path.
type Kind uint8

// The kinds of thing on a disk. A path that cannot be examined counts as Missing.
const (
	Missing Kind = iota
	Regular
	Folder
	Link
	Special
)

func (k Kind) String() string {
	return [...]string{"missing", "a file", "a folder", "a symbolic link", "a device, socket or FIFO"}[k]
}

func kindOf(mode fs.FileMode) Kind {
	switch {
	case mode.IsRegular():
		return Regular
	case mode.IsDir():
		return Folder
	case mode&fs.ModeSymlink != 0:
		return Link
	}
	return Special
}

// Entry is one name in a folder. Its Kind does not follow links.
type Entry struct {
	Name string
	Kind Kind
}

// Scan lists a folder as it is now, sorted by name. What cannot be read is empty.
func Scan(dir string) []Entry {
	found, _ := os.ReadDir(Native(dir))
	entries := make([]Entry, len(found))
	for i, entry := range found {
		entries[i] = Entry{entry.Name(), kindOf(entry.Type())}
	}
	return entries
}

// observation is everything learnt about one path, which is never a link's target.
type observation struct {
	kind   Kind
	target string
	info   fs.FileInfo

	read *version

	listed  bool
	entries []Entry

	// parent is the observation of the folder above, if there is one. The times are for Refresh:
	// when the path was last looked at, and when it was last found to have been touched.
	parent             *observation
	checked, disturbed time.Time
}

func observe(name string) observation {
	info, err := os.Lstat(Native(name))
	if err != nil || IsPlaceholder(name, info) {
		return observation{}
	}
	seen := observation{kind: kindOf(info.Mode()), info: info}
	if seen.kind == Link {
		seen.target, _ = os.Readlink(Native(name))
	}
	return seen
}

// disk remembers what it has seen, so that it never contradicts itself.
type disk struct {
	mu       sync.Mutex
	seen     map[string]*observation
	resolved map[string]resolution
}

func newDisk() *disk {
	return &disk{seen: make(map[string]*observation, 32), resolved: make(map[string]resolution, 32)}
}

// at needs d.mu.
func (d *disk) at(name string) *observation {
	known := d.seen[name]
	if known == nil {
		before := time.Now()
		fresh := observe(name)
		fresh.checked, fresh.parent = before, d.seen[name[:max(strings.LastIndexByte(name, '/'), 0)]]
		known = &fresh
		d.seen[name] = known
	}
	return known
}

// version reads the file at a resolved path, once.
func (d *disk) version(name string) *version {
	d.mu.Lock()
	defer d.mu.Unlock()
	known := d.at(name)
	if known.read == nil {
		known.read = &version{}
		known.read.content, known.read.err = readRegular(name)
		if known.kind == Missing && errors.Is(known.read.err, errFolder) {
			known.read.err = fs.ErrNotExist // a placeholder
		}
	}
	return known.read
}
