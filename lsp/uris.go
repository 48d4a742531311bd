package lsp

import (
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"

	"go.lsp.dev/uri"

	"github.com/sbx-ls/sbx-ls/files"
)

const onWindows = runtime.GOOS == "windows"

// wslShare is the name by which a Windows editor reaches our files, once it has used one.
type wslShare struct{ atomic.Pointer[files.WSL] }

// learn takes the spelling of the share from a URI, if it has one.
func (w *wslShare) learn(name string) {
	if _, share, ok := files.FromWSLURI(name); ok && !onWindows {
		w.Store(&share)
	}
}

// pathOf converts the URI of a file of this machine.
func (s *server) pathOf(name string) (path string, ok bool) {
	if local, share, ok := files.FromWSLURI(name); ok && !onWindows {
		s.share.CompareAndSwap(nil, &share)
		name = local
	}
	parsed, err := uri.Parse(name)
	if err != nil || !strings.HasPrefix(name, "file:") {
		return "", false
	}
	native := parsed.FsPath()
	if host := parsed.Authority(); !onWindows {
		native, ok = parsed.Path(), host == "" || host == "localhost"
	} else if ok = filepath.IsAbs(native); ok && host == "" {
		native = strings.ToUpper(native[:1]) + native[1:] // as the environment spells a drive
	}
	if !ok {
		return "", false
	}
	return strings.Clone(files.FromNative(native)), true
}

// uriOf is the inverse of pathOf.
func (s *server) uriOf(v *view, path string) uri.URI {
	if open := v.documents[path]; open != nil {
		return open.uri
	}
	name := uri.File(files.Native(path))
	if share := s.share.Load(); share != nil {
		return uri.URI(share.URI(string(name)))
	}
	return name
}

// localPath converts what the client gives as a path: a file URI or a WSL path becomes a path of
// this OS, and anything else stays as it is.
func (s *server) localPath(given string) string {
	if path, ok := s.pathOf(given); ok {
		return files.Native(path)
	}
	if path, share, ok := files.FromWSLPath(given); ok && !onWindows {
		s.share.CompareAndSwap(nil, &share)
		return path
	}
	return given
}

// clientPath spells an absolute path of this OS for the client.
func (s *server) clientPath(native string) string {
	if share := s.share.Load(); share != nil && native != "" {
		return share.Path(native)
	}
	return native
}
