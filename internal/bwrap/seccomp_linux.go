package bwrap

import (
	"encoding/binary"
	"fmt"
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/sbx-ls/sbx-ls/policy"
)

// Offsets in struct seccomp_data. Both architectures are little-endian, so an argument's offset is
// that of its low half, which is all that the kernel reads of these arguments.
const (
	offsetNumber = 0
	offsetArch   = 4
	offsetArg0   = 16
	offsetArg1   = 24
)

const (
	x32Bit         = 0x40000000
	socketTypeMask = 0xf
	allow          = unix.SECCOMP_RET_ALLOW
	forbid         = unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)
	// Programs fall back to an older call when told that the kernel lacks one.
	pretendAbsent = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)
)

type program []unix.SockFilter

// seccompFilter returns the compiled filter for a policy. A tracer never sees a call that the
// filter fails, so when traced, a command without network may create sockets: its empty network
// namespace still stops them, and the tracer learns where they were to go.
func seccompFilter(p *policy.Policy, traced bool) ([]byte, error) {
	var arch uint32
	switch runtime.GOARCH {
	case "amd64":
		arch = unix.AUDIT_ARCH_X86_64
	case "arm64":
		arch = unix.AUDIT_ARCH_AARCH64
	default:
		return nil, fmt.Errorf("running is supported on amd64 and arm64, not on %s", runtime.GOARCH)
	}
	// Another architecture numbers its calls differently, and so would pass every check.
	filter := join(
		load(offsetArch), unless(unix.BPF_JEQ, arch, verdict(unix.SECCOMP_RET_KILL_PROCESS)),
		load(offsetNumber), when(unix.BPF_JGE, x32Bit, verdict(pretendAbsent)),
		onCall(unix.SYS_IOCTL, load(offsetArg1), oneOf(forbid, allow, unix.TIOCSTI, unix.TIOCLINUX)),
	)
	if !p.WithoutOurs().Unconfined() {
		filter = join(filter, escapeChecks(), socketChecks(&p.Network, traced))
	}
	return binary.Append(nil, binary.LittleEndian, []unix.SockFilter(join(filter, verdict(allow))))
}

// escapeChecks close the ways round mounts and round this filter. In a user namespace of its own a
// command could rename protected paths. The flags of clone3 are out of a filter's sight.
func escapeChecks() program {
	noUserNamespace := join(load(offsetArg0), when(unix.BPF_JSET, unix.CLONE_NEWUSER, verdict(forbid)), verdict(allow))
	return join(
		onCall(unix.SYS_UNSHARE, noUserNamespace),
		onCall(unix.SYS_CLONE, noUserNamespace),
		onCall(unix.SYS_CLONE3, verdict(pretendAbsent)),
		onCall(unix.SYS_IO_URING_SETUP, verdict(pretendAbsent)),
		onCall(unix.SYS_IO_URING_ENTER, verdict(pretendAbsent)),
		onCall(unix.SYS_IO_URING_REGISTER, verdict(pretendAbsent)),
		onCall(unix.SYS_KEYCTL, verdict(pretendAbsent)),
		onCall(unix.SYS_ADD_KEY, verdict(pretendAbsent)),
		onCall(unix.SYS_REQUEST_KEY, verdict(pretendAbsent)),
	)
}

// HasLoopback reports whether a command may run servers for itself.
func HasLoopback(network *policy.Network) bool {
	return network.Mode != policy.NetworkOff || network.LocalBinding || network.OwnLoopback
}

// socketChecks stop what a network namespace does not: socket files, and a virtual machine's host.
func socketChecks(network *policy.Network, traced bool) program {
	if network.Mode == policy.NetworkOpen {
		return onCall(unix.SYS_SOCKET, load(offsetArg0), oneOf(forbid, allow, unix.AF_VSOCK))
	}
	var checks program
	families := []uint32{unix.AF_NETLINK}
	loopback := HasLoopback(network)
	if loopback || traced {
		families = append(families, unix.AF_INET, unix.AF_INET6)
	}
	if network.AllUnixSockets {
		families = append(families, unix.AF_UNIX)
	} else {
		// One of a datagram pair can still send to any socket file.
		checks = onCall(unix.SYS_SOCKETPAIR, load(offsetArg1), mask(socketTypeMask), oneOf(allow, forbid, unix.SOCK_STREAM, unix.SOCK_SEQPACKET))
		if !loopback {
			checks = join(checks, onCall(unix.SYS_LISTEN, verdict(forbid)))
		}
	}
	return join(checks, onCall(unix.SYS_SOCKET, load(offsetArg0), oneOf(allow, forbid, families...)))
}

func join(parts ...program) (whole program) {
	for _, part := range parts {
		whole = append(whole, part...)
	}
	return whole
}

func load(offset uint32) program {
	return program{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
}

func mask(bits uint32) program {
	return program{{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: bits}}
}

func verdict(action uint32) program { return program{{Code: unix.BPF_RET | unix.BPF_K, K: action}} }

func when(test uint16, value uint32, body program) program {
	return join(program{{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: uint8(len(body))}}, body)
}

func unless(test uint16, value uint32, body program) program {
	return join(program{{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jt: uint8(len(body))}}, body)
}

// onCall needs the call's number loaded, and a body that always gives a verdict.
func onCall(number uint32, body ...program) program { return when(unix.BPF_JEQ, number, join(body...)) }

// oneOf gives a verdict by whether the loaded value is among values.
func oneOf(among, otherwise uint32, values ...uint32) (checks program) {
	for _, value := range values {
		checks = join(checks, when(unix.BPF_JEQ, value, verdict(among)))
	}
	return join(checks, verdict(otherwise))
}
