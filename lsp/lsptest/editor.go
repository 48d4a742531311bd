// Package lsptest is a small editor for tests. It speaks the real protocol, and counts columns
// and applies edits in its own way, so that it can disagree with the server.
package lsptest

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"go.lsp.dev/jsonrpc2"

	"github.com/sbx-ls/sbx-ls/lsp/wire"
)

// patience only ends a test that has already failed.
const patience = 30 * time.Second

// M is a JSON object.
type M = map[string]any

// Message is one that the server sent.
type Message struct {
	// Method is "" for a response.
	Method string
	ID     jsonrpc2.ID
	// Body is the parameters or the result.
	Body json.RawMessage
	Err  error
}

// Editor is one client. Its methods fail the test when the server does not do its part.
type Editor struct {
	T testing.TB
	// Raw is the way to the server, for bytes that are no message.
	Raw    io.WriteCloser
	stream *wire.Stream

	mu      sync.Mutex
	lastID  int64
	inbox   []Message
	arrival chan struct{}
	answers map[string]func(Message) any
	buffers map[string]*buffer
	utf8    bool
}

// Start runs a server on one end of a pair of pipes, and returns the editor on the other. The
// channel gives what the server returned.
func Start(t testing.TB, serve func(context.Context, *wire.Stream) error) (*Editor, <-chan error) {
	t.Helper()
	serverIn, toServer := pipe(t)
	fromServer, serverOut := pipe(t)
	ended, gone := make(chan error, 1), make(chan struct{})
	go func() {
		defer close(gone)
		ended <- serve(context.Background(), wire.NewStream(serverIn, serverOut))
	}()
	t.Cleanup(func() {
		toServer.Close()
		<-gone
	})
	return New(t, fromServer, toServer), ended
}

func pipe(t testing.TB) (r, w *os.File) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close(); w.Close() })
	return r, w
}

// New returns an editor on an open connection.
func New(t testing.TB, in io.Reader, out io.WriteCloser) *Editor {
	e := &Editor{
		T: t, Raw: out, stream: wire.NewStream(in, out),
		arrival: make(chan struct{}), answers: map[string]func(Message) any{}, buffers: map[string]*buffer{},
	}
	e.On("workspace/applyEdit", func(m Message) any {
		e.Apply(As[struct{ Edit WorkspaceEdit }](t, m.Body).Edit)
		return M{"applied": true}
	})
	e.On("window/showDocument", func(Message) any { return M{"success": true} })
	go e.read()
	return e
}

// Closed is the Method of the message that stands for the end of the connection.
const Closed = "closed"

// Later is an answer that the test will send itself, with Reply.
type Later struct{}

// On sets how a request of the server's is answered. The default is null.
func (e *Editor) On(method string, answer func(Message) any) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.answers[method] = answer
}

func (e *Editor) read() {
	for {
		received, _, err := e.stream.Read(context.Background())
		message := Message{Method: Closed, Err: err}
		switch typed := received.(type) {
		case *jsonrpc2.Response:
			message = Message{"", typed.ID(), json.RawMessage(typed.Result()), typed.Err()}
		case *jsonrpc2.Notification:
			message = Message{Method: string([]byte(typed.Method())), Body: slices.Clone([]byte(typed.Params()))}
		case *jsonrpc2.Call:
			message = Message{Method: string([]byte(typed.Method())), ID: typed.ID(), Body: slices.Clone([]byte(typed.Params()))}
			e.answer(message)
		}
		e.mu.Lock()
		e.inbox = append(e.inbox, message)
		close(e.arrival)
		e.arrival = make(chan struct{})
		e.mu.Unlock()
		if err != nil {
			return
		}
	}
}

func (e *Editor) answer(request Message) {
	e.mu.Lock()
	answer := e.answers[request.Method]
	e.mu.Unlock()
	var result any
	if answer != nil {
		result = answer(request)
	}
	if _, later := result.(Later); !later {
		go e.Reply(request.ID, result)
	}
}

