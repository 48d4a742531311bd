package lsp

import (
	"context"
	"os"
	"path"
	"sync"
	"time"

	"go.lsp.dev/protocol"

	"github.com/sbx-ls/sbx-ls/files"
)

// scratch is a private folder for the documents that a plain client is shown. It lies in our state
// folder, which no command that we run can write, unlike the usual temporary one.
type scratch struct {
	mu  sync.Mutex
	dir string
}

// write returns the file's path.
func (s *scratch) write(parent, name, content string) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dir == "" {
		sweep(parent)
		s.dir = path.Join(parent, newToken())
	}
	if err := os.MkdirAll(files.Native(s.dir), 0o700); err != nil {
		return "", err
	}
	name = path.Join(s.dir, name)
	return name, files.WriteWithin(s.dir, name, content, "")
}

// sweep removes the folders of servers that were killed. One that is only idle makes its own again.
func sweep(parent string) {
	for _, entry := range files.Scan(parent) {
		name := files.Native(path.Join(parent, entry.Name))
		if info, err := os.Lstat(name); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(name) // the next server tries again
		}
	}
}

// read returns "" for a file that cannot be read, as while an editor is replacing it.
func (s *scratch) read(name string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	contents, _ := files.ReadWithin(s.dir, path.Join(s.dir, name))
	return contents.Content
}

// remove takes "" for the whole folder.
func (s *scratch) remove(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.dir != "" {
		_ = os.RemoveAll(files.Native(path.Join(s.dir, name))) // at worst a private file stays
	}
}

func (s *server) writeScratch(name, content string) (string, error) {
	return s.scratch.write(path.Join(s.Machine.StateDir(), "views"), name, content)
}

// showScratch opens a document in the editor, or else says where it is.
func (s *server) showScratch(ctx context.Context, name, content string, focus bool) error {
	written, err := s.writeScratch(name, content)
	if err != nil {
		return err
	}
	var outcome protocol.ShowDocumentResult
	params := &protocol.ShowDocumentParams{URI: s.uriOf(s.latest(), written), TakeFocus: &focus}
	// Helix can do this without announcing it, and a client that cannot answers with an error.
	if s.call(ctx, protocol.MethodWindowShowDocument, params, &outcome) != nil || !outcome.Success {
		s.tell(protocol.MessageTypeInfo, "Open "+inert(s.clientPath(files.Native(written))))
	}
	return ctx.Err()
}
