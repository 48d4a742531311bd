// Package wire frames JSON-RPC messages as LSP does. Unlike jsonrpc2's own framer it bounds what
// a peer can make us allocate, and can go on after a bad message.
package wire

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/jsonrpc2"
)

// MaxMessageSize is the largest message in bytes. It holds the largest file that is analysed,
// even if every byte is escaped.
const MaxMessageSize = 32 << 20

const (
	lengthField = "Content-Length:"
	// headerRoom fits the longest header that we write, and the longest length field that we read.
	headerRoom = 48
	// keptBuffer is the largest buffer that outlives its message.
	keptBuffer = 64 << 10
)

// BadMessage is a message that was skipped. The stream is still usable.
type BadMessage struct {
	// ID is the request's, if it could be made out.
	ID       jsonrpc2.ID
	Cause    error
	TooLarge bool
}

func (b *BadMessage) Error() string { return b.Cause.Error() }

// Answer is the response that the sender is owed.
func (b *BadMessage) Answer() *jsonrpc2.Response { return jsonrpc2.NewResponse(b.ID, nil, b.Cause) }

// Stream is a jsonrpc2.Stream. One goroutine reads, and any may write.
type Stream struct {
	// Limit is the largest message that Read accepts. Only the reader may change it.
	Limit int

	in   *bufio.Reader
	body []byte

	writing sync.Mutex
	out     io.Writer
	frame   []byte
}

// NewStream reads from in and writes to out. It closes neither.
func NewStream(in io.Reader, out io.Writer) *Stream {
	return &Stream{Limit: MaxMessageSize, in: bufio.NewReaderSize(in, 16<<10), out: out}
}

// Read returns the next message, which borrows its bytes until the next call. The error is a
// *BadMessage unless the stream has ended.
func (s *Stream) Read(context.Context) (jsonrpc2.Message, int64, error) {
	length, err := s.readHeader()
	if err != nil {
		return nil, 0, err
	}
	if length > s.Limit {
		// The body, if it ever comes, is skipped by the search for the next header.
		start, _ := s.in.Peek(s.in.Buffered())
		cause := jsonrpc2.Errorf(jsonrpc2.InvalidRequest, "a message of %d bytes is larger than the limit of %d", length, s.Limit)
		return nil, 0, &BadMessage{requestID(start), cause, true}
	}
	if length > cap(s.body) || cap(s.body) > keptBuffer {
		s.body = make([]byte, max(length, 1024))
	}
	body := s.body[:length]
	if _, err := io.ReadFull(s.in, body); err != nil {
		return nil, 0, err
	}
	message, err := jsonrpc2.DecodeMessage(body)
	if err != nil {
		return nil, 0, &BadMessage{ID: requestID(body), Cause: err}
	}
	return message, int64(length), nil
}

// readHeader skips to the end of the next header that has a length. JSON holds no raw line break
// in a string, so a line that ends in a length field is never part of a body.
func (s *Stream) readHeader() (int, error) {
	length := -1
	for {
		line, err := s.readLineEnd()
		if err != nil {
			return 0, err
		}
		if len(line) == 0 && length >= 0 {
			return length, nil
		}
		colon := bytes.LastIndexByte(line, ':') + 1
		if colon < len(lengthField) || !bytes.EqualFold(line[colon-len(lengthField):colon], []byte(lengthField)) {
			continue
		}
		if length, err = strconv.Atoi(string(bytes.TrimSpace(line[colon:]))); err != nil || length < 0 {
			return 0, &BadMessage{Cause: jsonrpc2.NewError(jsonrpc2.ParseError, "the Content-Length is not a size")}
		}
	}
}

// readLineEnd returns the next line without its terminator, or only the end of a long one.
func (s *Stream) readLineEnd() ([]byte, error) {
	line, err := s.in.ReadSlice('\n')
	for err == bufio.ErrBufferFull { //nolint:errorlint // ReadSlice returns it as it is
		tail := bytes.Clone(line[len(line)-headerRoom:])
		line, err = s.in.ReadSlice('\n')
		line = append(tail, line...)
	}
	return bytes.TrimRight(line, "\r\n"), err
}

// requestID finds the id in what can be read of a broken request.
func requestID(start []byte) (id jsonrpc2.ID) {
	decoder := jsontext.NewDecoder(bytes.NewReader(start))
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return id
	}
	for {
		name, err := decoder.ReadToken()
		if err != nil || name.Kind() != '"' || name.String() == "result" || name.String() == "error" {
			return jsonrpc2.ID{}
		}
		member := name.String()
		if member == "params" && id.IsValid() {
			return id
		}
		value, err := decoder.ReadValue()
		if err == nil && member == "id" {
			id = ParseID(value)
		}
		if err != nil || decoder.PeekKind() != '"' {
			return id
		}
	}
}

// ParseID reads an id or a token. The result is not valid unless it is a string or an integer.
func ParseID(value jsontext.Value) jsonrpc2.ID {
	if text, err := jsontext.AppendUnquote(nil, value); err == nil {
		return jsonrpc2.NewStringID(string(text))
	}
	if number, err := strconv.ParseInt(string(value), 10, 64); err == nil {
		return jsonrpc2.NewNumberID(number)
	}
	return jsonrpc2.ID{}
}

// Write sends a message with one call of the writer.
func (s *Stream) Write(_ context.Context, message jsonrpc2.Message) (int64, error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	if s.frame == nil {
		s.frame = make([]byte, headerRoom, 4<<10)
	}
	frame := jsonrpc2.AppendMessage(s.frame[:headerRoom], message)
	if cap(frame) <= keptBuffer {
		s.frame = frame
	}
	var room [headerRoom]byte
	header := fmt.Appendf(room[:0], "%s %d\r\n\r\n", lengthField, len(frame)-headerRoom)
	frame = frame[headerRoom-len(header):]
	copy(frame, header)
	n, err := s.out.Write(frame)
	return int64(n), err
}

// Pending reports whether more input has already arrived. Only the reader may ask.
func (s *Stream) Pending() bool { return s.in.Buffered() > 0 }

// Close does nothing: whoever opened the reader and the writer closes them.
func (s *Stream) Close() error { return nil }
