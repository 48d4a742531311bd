package bwrap

import (
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/policy"
)

// addKernelPath handles /dev and /proc. Every command gets its own, as it does from the agents,
// so only a rule that names something in them changes what it finds there.
func (t *tree) addKernelPath(parent *node, pt point) {
	name, kind := pt.path, t.disk.Kind(pt.path)
	want := t.accessAt(name, kind)
	switch {
	case name == "/dev" && t.policy.WithoutOurs().Unconfined():
		t.attach(parent, &node{path: name, action: Device, access: writable})
	case name == "/dev":
		t.attach(parent, &node{path: name, action: Dev})
	case name == "/proc" && !t.deniedByName(name):
		t.attach(parent, &node{path: name, action: Proc, access: readOnly})
	case pt.target != "" || kind == files.Missing || isOwnToSandbox(name) || want == parent.access:
	case want == hidden:
		t.attach(parent, mountFor(name, kind, want))
	case topLevel(name) == "/proc":
	case want == writable && !files.Within(name, "/dev/shm") && !t.policy.SealsDevices:
		t.attach(parent, &node{path: name, action: Device, access: want})
	default:
		t.attach(parent, mountFor(name, kind, want))
	}
}

func (t *tree) deniedByName(name string) bool {
	rule := t.rules.Match(t.disk, policy.Read, name)
	return rule != nil && rule.Verdict != policy.Allow && rule.Pattern.Base == name
}

// isOwnToSandbox reports whether the host's path means something else in the private /dev or /proc.
func isOwnToSandbox(name string) bool {
	if process, ok := strings.CutPrefix(name, "/proc/"); ok {
		return process[0] >= '0' && process[0] <= '9'
	}
	device, _, _ := strings.Cut(strings.TrimPrefix(name, "/dev/"), "/")
	return slices.Contains([]string{"null", "zero", "full", "random", "urandom", "tty", "console", "ptmx", "pts"}, device)
}
