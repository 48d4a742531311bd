package sbpl

import (
	"strings"
	"sync"
)

// operation is a node in the fixed tree of things that a process can attempt.
type operation string

const (
	defaultOperation operation = "default"
	// noOperation is what a retired name stands for: it compiles, and controls nothing.
	noOperation operation = "no-op"
)

// operationNames are those of macOS 14 to 26. A starred name is the parent of the names that
// extend it.
const operationNames = `default appleevent-send authorization-right-obtain boot-arg-set consume-extension
darwin-notification-post device* device-camera device-microphone distributed-notification-post
dynamic-code-generation
file* file-chroot file-clone file-graft file-ioctl file-issue-extension file-link file-lock
file-map-executable file-mknod file-mount file-mount-update file-revoke file-search file-test-existence
file-ungraft file-unmount file-read* file-read-data file-read-metadata file-read-xattr
file-write* file-write-acl file-write-create file-write-data file-write-finderinfo file-write-flags
file-write-mode file-write-owner file-write-setugid file-write-times file-write-unlink file-write-xattr
fs-info fs-quota* fs-quota-get fs-quota-off fs-quota-on fs-quota-set* fs-quota-set-limits fs-quota-set-usage
fs-quota-stat fs-quota-sync fs-rename fs-snapshot* fs-snapshot-create fs-snapshot-delete fs-snapshot-mount
fs-snapshot-revert generic-issue-extension hid-control
iokit* iokit-async-external-method iokit-external-method iokit-external-trap iokit-get-properties
iokit-issue-extension iokit-open* iokit-open-service iokit-open-user-client iokit-set-properties
ipc* ipc-posix* ipc-posix-issue-extension ipc-posix-sem* ipc-posix-sem-create ipc-posix-sem-open
ipc-posix-sem-post ipc-posix-sem-unlink ipc-posix-sem-wait ipc-posix-shm* ipc-posix-shm-read-data
ipc-posix-shm-write* ipc-posix-shm-write-create ipc-posix-shm-write-data ipc-posix-shm-write-unlink
ipc-sysv* ipc-sysv-msg ipc-sysv-sem ipc-sysv-shm isp-command-send job-creation lsopen
mach* mach-bootstrap mach-cross-domain-lookup mach-derive-port mach-host* mach-host-exception-port-set
mach-host-special-port-set mach-issue-extension mach-kernel-endpoint mach-lookup mach-message-send
mach-priv* mach-priv-host-port mach-priv-task-port mach-register mach-task* mach-task-exception-port-set
mach-task-inspect mach-task-name mach-task-read mach-task-special-port* mach-task-special-port-get
mach-task-special-port-set managed-preference-read necp-client-open
network* network-bind network-inbound network-outbound nvram* nvram-delete nvram-get nvram-set
opendirectory-user-modify
process* process-codesigning process-exec* process-exec-interpreter process-fork process-info*
process-info-codesignature process-info-dirtycontrol process-info-ledger process-info-listpids
process-info-pidfdinfo process-info-pidfileportinfo process-info-pidinfo process-info-rusage
process-info-sandbox-container process-info-setcontrol process-iopolicy* process-iopolicy-get
process-iopolicy-set process-legacy-codesigning* pseudo-tty qtn-user sandbox-check signal socket-ioctl
socket-option* socket-option-get socket-option-set storage-class-map
syscall* syscall-mach syscall-mig syscall-unix sysctl* sysctl-read sysctl-write
system* system-acct system-audit system-automount system-debug system-fcntl system-fsctl system-info
system-kas-info system-kext* system-kext-load system-kext-query system-kext-unload system-mac*
system-mac-label system-mac-syscall system-memorystatus-control system-necp-client-action system-nfssvc
system-package-check system-privilege system-reboot system-sched system-set-time system-socket
system-suspend-resume system-swap user-preference* user-preference-read user-preference-write
xpc-message-send`

// codesigningNames follow both process-codesigning and process-legacy-codesigning.
const codesigningNames = `-blob-get -cdhash-get -entitlements-blob-get -entitlements-der-blob-get
-identity-get -status* -status-get -status-set -teamid-get -text-offset-get`

// olderOperations are spellings that still compile, as old=new.
const olderOperations = `process-exec=process-exec* iokit-open=iokit-open-user-client
ipc-posix-sem=ipc-posix-sem* ipc-posix-shm=ipc-posix-shm* ipc-posix-shm-read*=ipc-posix-shm-read-data
file-unlink=file-write-unlink file-fsctl=system-fsctl file-write-mount=file-mount
file-write-unmount=file-unmount file-write-umount=file-unmount file-issue-extension*=file-issue-extension
file-issue-extension-read=file-issue-extension file-issue-extension-write=file-issue-extension
system-misc=system* time-set=system-set-time managed-preference*=managed-preference-read
process-codesigning*=process-codesigning ipc-posix-shm-read-metadata=no-op mach-per-user-lookup=no-op
system-chud=no-op system-lcid=no-op qtn-download=no-op qtn-sandbox=no-op`

// operationParents maps every operation to its parent. That of default is empty.
var operationParents = sync.OnceValue(func() map[operation]operation {
	parents := map[operation]operation{}
	for name := range strings.FieldsSeq(operationNames) {
		parents[operation(name)] = ""
	}
	for suffix := range strings.FieldsSeq(codesigningNames) {
		parents[operation("process-codesigning"+suffix)] = ""
		parents[operation("process-legacy-codesigning"+suffix)] = ""
	}
	for op := range parents {
		parents[op] = defaultOperation
		for stem := string(op); strings.Contains(stem, "-"); {
			stem = stem[:strings.LastIndexByte(stem, '-')]
			if _, ok := parents[operation(stem+"*")]; ok {
				parents[op] = operation(stem + "*")
				break
			}
		}
	}
	parents[defaultOperation] = ""
	return parents
})

func (l library) addOperations() {
	for op := range operationParents() {
		l[symbol(op)] = op
	}
	for alias := range strings.FieldsSeq(olderOperations) {
		older, current, _ := strings.Cut(alias, "=")
		l[symbol(older)] = operation(current)
	}
}

func (op operation) parent() operation { return operationParents()[op] }

// within reports whether op is ancestor or lies below it.
func (op operation) within(ancestor operation) bool {
	for op != "" && op != ancestor {
		op = op.parent()
	}
	return op != ""
}

// isGroup reports whether op only stands for the operations below it. Every exec is checked as
// process-exec* itself.
func (op operation) isGroup() bool {
	return strings.HasSuffix(string(op), "*") && op != "process-exec*"
}

// survivesDenyDefault reports whether op is one that Apple's own profiles deny by name after
// (deny default), or that programs use without any rule allowing it.
func (op operation) survivesDenyDefault() bool {
	const names = `dynamic-code-generation file-clone file-link file-lock file-map-executable
	file-test-existence fs-info iokit-get-properties mach-derive-port mach-task-special-port*
	mach-task-exception-port-set nvram* process-codesigning process-legacy-codesigning* sandbox-check
	socket-ioctl socket-option* syscall* system-fcntl system-mac-syscall system-privilege
	darwin-notification-post necp-client-open system-necp-client-action`
	for name := range strings.FieldsSeq(names) {
		if op.within(operation(name)) {
			return true
		}
	}
	return false
}
