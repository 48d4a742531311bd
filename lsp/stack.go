package lsp

import "runtime"

// growStack gives the reader the stack that an analysis needs while there are few frames to move.
// Growing it by stages, deep in one, reads in about 0.6 MB of the program's tables.
//
//go:noinline
func growStack() {
	var room [40 << 10]byte
	runtime.KeepAlive(&room)
}
