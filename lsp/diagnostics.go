package lsp

import (
	"cmp"
	"errors"
	"hash/maphash"
	"sync"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/sbx-ls/sbx-ls/internal/analysis"
	"github.com/sbx-ls/sbx-ls/internal/lint"
	"github.com/sbx-ls/sbx-ls/lsp/position"
)

const rulesPage = "https://github.com/sbx-ls/sbx-ls/blob/main/docs/rules.md"

// diagnostics returns none for a file that is not ours.
func (s *server) diagnostics(v *view, path string) (found []protocol.Diagnostic, ours bool) {
	file, err := v.file(path)
	if errors.Is(err, analysis.ErrNotSupported) {
		return nil, false
	}
	if err != nil {
		message := protocol.String("This file is not checked with the current settings of sbx-ls: " + err.Error() + ".")
		return []protocol.Diagnostic{{Severity: protocol.DiagnosticSeverityWarning, Source: protocol.NewOptional("sbx-ls"), Message: message}}, true
	}
	findings := file.Findings()
	s.checked.Store(file)
	if len(findings) == 0 {
		return nil, true
	}
	positions := s.mapFile(v, file.Layer.File)
	found = make([]protocol.Diagnostic, len(findings))
	for i := range findings {
		found[i] = s.diagnostic(v, positions, &findings[i])
	}
	return found, true
}

func (s *server) diagnostic(v *view, positions *position.Mapper, finding *lint.Finding) protocol.Diagnostic {
	diagnostic := protocol.Diagnostic{
		Range:           positions.Range(finding.Span()),
		Severity:        protocol.DiagnosticSeverity(finding.Severity),
		Code:            protocol.String(finding.Code),
		CodeDescription: protocol.CodeDescription{Href: uri.URI(rulesPage + "#" + finding.Code)},
		Source:          protocol.NewOptional("sbx-ls"),
		Message:         protocol.String(finding.Message),
	}
	if finding.Unnecessary {
		diagnostic.Tags = protocol.NewDiagnosticTags(protocol.DiagnosticTagUnnecessary)
	}
	if finding.Cause.File != nil {
		diagnostic.RelatedInformation = []protocol.DiagnosticRelatedInformation{
			{Location: s.location(v, finding.Cause), Message: cmp.Or(finding.CauseNote, "related setting")},
		}
	}
	if finding.Local {
		diagnostic.Data = protocol.LSPAny(`{"local":true}`)
	}
	return diagnostic
}

// published remembers what the client was last given for each open file of ours.
type published struct {
	// The lock is held while pushing, so that an older set never follows a newer one.
	sync.Mutex
	sets map[string]publishedSet
}

type publishedSet struct {
	document *document
	digest   uint64
}

var digestSeed = maphash.MakeSeed()

func newSet(d *document, found []protocol.Diagnostic) publishedSet {
	var hash maphash.Hash
	hash.SetSeed(digestSeed)
	for i := range found {
		maphash.WriteComparable(&hash, found[i].Range)
		maphash.WriteComparable(&hash, found[i].Severity)
		maphash.WriteComparable(&hash, found[i].Message)
		for _, related := range found[i].RelatedInformation {
			maphash.WriteComparable(&hash, related)
		}
	}
	return publishedSet{d, hash.Sum64()}
}

// record needs the lock.
func (p *published) record(set publishedSet) {
	if p.sets == nil {
		p.sets = map[string]publishedSet{}
	}
	p.sets[set.document.path] = set
}

func (s *server) pullDiagnostics(params *protocol.DocumentDiagnosticParams) any {
	report := &protocol.FullDocumentDiagnosticReport{Kind: "full", Items: []protocol.Diagnostic{}}
	path, ok := s.pathOf(string(params.TextDocument.URI))
	if !ok {
		return report
	}
	v := s.current()
	if found, _ := s.diagnostics(v, path); found != nil {
		report.Items = found
	}
	if d := v.documents[path]; d != nil && s.client.pulls {
		s.published.Lock()
		defer s.published.Unlock()
		s.published.record(newSet(d, report.Items))
	}
	return report
}

// push publishes a document's diagnostics, unless the client has them or the view is out of date.
func (s *server) push(v *view, d *document) {
	found, ours := s.diagnostics(v, d.path)
	set := newSet(d, found)
	s.published.Lock()
	defer s.published.Unlock()
	last, known := s.published.sets[d.path]
	switch {
	case last == set || !ours && !known:
	case s.latest() != v:
		s.wake()
	default:
		s.published.record(set)
		s.notify(protocol.MethodTextDocumentPublishDiagnostics, &protocol.PublishDiagnosticsParams{
			URI: d.uri, Version: protocol.NewOptional(d.version), Diagnostics: found,
		})
	}
}

// outdated reports whether what the client pulled for a document no longer holds, although the
// document is the same. After an edit the client pulls again by itself.
func (s *server) outdated(v *view, d *document) bool {
	s.published.Lock()
	last := s.published.sets[d.path]
	s.published.Unlock()
	if last.document != d {
		return false
	}
	found, _ := s.diagnostics(v, d.path)
	return newSet(d, found) != last
}

// retract takes back the diagnostics of a closed document.
func (s *server) retract(d *document) {
	s.published.Lock()
	defer s.published.Unlock()
	if _, known := s.published.sets[d.path]; known && !s.client.pulls {
		s.notify(protocol.MethodTextDocumentPublishDiagnostics, &protocol.PublishDiagnosticsParams{URI: d.uri})
	}
	delete(s.published.sets, d.path)
}
