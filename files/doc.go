// Package files is the only way that analysis sees the disk: snapshots of disk plus unsaved
// buffers, guarded reads and writes, and WSL paths.
//
// Paths here and in every layer above are absolute, clean and slash-separated on every OS, so
// package path applies to them. C:\Users is "/C:/Users"; Native and FromNative convert.
package files