// send ignores a failure, which shows as an answer that never comes.
func (e *Editor) send(message jsonrpc2.Message) { _, _ = e.stream.Write(context.Background(), message) }

func encode(value any) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return encoded
}

// As decodes a body.
func As[T any](t testing.TB, body json.RawMessage) (value T) {
	t.Helper()
	if err := json.Unmarshal(body, &value); err != nil && len(body) > 0 {
		t.Errorf("cannot decode %s: %v", body, err)
	}
	return value
}

// Reply answers a request of the server's.
func (e *Editor) Reply(id jsonrpc2.ID, result any) {
	e.send(jsonrpc2.NewResponse(id, encode(result), nil))
}

// Notify sends a notification.
func (e *Editor) Notify(method string, params any) {
	e.send(jsonrpc2.NewNotification(method, encode(params)))
}

// Send starts a request, and returns its id.
func (e *Editor) Send(method string, params any) int64 {
	e.mu.Lock()
	e.lastID++
	id := e.lastID
	e.mu.Unlock()
	e.send(jsonrpc2.NewCall(jsonrpc2.NewNumberID(id), method, encode(params)))
	return id
}

// Response waits for the answer to a request.
func (e *Editor) Response(id int64) Message {
	e.T.Helper()
	return e.Await("", func(m Message) bool { return m.ID == jsonrpc2.NewNumberID(id) })
}

// Call makes a request that must succeed.
func (e *Editor) Call(method string, params any) json.RawMessage {
	e.T.Helper()
	response := e.Response(e.Send(method, params))
	if response.Err != nil {
		e.T.Fatalf("%s %s: %v", method, encode(params), response.Err)
	}
	return response.Body
}

// ExecuteCommand is the method of commands.
const ExecuteCommand = "workspace/executeCommand"

// Command is the parameters of one of ours, by its short name.
func Command(name string, argument M) M {
	return M{"command": "sbx-ls." + name, "arguments": []any{argument}}
}

// Execute runs a command that must succeed.
func (e *Editor) Execute(name string, argument M) json.RawMessage {
	e.T.Helper()
	return e.Call(ExecuteCommand, Command(name, argument))
}

// Refusal runs a command that must fail, and returns the message.
func (e *Editor) Refusal(name string, argument M) string {
	e.T.Helper()
	response := e.Response(e.Send(ExecuteCommand, Command(name, argument)))
	if response.Err == nil {
		e.T.Fatalf("%s %v gave %s, and no error", name, argument, response.Body)
	}
	return response.Err.Error()
}

// Await takes the first message of a method that matches, waiting if need be. A nil match is any.
func (e *Editor) Await(method string, matches func(Message) bool) Message {
	e.T.Helper()
	deadline := time.NewTimer(patience)
	defer deadline.Stop()
	for {
		e.mu.Lock()
		arrival := e.arrival
		for i, message := range e.inbox {
			if message.Method == method && (matches == nil || matches(message)) {
				e.inbox = slices.Delete(e.inbox, i, i+1)
				e.mu.Unlock()
				return message
			}
		}
		e.mu.Unlock()
		select {
		case <-arrival:
		case <-deadline.C:
			e.T.Fatalf("no matching %q came; there are %s", method, e.Take(method))
		}
	}
}

// Take removes the bodies of the messages of a method that have come so far.
func (e *Editor) Take(method string) (bodies []json.RawMessage) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.inbox = slices.DeleteFunc(e.inbox, func(m Message) bool {
		if m.Method == method {
			bodies = append(bodies, m.Body)
		}
		return m.Method == method
	})
	return bodies
}

// Initialize makes the handshake, and returns the server's capabilities.
func (e *Editor) Initialize(params M) M {
	e.T.Helper()
	capabilities := As[struct{ Capabilities M }](e.T, e.Call("initialize", params)).Capabilities
	e.utf8 = capabilities["positionEncoding"] == "utf-8"
	e.Notify("initialized", M{})
	return capabilities
}
