package remote

import (
	"maps"
	"slices"
	"strconv"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/sbx-ls/sbx-ls/lsp/wire"
)

// looseEnds is what a backend has begun in the editor, and would leave hanging if it went away.
type looseEnds struct {
	// questions are the backend's ids, by the numbers that the editor was given. Each backend counts
	// from one, and a late yes to an old question must never answer a new one.
	questions    map[int64]jsonrpc2.ID
	lastQuestion int64
	// endings close each progress and each terminal, by method and token.
	endings map[string][]jsonrpc2.Message
	// registrations outlive a link, in the editor.
	registrations []string
}

// registered reports whether a call repeats a registration that the editor still has.
func (e *looseEnds) registered(call *jsonrpc2.Call) bool {
	if call.Method() != protocol.MethodClientRegisterCapability {
		return false
	}
	known := slices.Contains(e.registrations, string(call.Params()))
	if !known {
		e.registrations = append(e.registrations, string(call.Params()))
	}
	return known
}

func (e *looseEnds) asked(call *jsonrpc2.Call) *jsonrpc2.Call {
	if e.questions == nil {
		e.questions = map[int64]jsonrpc2.ID{}
	}
	e.lastQuestion++
	e.questions[e.lastQuestion] = call.ID()
	return jsonrpc2.NewCall(jsonrpc2.NewNumberID(e.lastQuestion), call.Method(), call.Params())
}

// answered returns the backend's own id, unless the backend that asked has gone.
func (e *looseEnds) answered(id jsonrpc2.ID) (jsonrpc2.ID, bool) {
	number, _ := id.Number()
	original, ok := e.questions[number]
	delete(e.questions, number)
	return original, ok
}

// notified returns what the editor should get for a notification, or nil.
func (e *looseEnds) notified(note *jsonrpc2.Notification) jsonrpc2.Message {
	switch note.Method() {
	case protocol.MethodCancelRequest:
		return e.withdrawn(note)
	case protocol.MethodProgress:
		e.progressed(note)
	case wire.MethodRunStarted, wire.MethodRunEnded:
		e.ran(note)
	}
	return note
}

func (e *looseEnds) withdrawn(note *jsonrpc2.Notification) jsonrpc2.Message {
	var params wire.Cancel
	if protocol.Unmarshal(note.Params(), &params) == nil {
		for number, id := range e.questions {
			if id == wire.ParseID(params.ID) {
				return withdrawal(number)
			}
		}
	}
	return nil
}

func withdrawal(question int64) jsonrpc2.Message {
	return jsonrpc2.NewNotification(protocol.MethodCancelRequest, encode(wire.Cancel{ID: strconv.AppendInt(nil, question, 10)}))
}

func (e *looseEnds) progressed(note *jsonrpc2.Notification) {
	var params protocol.ProgressParams
	var value protocol.WorkDoneProgressEnd
	if protocol.Unmarshal(note.Params(), &params) != nil || protocol.Unmarshal(params.Value, &value) != nil {
		return
	}
	params.Value = protocol.LSPAny(encode(&protocol.WorkDoneProgressEnd{Kind: "end", Message: &ErrDisconnected.Message}))
	e.track("progress "+string(encode(params.Token)), value.Kind != "end", jsonrpc2.NewNotification(protocol.MethodProgress, encode(&params)))
}

func (e *looseEnds) ran(note *jsonrpc2.Notification) {
	var event wire.RunEvent
	if protocol.Unmarshal(note.Params(), &event) == nil {
		e.track("run "+event.Token, note.Method() == wire.MethodRunStarted,
			jsonrpc2.NewNotification(wire.MethodRunOutput, encode(wire.RunEvent{Token: event.Token, Text: "\n" + ErrDisconnected.Message + "\n"})),
			jsonrpc2.NewNotification(wire.MethodRunEnded, encode(wire.RunEvent{Token: event.Token, ExitCode: new(wire.ExitCancelled)})))
	}
}

func (e *looseEnds) track(key string, open bool, ending ...jsonrpc2.Message) {
	if e.endings == nil {
		e.endings = map[string][]jsonrpc2.Message{}
	}
	e.endings[key] = ending
	if !open {
		delete(e.endings, key)
	}
}

// tieUp forgets the lost backend, and returns the messages that end what it began.
func (e *looseEnds) tieUp() (messages []jsonrpc2.Message) {
	for _, number := range slices.Sorted(maps.Keys(e.questions)) {
		messages = append(messages, withdrawal(number))
	}
	for _, key := range slices.Sorted(maps.Keys(e.endings)) {
		messages = append(messages, e.endings[key]...)
	}
	e.questions, e.endings = nil, nil
	return messages
}
