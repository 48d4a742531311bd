package seatbelt

import (
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// macDisk shows any disk as a Mac's, where /tmp, /var and /etc lie under /private.
type macDisk struct{ actual policy.Disk }

func (d macDisk) local(name string) string {
	if rest, ok := strings.CutPrefix(name, "/private/"); ok && format.HostOS() != policy.MacOS {
		return "/" + rest
	}
	return name
}

func (d macDisk) Resolve(name string) string    { return policy.MacOS.Resolve(d.actual, name) }
func (d macDisk) Kind(name string) files.Kind   { return d.actual.Kind(d.local(name)) }
func (d macDisk) Links(name string) []string    { return d.actual.Links(d.local(name)) }
func (d macDisk) Scan(dir string) []files.Entry { return d.actual.Scan(d.local(dir)) }
