//go:build !linux

package run

import "github.com/sbx-ls/sbx-ls/policy/format"

// Standby is empty here, where no part of a sandbox comes before its policy.
type Standby struct{}

// NewStandby has nothing to begin.
func NewStandby(*format.Machine, []string, Streams) *Standby { return nil }

// Close has nothing to end.
func (*Standby) Close() {}
