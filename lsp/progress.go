package lsp

import (
	"cmp"
	"context"
	"crypto/rand"
	"sync"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/sbx-ls/sbx-ls/lsp/wire"
)

// progress is long work that the user can see and stop, where the client shows that.
type progress struct {
	server *server
	// ctx ends when the request is cancelled, or the progress by its token or its name.
	ctx     context.Context
	name    string
	token   protocol.ProgressToken
	release []func()
}

// newToken is unique across servers too, since a bridge may show an editor several in turn.
func newToken() string { return rand.Text()[:8] }

// beginProgress is for the request's own goroutine.
func (c *invocation) beginProgress(title string) *progress {
	p := &progress{server: c.server, ctx: c.ctx, name: "sbx-ls-" + newToken(), token: c.progressToken}
	c.progressToken = nil // a token serves once
	p.cancelBy(jsonrpc2.NewStringID(p.name))
	if p.token != nil {
		p.cancelBy(wire.ParseID(encode(p.token)))
	} else if c.client.progress {
		create := &protocol.WorkDoneProgressCreateParams{Token: protocol.String(p.name)}
		if c.call(p.ctx, protocol.MethodWindowWorkDoneProgressCreate, create, nil) == nil {
			p.token = create.Token
		}
	}
	p.send(&protocol.WorkDoneProgressBegin{Kind: "begin", Title: inert(title), Cancellable: new(true)})
	return p
}

func (p *progress) cancelBy(token jsonrpc2.ID) {
	ctx, release := p.server.cancels.add(p.ctx, cancelKey{token: token})
	p.ctx, p.release = ctx, append(p.release, release)
}

func (p *progress) send(value any) {
	if p.token != nil {
		p.server.notify(protocol.MethodProgress, &protocol.ProgressParams{Token: p.token, Value: encode(value)})
	}
}

func (p *progress) report(message string) {
	p.send(&protocol.WorkDoneProgressReport{Kind: "report", Message: new(inert(message))})
}

func (p *progress) end(message string) {
	p.send(&protocol.WorkDoneProgressEnd{Kind: "end", Message: &message})
	for _, release := range p.release {
		release()
	}
}

// quietPeriod is how long a query may take before it shows progress.
const quietPeriod = 300 * time.Millisecond

// lengthy is for a query that is mostly instant, but may search a large workspace.
func lengthy[R any](title string, execute func(*invocation) (R, error)) func(*invocation) (R, error) {
	return func(c *invocation) (R, error) {
		working := *c
		var cancel context.CancelFunc
		working.ctx, cancel = context.WithCancel(c.ctx)
		watching := working
		var watcher sync.WaitGroup
		defer watcher.Wait()
		defer cancel()
		watcher.Go(func() {
			select {
			case <-watching.ctx.Done():
			case <-time.After(quietPeriod):
				work := watching.beginProgress(title)
				<-work.ctx.Done()
				cancel()
				work.end("")
			}
		})
		result, err := execute(&working)
		return result, cmp.Or(working.ctx.Err(), err)
	}
}
