package lsp

import (
	"sync"

	"go.lsp.dev/protocol"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

// lenses remembers the summary that the client last fetched for each open document.
type lenses struct{ fetched sync.Map }

type fetchedLens struct {
	document *document
	summary  string
}

func (s *server) codeLens(params *protocol.CodeLensParams) any {
	v := s.current()
	file, ok := s.open(v, params.TextDocument)
	if !ok || !file.HasPolicy() {
		return nil
	}
	summary := file.Summary()
	if d := v.documents[file.Layer.Path]; d != nil {
		s.lenses.fetched.Store(d.path, fetchedLens{d, summary})
	}
	shown := argument{URI: string(s.uriOf(v, file.Layer.Path)), View: "explain"}
	return []protocol.CodeLens{{Command: shown.command(text.Printable(summary), "show")}}
}

// outdated reports whether a lens no longer holds although its document is the same. After an
// edit the client fetches again by itself.
func (l *lenses) outdated(v *view) (outdated bool) {
	for path, value := range l.fetched.Range {
		last := value.(fetchedLens)
		if v.documents[last.document.path] != last.document {
			l.fetched.CompareAndDelete(path, value)
		} else if file, err := v.file(last.document.path); err != nil || file.Summary() != last.summary {
			outdated = true
		}
	}
	return outdated
}
