// Package remote carries LSP over TCP: a backend that serves whoever has its token, and a bridge
// that keeps an editor's session alive across lost connections.
package remote

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/sbx-ls/sbx-ls/lsp/wire"
)

// MaxTokenSize is the longest token, in bytes. Its request fits MaxAuthSize however it is escaped.
const MaxTokenSize = 512

// The limits on a connection that has not authenticated.
const (
	MaxAuthSize     = 4 << 10
	MaxAuthAttempts = 3
	AuthTimeout     = 5 * time.Second
	// MaxUnauthenticated connections are served at once. Each failure holds its place for
	// failurePause, which bounds how fast tokens can be guessed.
	MaxUnauthenticated = 32
	failurePause       = 250 * time.Millisecond
)

const (
	methodAuth                     = "auth"
	codeUnauthorized jsonrpc2.Code = -32001
)

// ErrInvalidToken is a backend's refusal of a token.
var ErrInvalidToken = jsonrpc2.NewError(codeUnauthorized, "invalid token")

var errUnauthorized = jsonrpc2.NewError(codeUnauthorized, "unauthorized")

// keepAlive notices within half a minute that the other machine has gone without a word.
var keepAlive = net.KeepAliveConfig{Enable: true, Idle: 10 * time.Second, Interval: 5 * time.Second, Count: 3}

type authParams struct {
	Token string `json:"token"`
}

// admit reports whether a client gave the token within its attempts. Every message is an attempt.
func admit(ctx context.Context, stream *wire.Stream, token string) bool {
	stream.Limit = MaxAuthSize
	for range MaxAuthAttempts {
		message, _, err := stream.Read(ctx)
		if err != nil {
			if bad, ok := errors.AsType[*wire.BadMessage](err); ok {
				_, _ = stream.Write(ctx, bad.Answer()) // we hang up either way
			}
			return false
		}
		call, ok := message.(*jsonrpc2.Call)
		if !ok {
			continue
		}
		refusal := check(call, token)
		if refusal != nil {
			time.Sleep(failurePause)
		}
		if _, err := stream.Write(ctx, jsonrpc2.NewResponse(call.ID(), []byte(`{"ok":true}`), refusal)); err != nil || refusal == nil {
			stream.Limit = wire.MaxMessageSize
			return err == nil
		}
	}
	return false
}

func check(call *jsonrpc2.Call, token string) error {
	if call.Method() != methodAuth {
		return errUnauthorized
	}
	var given authParams
	err := protocol.Unmarshal(call.Params(), &given)
	// Digests have one length, so the comparison does not show the token's.
	want, got := sha256.Sum256([]byte(token)), sha256.Sum256([]byte(given.Token))
	if subtle.ConstantTimeCompare(want[:], got[:]) != 1 || err != nil {
		return ErrInvalidToken
	}
	return nil
}

// exchange makes a call on a stream that nobody else is using yet, and waits for its outcome.
func exchange(ctx context.Context, stream *wire.Stream, method string, params jsonrpc2.RawMessage) error {
	if _, err := stream.Write(ctx, jsonrpc2.NewCall(jsonrpc2.NewStringID(method), method, params)); err != nil {
		return err
	}
	for {
		message, _, err := stream.Read(ctx)
		if err != nil {
			return fmt.Errorf("no answer to %s: %w", method, err)
		}
		if response, ok := message.(*jsonrpc2.Response); ok {
			return response.Err()
		}
	}
}

// encode is for values of our own types, which always marshal.
func encode(value any) jsonrpc2.RawMessage {
	encoded, _ := protocol.Marshal(value)
	return encoded
}
