package files

// Forget returns a snapshot with the same buffers that remembers only the files it has read, so
// that Refresh no longer checks paths which nothing asks about any more.
func (s *Snapshot) Forget() *Snapshot {
	s.disk.mu.Lock()
	defer s.disk.mu.Unlock()
	return &Snapshot{s.disk.unchangedFiles(), s.buffers}
}
