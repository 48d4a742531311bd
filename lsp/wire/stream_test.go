package wire

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
)

func TestASkippedRequestIsAnsweredByItsID(t *testing.T) {
	for start, want := range map[string]jsonrpc2.ID{
		`{"jsonrpc":"2.0","id":7,"method":"m","params":{"a":"`: jsonrpc2.NewNumberID(7),
		`{"method":"m","id":"x"`:                               jsonrpc2.NewStringID("x"),
		`{"method":"m","params":{"id":7,"a":"`:                 {},
		`{"id":7,"result":"`:                                   {},
		`[{"id":7}`:                                            {},
	} {
		_, _, err := NewStream(strings.NewReader("Content-Length: 99999999\r\n\r\n"+start), nil).Read(t.Context())
		if bad, ok := errors.AsType[*BadMessage](err); !ok || !bad.TooLarge || bad.ID != want {
			t.Errorf("%s: %#v", start, err)
		}
	}
}

func TestAHeaderIsFoundWhereverTheBufferEnds(t *testing.T) {
	var framed bytes.Buffer
	if _, err := NewStream(nil, &framed).Write(t.Context(), jsonrpc2.NewNotification("next", nil)); err != nil {
		t.Fatal(err)
	}
	for junk := 16<<10 - headerRoom; junk < 16<<10+headerRoom; junk++ {
		message, _, err := NewStream(strings.NewReader(strings.Repeat("x", junk)+framed.String()), nil).Read(t.Context())
		if err != nil || message.(*jsonrpc2.Notification).Method() != "next" {
			t.Fatalf("after %d bytes: %v", junk, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("Content-Length: 30\r\n\r\n{\"jsonrpc\":\"2.0\",\"method\":\"m\"}content-length:2\n\n{}")
	f.Add("Content-Length: 9999\r\nContent-Type: x\r\n\r\n{\"id\":1,")
	f.Fuzz(func(t *testing.T, input string) {
		stream := NewStream(strings.NewReader(input), io.Discard)
		stream.Limit = 1024
		for range len(input) + 1 {
			message, _, err := stream.Read(t.Context())
			if bad, ok := errors.AsType[*BadMessage](err); ok {
				message = bad.Answer()
			} else if err != nil {
				return
			}
			if _, err := stream.Write(t.Context(), message); err != nil {
				t.Fatal(err)
			}
		}
		t.Error("reading does not come to an end")
	})
}
