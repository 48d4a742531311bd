package lsp

import (
	"runtime"
	"runtime/debug"
)

// growStack gives the reader the stack that an analysis needs while there are few frames to move.
// Growing it by stages, deep in one, reads in about 0.6 MB of the program's tables.
//
//go:noinline
func growStack() {
	var room [40 << 10]byte
	runtime.KeepAlive(&room)
}

// tuneCollector is for the reader. Each edit discards a parse of the whole file, so by default a
// large one pays for a collection on every second keystroke. A small one does not, and with a huge
// one memory matters more. Changing the setting stops the world, so that is done rarely.
func (s *server) tuneCollector(v *view) {
	largest := 0
	for _, d := range v.documents {
		largest = max(largest, len(d.text))
	}
	if relax := 32<<10 < largest && largest < 512<<10; s.TunesGC && relax != s.gcRelaxed {
		percent := 100
		s.gcRelaxed = relax
		if relax {
			percent = 200
		}
		debug.SetGCPercent(percent)
	}
}
