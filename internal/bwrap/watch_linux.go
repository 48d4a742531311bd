package bwrap

import (
	"math"
	"os"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"github.com/sbx-ls/sbx-ls/internal/watchdog"
)

// watch is a watchdog that holds a gate: a pipe on which bubblewrap waits before it starts the command.
type watch struct {
	watchdog      *watchdog.Watchdog
	gate, gateEnd *os.File
	err           error
}

var spareWatch atomic.Pointer[chan watch]

// Prepare begins, in the background, the part of the next Start that depends on no policy. If there
// is no next Start, what it began ends with this process.
func Prepare() {
	ready := make(chan watch, 1)
	spareWatch.Store(&ready)
	go func() { ready <- newWatch() }()
}

func takeWatch() watch {
	if ready := spareWatch.Swap(nil); ready != nil {
		return <-*ready
	}
	return newWatch()
}

func newWatch() (w watch) {
	// A descriptor that we inherited could lead out of the sandbox.
	_ = unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC)
	if w.gateEnd, w.gate, w.err = os.Pipe(); w.err != nil {
		return w
	}
	if w.watchdog, w.err = watchdog.Start(w.gate); w.err != nil {
		w.gate.Close()
		w.gateEnd.Close()
	}
	return w
}
