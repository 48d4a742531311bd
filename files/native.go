package files

import (
	"iter"
	"path"
	"path/filepath"
	"strings"
)

// FromNative converts an absolute path of this OS to our form.
func FromNative(native string) string {
	slashed := filepath.ToSlash(native)
	if len(filepath.VolumeName(native)) > len("C:") {
		return path.Join(uncRoot, slashed)
	}
	return path.Join("/", slashed)
}

// uncRoot stands for the two leading backslashes of a network path, which path.Clean would fold.
const uncRoot = "/UNC:"

// Native converts one of our paths to the form that this OS and its users expect.
func Native(name string) string {
	if filepath.Separator == '/' {
		return name
	}
	if share, ok := strings.CutPrefix(name, uncRoot); ok {
		return filepath.FromSlash("/" + share)
	}
	if volume := filepath.VolumeName(strings.TrimPrefix(name, "/")); volume != "" {
		return filepath.Join(volume+"/", name[1+len(volume):])
	}
	return filepath.FromSlash(name)
}

// Within reports whether name is dir or lies below it, by whole components.
func Within(name, dir string) bool {
	_, ok := Below(name, dir)
	return ok
}

// Below returns name relative to dir, which is "" for dir itself.
func Below(name, dir string) (relative string, ok bool) {
	rest, ok := strings.CutPrefix(name, dir)
	switch {
	case !ok || dir == "":
		return "", false
	case rest == "" || dir == "/":
		return rest, true
	case rest[0] == '/':
		return rest[1:], true
	}
	return "", false
}

// Parents yields dir and then each folder above it that is short enough to exist, ending with "/".
func Parents(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for clean := false; yield(dir) && dir != "/" && dir != "."; clean = true {
			if clean && path.IsAbs(dir) {
				dir = Parent(dir)
			} else {
				dir = path.Dir(dir[:min(len(dir), maxPathLength)])
			}
		}
	}
}
