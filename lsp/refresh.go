package lsp

import (
	"time"

	"go.lsp.dev/protocol"

	"github.com/sbx-ls/sbx-ls/internal/analysis"
)

// pollInterval is how soon a change on disk is noticed if no watcher reports it.
const pollInterval = 2 * time.Second

// wake has everything that the client shows brought up to date. Calls that come while that is
// under way are folded into one.
func (s *server) wake() { signal(s.changed) }

// signal takes a channel with room for one.
func signal(pending chan<- struct{}) {
	select {
	case pending <- struct{}{}:
	default:
	}
}

func (s *server) keepFresh() {
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-poll.C:
			s.current()
		case <-s.changed:
			s.refresh(s.current())
		}
	}
}

func (s *server) refresh(v *view) {
	defer s.survive(nil)
	if s.client.Previews {
		s.notify("sbx-ls/stale", struct{}{})
	}
	outdated := false
	for _, d := range v.documents {
		if !s.client.pulls {
			s.push(v, d)
		} else if s.client.refreshesDiagnostics && !outdated {
			outdated = s.outdated(v, d)
		}
	}
	if outdated {
		s.request(protocol.MethodWorkspaceDiagnosticRefresh, nil)
	}
	if s.client.refreshesLenses && s.lenses.outdated(v) {
		s.request(protocol.MethodWorkspaceCodeLensRefresh, nil)
	}
	signal(s.previews.stale)
}

func (s *server) registerWatchers() {
	if !s.client.watches {
		return
	}
	v := s.latest()
	var watchers []protocol.FileSystemWatcher
	for _, watch := range analysis.Watches(v.machine) {
		var glob protocol.GlobPattern = protocol.Pattern(watch.Glob)
		if watch.Dir != "" {
			if !s.client.relativePatterns {
				continue
			}
			glob = &protocol.RelativePattern{BaseURI: protocol.URI(s.uriOf(v, watch.Dir)), Pattern: protocol.Pattern(watch.Glob)}
		}
		watchers = append(watchers, protocol.FileSystemWatcher{GlobPattern: glob})
	}
	s.request(protocol.MethodClientRegisterCapability, &protocol.RegistrationParams{Registrations: []protocol.Registration{{
		ID: "sbx-ls.layers", Method: protocol.MethodWorkspaceDidChangeWatchedFiles,
		RegisterOptions: encode(&protocol.DidChangeWatchedFilesRegistrationOptions{Watchers: watchers}),
	}}})
}
