package remote

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// readBackend relays what a link says until it is lost. A link that is not yet the bridge's own is
// first told of the session, and read meanwhile, since the backend answers as it goes.
func (b *bridge) readBackend(ctx context.Context, l *link) {
	var adoption sync.WaitGroup
	defer adoption.Wait()
	defer l.conn.Close()
	defer context.AfterFunc(ctx, func() { l.conn.Close() })()
	adoption.Go(func() { b.adopt(l) })
	for {
		message, _, err := l.Read(ctx)
		if err != nil {
			return
		}
		if message = b.fromBackend(l, message); message != nil {
			b.toEditor(message)
		}
	}
}

func (b *bridge) adopt(l *link) {
	b.sending.Lock()
	defer b.sending.Unlock()
	if b.link == l {
		return
	}
	b.link = l
	b.session.replay(l)
	for _, call := range b.waiting() {
		call.timesSent++
		l.send(call.Call)
	}
}

// fromBackend returns what the editor should get for a message, or nil.
func (b *bridge) fromBackend(l *link, message jsonrpc2.Message) jsonrpc2.Message {
	var answered []*pendingCall
	if response, ok := message.(*jsonrpc2.Response); ok {
		answered = b.take(func(call *pendingCall) bool { return call.ID() == response.ID() })
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	switch typed := message.(type) {
	case *jsonrpc2.Response:
		if len(answered) > 0 && answered[0].Method() == protocol.MethodInitialize && typed.Err() == nil {
			b.initialize = answered[0].Params()
		}
	case *jsonrpc2.Call:
		if b.loose.registered(typed) {
			go l.send(jsonrpc2.NewResponse(typed.ID(), nil, nil))
			return nil
		}
		return b.loose.asked(typed)
	case *jsonrpc2.Notification:
		return b.loose.notified(typed)
	}
	return message
}

// disconnect fails the requests that may not be sent again, and closes what the editor shows of them.
func (b *bridge) disconnect() {
	b.sending.Lock()
	defer b.sending.Unlock()
	b.link = nil
	b.mu.Lock()
	endings := b.loose.tieUp()
	b.mu.Unlock()
	for _, message := range endings {
		b.toEditor(message)
	}
	b.fail(ErrDisconnected, func(call *pendingCall) bool { return call.timesSent > 1 || !readOnly(call.Call) })
}

// reconnect tries until it has a link, ctx ends or the token is refused.
func (b *bridge) reconnect(ctx context.Context) (*link, error) {
	b.mu.Lock()
	initialize := b.initialize
	b.mu.Unlock()
	var hurry chan struct{} // nil until the user has been told
	for pause, began := firstPause, time.Now(); ; pause = min(2*pause, longestPause) {
		select {
		case <-ctx.Done():
			return nil, nil
		case <-hurry:
		case <-time.After(pause):
		}
		waiting := b.waiting() // a later request gets an attempt of its own
		l, err := b.target.dial(ctx, initialize)
		if err == nil {
			if hurry != nil {
				b.tell(protocol.MessageTypeInfo, "sbx-ls is connected to "+b.target.Address+" again.")
			}
			return l, nil
		}
		refused := errors.Is(err, ErrInvalidToken)
		if !refused && time.Since(began) < patience {
			continue
		}
		b.fail(ErrDisconnected, func(call *pendingCall) bool { return refused || slices.Contains(waiting, call) })
		if refused {
			return nil, err
		}
		if hurry == nil {
			hurry = b.wanted
			b.tell(protocol.MessageTypeWarning, "sbx-ls lost its connection and keeps trying: "+err.Error())
		}
	}
}
