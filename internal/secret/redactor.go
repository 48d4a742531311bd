package secret

import (
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

const (
	chunkSize   = 32 << 10
	contextSize = 4 * maxLead // of text already written, in which a secret's name may stand
	maxHeld     = 16 << 10
	maxKnown    = maxHeld / 4
)

// NewRedactor returns a writer that passes text on to w with its secrets masked, even those
// split across writes. It also masks the known values, unless they are under six bytes long.
// It holds back only text that may be the start of a secret, until the next write or Close.
// Close does not close w. Goroutines may share the writer.
func NewRedactor(w io.Writer, knownValues ...string) io.WriteCloser {
	r := &redactor{out: w}
	for _, value := range knownValues {
		// Line by line, since a terminal changes the line ends.
		for line := range strings.Lines(value) {
			for part := range slices.Chunk([]byte(strings.TrimSpace(line)), maxKnown) {
				if len(part) >= minValue {
					r.known = append(r.known, string(part))
				}
			}
		}
	}
	return r
}

type redactor struct {
	out   io.Writer
	known []string

	mu      sync.Mutex
	context string // already written
	held    string // not yet written
	masked  []byte
}

func (r *redactor) Write(p []byte) (n int, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for chunk := range slices.Chunk(p, chunkSize) {
		if err := r.pass(r.context+r.held+string(chunk), true); err != nil {
			return n, err
		}
		n += len(chunk)
	}
	return n, nil
}

func (r *redactor) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.pass(r.context+r.held, false)
}

// pass writes as much of s, after the context, as later text cannot turn into a secret.
func (r *redactor) pass(s string, more bool) error {
	f := finder{s: s, wary: true, stream: true, more: more}
	f.spans = f.run()
	for _, value := range r.known {
		f.knownValue(value)
	}
	slices.SortFunc(f.spans, func(a, b text.Span) int { return b.Start - a.Start })
	for _, span := range f.spans { // a secret is written whole, or not yet
		if span.Start < f.undecided && f.undecided < span.End {
			f.undecided = span.Start
		}
	}
	ready := text.Span{Start: len(r.context), End: max(len(r.context), f.undecided)}
	r.context, r.held = s[max(0, ready.End-contextSize):ready.End], s[ready.End:]
	if len(r.held) > maxHeld {
		// Only a secret stays undecided for this long, and its middle would be masked anyway.
		r.held = r.held[:maxKnown] + r.held[len(r.held)-maxKnown:]
	}
	if r.masked = appendMasked(r.masked[:0], s, ready, text.Union(f.spans)); len(r.masked) == 0 {
		return nil
	}
	_, err := r.out.Write(r.masked)
	return err
}

func (f *finder) knownValue(value string) {
	for from := 0; ; {
		n := strings.Index(f.s[from:], value)
		if n < 0 {
			break
		}
		f.add(from+n, from+n+len(value))
		from += n + len(value)
	}
	for start := max(0, len(f.s)-len(value)+1); start < len(f.s); start++ {
		if f.s[start] == value[0] && strings.HasPrefix(value, f.s[start:]) {
			f.waits(start, len(f.s))
			return
		}
	}
}

// RedactKnown is Redact that also masks the known values, as NewRedactor does.
func RedactKnown(s string, known []string) string {
	if len(known) == 0 {
		return Redact(s)
	}
	var masked strings.Builder
	redactor := NewRedactor(&masked, known...)
	// A builder does not fail.
	_, _ = redactor.Write([]byte(Redact(s)))
	_ = redactor.Close()
	return masked.String()
}
