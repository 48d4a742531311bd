package files

// Buffered reports whether the text of name comes from a buffer, and not from the disk.
func (s *Snapshot) Buffered(name string) bool { return s.buffers[s.Resolve(name)] != nil }
