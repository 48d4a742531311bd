package remote

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/sbx-ls/sbx-ls/lsp/position"
	"github.com/sbx-ls/sbx-ls/lsp/wire"
)

// ErrDisconnected is the answer to a request whose link was lost, and that is not sent again.
var ErrDisconnected = jsonrpc2.NewError(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), "remote backend disconnected")

// The pause between attempts to reconnect doubles from firstPause to longestPause. After a loss,
// requests wait for a new link until patience runs out.
const (
	firstPause   = 25 * time.Millisecond
	longestPause = 5 * time.Second
	patience     = 1500 * time.Millisecond
)

type bridge struct {
	target Target
	editor *wire.Stream
	// wanted is signalled when a request is waiting for a link.
	wanted chan struct{}

	// sending is held while writing to the backend, so that a new link hears of the session before
	// anything else. It guards link, which is nil while there is none, and session.
	sending sync.Mutex
	link    *link
	session session

	// mu guards the rest. It is never held while writing, so the link can always be read.
	mu         sync.Mutex
	pending    []*pendingCall
	initialize jsonrpc2.RawMessage
	loose      looseEnds
}

// pendingCall is a request of the editor's that has no answer yet.
type pendingCall struct {
	*jsonrpc2.Call
	timesSent int
}

// Bridge relays between an editor and a backend until the editor leaves or ctx ends. It fails if
// the first connection does, or if the backend ever refuses the token.
func Bridge(ctx context.Context, editor *wire.Stream, target Target) error {
	first, err := target.dial(ctx, nil)
	if err != nil {
		return err
	}
	b := &bridge{target: target, editor: editor, link: first, wanted: make(chan struct{}, 1)}
	b.session.documents = map[string]*wire.DidOpen{}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		defer stop()
		b.readEditor(ctx)
	}()
	for current := first; ; {
		b.readBackend(ctx, current)
		if ctx.Err() == nil {
			b.disconnect()
		}
		if current, err = b.reconnect(ctx); current == nil {
			return err
		}
	}
}

func (b *bridge) toEditor(message jsonrpc2.Message) {
	_, _ = b.editor.Write(context.Background(), message) // an editor that has gone also ends its input
}

func (b *bridge) tell(kind protocol.MessageType, message string) {
	b.toEditor(jsonrpc2.NewNotification(protocol.MethodWindowShowMessage, encode(&protocol.ShowMessageParams{Type: kind, Message: message})))
}

func (b *bridge) readEditor(ctx context.Context) {
	for {
		message, _, err := b.editor.Read(ctx)
		if bad, ok := errors.AsType[*wire.BadMessage](err); ok {
			b.toEditor(bad.Answer())
			continue
		}
		if err != nil {
			return
		}
		if note, ok := message.(*jsonrpc2.Notification); ok && note.Method() == protocol.MethodExit {
			return
		}
		b.fromEditor(message)
	}
}

func (b *bridge) fromEditor(message jsonrpc2.Message) {
	b.sending.Lock()
	defer b.sending.Unlock()
	switch typed := message.(type) {
	case *jsonrpc2.Call:
		b.accept(jsonrpc2.NewCall(typed.ID(), strings.Clone(typed.Method()), slices.Clone(typed.Params())))
	case *jsonrpc2.Notification:
		b.session.record(typed)
		if typed.Method() == protocol.MethodCancelRequest {
			b.cancel(typed)
		}
	case *jsonrpc2.Response:
		b.mu.Lock()
		id, current := b.loose.answered(typed.ID())
		b.mu.Unlock()
		if !current {
			return
		}
		message = jsonrpc2.NewResponse(id, typed.Result(), typed.Err())
	}
	if b.link != nil {
		b.link.send(message)
	}
}

// accept notes a request, which waits if there is no link. It needs b.sending.
func (b *bridge) accept(call *jsonrpc2.Call) {
	if call.Method() == protocol.MethodInitialize {
		if params := new(protocol.InitializeParams); protocol.Unmarshal(call.Params(), params) == nil {
			b.session.unit = position.UnitFor(&params.Capabilities)
		}
	}
	if b.link == nil && call.Method() == protocol.MethodShutdown {
		b.toEditor(jsonrpc2.NewResponse(call.ID(), nil, nil))
		return
	}
	waiting := &pendingCall{Call: call}
	if b.link != nil {
		waiting.timesSent = 1
	}
	b.mu.Lock()
	b.pending = append(b.pending, waiting)
	b.mu.Unlock()
	if b.link == nil {
		select {
		case b.wanted <- struct{}{}:
		default:
		}
	}
}

// cancel answers for a backend that cannot be told, so that the request is not sent later.
// It needs b.sending.
func (b *bridge) cancel(note *jsonrpc2.Notification) {
	var params wire.Cancel
	if b.link == nil && protocol.Unmarshal(note.Params(), &params) == nil {
		b.fail(protocol.ErrRequestCancelled, func(call *pendingCall) bool { return call.ID() == wire.ParseID(params.ID) })
	}
}

func (b *bridge) waiting() []*pendingCall {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.pending)
}

// take removes the pending requests that match.
func (b *bridge) take(matches func(*pendingCall) bool) (taken []*pendingCall) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.pending = slices.DeleteFunc(b.pending, func(call *pendingCall) bool {
		if !matches(call) {
			return false
		}
		taken = append(taken, call)
		return true
	})
	return taken
}

func (b *bridge) fail(cause error, matches func(*pendingCall) bool) {
	for _, call := range b.take(matches) {
		b.toEditor(jsonrpc2.NewResponse(call.ID(), nil, cause))
	}
}
