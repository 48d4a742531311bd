package policy

import (
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
)

// IsKernelPath reports whether a path is in /dev or /proc, where links lead elsewhere for each process.
func IsKernelPath(name string) bool { return files.Within(name, "/dev") || files.Within(name, "/proc") }

// isStream recognises the names of a process's own open files.
func isStream(name string) bool {
	return slices.Contains([]string{"/dev/stdin", "/dev/stdout", "/dev/stderr"}, name) || strings.HasPrefix(name, "/dev/fd/")
}

// provided answers for what every sandbox gives a command although no rule lists it. The path is resolved.
func (p *Policy) provided(disk Disk, op Op, name string) (Decision, bool) {
	if !IsKernelPath(name) || p.OS == Windows {
		return Decision{}, false
	}
	device, _, _ := strings.Cut(strings.TrimPrefix(name, "/dev/"), "/")
	isOneOf := func(names ...string) bool { return slices.Contains(names, device) }
	rule := p.Files.Match(disk, op, name)
	byName := rule != nil && IsKernelPath(rule.Pattern.Base)
	switch {
	case rule.verdict() == Allow && byName && p.OS == Linux && p.SealsDevices && files.Within(name, "/dev") && !isOneOf("shm"):
		return Decision{Unknown, "a grant under /dev opens no device, only ordinary files", rule.Origin}, true
	case rule.verdict() == Allow || byName && p.OS == MacOS:
	case isOneOf("null", "ptmx") || isOneOf("zero", "random", "urandom") && (op == Read || p.OS == Linux):
		return Decision{Allow, "every command may use this device", BuiltIn}, true
	case p.OS == MacOS && strings.HasPrefix(device, "ttys"), p.OS == Linux && isOneOf("full", "tty", "pts", "console"):
		return Decision{Unknown, "a command may use the devices of its own sandbox and terminal", BuiltIn}, true
	case p.OS == MacOS || byName:
	case device == "shm":
		return Decision{Unknown, "a command may use a /dev/shm of its own, and cannot reach this machine's", BuiltIn}, true
	case files.Within(name, "/proc") && op == Read:
		return Decision{Allow, "a command has a /proc of its own, without this machine's processes", BuiltIn}, true
	case strings.IndexAny(strings.TrimPrefix(name, "/proc/"), "123456789") == 0:
		return Decision{Unknown, "a command may change its own processes, and sees no others", BuiltIn}, true
	}
	return Decision{}, false
}
