package lsp

import (
	"sync"

	"go.lsp.dev/protocol"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/analysis"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// view is everything that an answer depends on, at one moment.
type view struct {
	machine   *format.Machine
	documents map[string]*document // by path
	folders   []string
	cwd       string
	initial   protocol.LSPAny
	settings  settings
	edits     int

	analysed *analysed
}

// analysed holds a view's files, so that nothing is computed twice.
type analysed struct {
	mu    sync.Mutex
	files map[string]func() (*analysis.File, error)
}

func newView(options Options) *view {
	return &view{machine: options.Machine, cwd: options.Cwd, analysed: &analysed{}}
}

// update makes the next view. change sees a copy, whose maps and slices it must replace.
func (s *server) update(change func(*view)) *view {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.advance(change)
}

// advance needs s.mu.
func (s *server) advance(change func(*view)) *view {
	next := *s.view
	next.analysed = &analysed{}
	change(&next)
	s.view = &next
	return s.view
}

// latest returns the newest view without looking at the disk.
func (s *server) latest() *view {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.view
}

// current returns a view that is true of the disk now.
func (s *server) current() *view {
	s.mu.Lock()
	defer s.mu.Unlock()
	if now := s.view.machine.Files.Refresh(); now != s.view.machine.Files {
		s.advance(func(v *view) { v.machine = v.machine.With(now) })
		s.wake()
	}
	return s.view
}

// file analyses a file under the settings.
func (v *view) file(path string) (*analysis.File, error) {
	v.analysed.mu.Lock()
	open := v.analysed.files[path]
	if open == nil {
		open = sync.OnceValues(func() (*analysis.File, error) {
			selection, _ := v.settings.selection() // the user has been told what is wrong with them
			return v.open(path, selection)
		})
		if v.analysed.files == nil {
			v.analysed.files = map[string]func() (*analysis.File, error){}
		}
		v.analysed.files[path] = open
	}
	v.analysed.mu.Unlock()
	return open()
}

func (v *view) open(path string, selection analysis.Selection) (*analysis.File, error) {
	selection.Cwd = v.folderFor(path)
	return analysis.Open(v.machine, path, analysis.Options{Selection: selection, Silenced: v.settings.Silenced})
}

// folderFor returns the folder that the user is working in when they look at a file.
func (v *view) folderFor(path string) string {
	if holder := v.folderHolding(path); holder != "" {
		return holder
	}
	if len(v.folders) > 0 {
		return v.folders[0]
	}
	return v.cwd
}

// folderHolding returns the innermost workspace folder that holds a path, or "".
func (v *view) folderHolding(path string) (holder string) {
	for _, folder := range v.folders {
		if len(folder) > len(holder) && files.Within(path, folder) {
			holder = folder
		}
	}
	return holder
}
