package lsp

import (
	"fmt"
	"path"
	"sync"
	"sync/atomic"

	"go.lsp.dev/protocol"

	"github.com/sbx-ls/sbx-ls/files"
)

// previewView is one value of show's view.
type previewView struct {
	ending string
	// acts means that it runs a program, so it is neither shown when restricted nor kept current.
	acts   bool
	render func(*invocation) (page, error)
}

func previewViewOf(name string) (previewView, error) {
	switch name {
	case "explain":
		return previewView{"permissions.txt", false, (*invocation).explain}, nil
	case "sbpl":
		return previewView{"profile.sb", false, (*invocation).sbpl}, nil
	case "diff":
		return previewView{"diff.txt", true, (*invocation).diff}, nil
	}
	return previewView{}, fmt.Errorf("unknown view %q: use explain, sbpl or diff", name)
}

// previews are the documents that a plain client has been shown, and that are kept current.
type previews struct {
	any   atomic.Bool
	shown sync.Map // from the name in the scratch folder to the argument
	stale chan struct{}
}

func (c *invocation) show() (done, error) {
	view, err := previewViewOf(c.View)
	switch {
	case err != nil:
		return done{}, err
	case view.acts && c.view.settings.Restricted:
		return done{}, errRestricted
	case c.client.Previews:
		c.notify("sbx-ls/show", argument{URI: c.URI, View: c.View})
		return done{}, nil
	}
	rendered, err := lengthy("Preparing the preview", view.render)(c)
	if err != nil {
		return done{}, err
	}
	// The folder tells apart the many files that are called config.toml.
	name := path.Join(files.Digest(c.URI)[:6], view.ending)
	if !view.acts {
		c.previews.shown.Store(name, c.argument)
		if !c.previews.any.Swap(true) {
			c.background(c.keepPreviewsFresh)
		}
		defer c.wake() // in case of an edit since this request's view
	}
	return done{}, c.showScratch(c.ctx, name, rendered.Text, false)
}

// keepPreviewsFresh has its own goroutine, because a preview may search the workspace.
func (s *server) keepPreviewsFresh() {
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-s.previews.stale:
		}
		for name, given := range s.previews.shown.Range {
			s.refreshPreview(name.(string), given.(argument))
		}
	}
}

func (s *server) refreshPreview(name string, given argument) {
	defer s.survive(nil)
	view, _ := previewViewOf(given.View) // it has been shown
	rendered, err := view.render(&invocation{server: s, argument: given, ctx: s.ctx, view: s.current()})
	if err != nil {
		rendered.Text = ";; " + inert(err.Error()) + "\n"
	}
	if s.ctx.Err() == nil && rendered.Text != s.scratch.read(name) {
		if _, err := s.writeScratch(name, rendered.Text); err != nil {
			s.log(protocol.MessageTypeError, "A preview is out of date: "+err.Error())
		}
	}
}
