package lsp

import (
	"maps"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/lsp/wire"
)

// document is one version of an open buffer.
type document struct {
	// uri is spelled as the client spelled it, because some compare URIs as text.
	uri     uri.URI
	path    string
	version int32
	// text is what saving would write.
	text string
	// hiddenMark means that text starts with a byte order mark that the editor keeps to itself.
	// Some agents refuse such a file, so analysis has to see it.
	hiddenMark bool
}

// verbatim reports whether the client holds exactly the text. A file that is not open has no document.
func (d *document) verbatim() bool { return d != nil && !d.hiddenMark }

func (s *server) didOpen(params *wire.DidOpen) {
	item := &params.TextDocument
	path, ok := s.pathOf(item.URI)
	if !ok {
		return
	}
	s.share.learn(item.URI)
	s.store(withMarkOfDisk(document{uri: uri.URI(item.URI), path: path, version: item.Version, text: item.Text}))
}

func (s *server) didSave(params *protocol.DidSaveTextDocumentParams) {
	if old := s.document(s.current(), params.TextDocument.URI); old != nil {
		if now := withMarkOfDisk(*old); now.hiddenMark != old.hiddenMark {
			s.store(now)
		}
	}
}

func withMarkOfDisk(d document) *document {
	if d.hiddenMark {
		d.text = d.text[len(text.ByteOrderMark):]
	}
	d.hiddenMark = !strings.HasPrefix(d.text, text.ByteOrderMark) && files.StartsWith(d.path, text.ByteOrderMark)
	if d.hiddenMark {
		d.text = text.ByteOrderMark + d.text
	}
	return &d
}

func (s *server) didChange(params *protocol.DidChangeTextDocumentParams) {
	v := s.latest()
	old := s.document(v, params.TextDocument.URI)
	if old == nil {
		return
	}
	next := *old
	next.version = params.TextDocument.Version
	for _, change := range params.ContentChanges {
		next.text = s.mapDocument(v, &next).Apply(change)
	}
	s.store(&next)
}

// editsRemembered is how often the snapshot starts afresh. Each prefix of a path being typed is
// looked up, and would otherwise be checked again for every later request.
const editsRemembered = 32

// store lays a document over the disk, and sees to everything that depends on it.
func (s *server) store(d *document) {
	v := s.update(func(v *view) {
		documents := make(map[string]*document, len(v.documents)+1)
		maps.Copy(documents, v.documents)
		documents[d.path] = d
		snapshot := v.machine.Files
		if v.edits++; v.edits%editsRemembered == 0 {
			snapshot = snapshot.Forget()
		}
		v.documents, v.machine = documents, v.machine.With(snapshot.With(d.path, d.text))
	})
	// While more messages wait, which may well be edits, pushing is left to the background.
	behind := !s.client.pulls && s.stream.Pending()
	if !s.client.pulls && !behind {
		s.push(s.current(), d)
	}
	if behind || len(v.documents) > 1 || s.client.Previews || s.previews.any.Load() {
		s.wake()
	}
}

func (s *server) didClose(params *protocol.DidCloseTextDocumentParams) {
	closed := s.document(s.latest(), params.TextDocument.URI)
	if closed == nil {
		return
	}
	s.update(func(v *view) {
		v.documents = maps.Clone(v.documents)
		delete(v.documents, closed.path)
		snapshot := v.machine.Files.Without(closed.path)
		for _, other := range v.documents {
			if v.machine.SameFile(other.path, closed.path) {
				snapshot = snapshot.With(other.path, other.text)
			}
		}
		v.machine = v.machine.With(snapshot)
	})
	s.retract(closed)
	s.wake()
}

// document returns the open buffer of a URI, or nil.
func (s *server) document(v *view, name uri.URI) *document {
	path, _ := s.pathOf(string(name))
	return v.documents[path]
}
