// Package lsp is the language server's edge: protocol and positions, and no logic. It is the only
// part of sbx-ls, with the packages below it, that knows LSP.
//
// Notifications and quick requests run inline on the goroutine that reads, so they see edits in
// order and cost no hand-off. A slow request takes its view first, and only then lets the reader
// go on. A view is immutable: each edit, file change or new setting makes another.
package lsp
