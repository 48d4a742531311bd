package analysis

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/sbx-ls/sbx-ls/internal/run"
	"github.com/sbx-ls/sbx-ls/internal/secret"
)

// The limits on captured output, in bytes: what is kept for the end, and what is passed on at a
// time. Beyond them the oldest part is dropped, with a line that says so.
const (
	MaxKeptOutput  = 1 << 20
	MaxOutputChunk = 256 << 10
)

// chunkInterval is how long output is gathered before it is passed on.
const chunkInterval = 25 * time.Millisecond

// RunCaptured is Run for a caller with no terminal. Standard output and error come together, as
// valid UTF-8 with secrets redacted: in chunks to live, and the end of it as output.
func (s *Subject) RunCaptured(ctx context.Context, request RunRequest, live func(chunk string)) (result *RunResult, output string, err error) {
	captured := &capture{kept: tail{limit: MaxKeptOutput}, fresh: tail{limit: MaxOutputChunk}}
	redactor := secret.NewRedactor(captured, s.credentialValues()...)
	request.Streams = run.Streams{Stdout: redactor, Stderr: redactor}
	finished := make(chan struct{})
	var relay sync.WaitGroup
	relay.Go(func() { captured.relay(live, finished) })
	defer relay.Wait()
	defer close(finished)
	result, err = s.Run(ctx, request)
	err = errors.Join(err, redactor.Close())
	return result, captured.take(&captured.kept, true), err
}

type capture struct {
	mu          sync.Mutex
	kept, fresh tail
}

func (c *capture) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.kept.add(data)
	c.fresh.add(data)
	return len(data), nil
}

func (c *capture) relay(live func(string), finished <-chan struct{}) {
	for last := false; !last; {
		select {
		case <-finished:
			last = true
		case <-time.After(chunkInterval):
		}
		if chunk := c.take(&c.fresh, last); chunk != "" {
			live(chunk)
		}
	}
}

// take empties a tail. Unless it is the last time, half a character stays for the next.
func (c *capture) take(from *tail, last bool) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	from.trim()
	end := len(from.data)
	for back := 1; !last && back < utf8.UTFMax && back <= end; back++ {
		if utf8.RuneStart(from.data[end-back]) {
			if !utf8.FullRune(from.data[end-back:]) {
				end -= back
			}
			break
		}
	}
	taken := strings.ToValidUTF8(string(from.data[:end]), "\uFFFD")
	if from.dropped > 0 {
		taken = fmt.Sprintf("\n[%d bytes left out]\n%s", from.dropped, taken)
	}
	from.data, from.dropped = append(from.data[:0], from.data[end:]...), 0
	return taken
}

// tail is the last limit bytes of what was added.
type tail struct {
	limit   int
	data    []byte
	dropped int
}

func (t *tail) add(data []byte) {
	if t.data = append(t.data, data...); len(t.data) > 2*t.limit {
		t.trim()
	}
}

func (t *tail) trim() {
	if extra := len(t.data) - t.limit; extra > 0 {
		t.data, t.dropped = append(t.data[:0], t.data[extra:]...), t.dropped+extra
	}
}
