package sbpl

import (
	"slices"
	"strconv"
	"strings"
)

type filterKind uint8

const (
	allOf filterKind = iota
	anyOf
	noneOf
	exactly
	beneath
	prefixed
	ancestorOf
	matching
	constant
	socketAddress
	// unknowable tests something that a query does not say. Its text is the reason.
	unknowable
)

// filter is a condition on an access.
type filter struct {
	kind filterKind
	// subject is the property tested, such as "path" or "global-name".
	subject string
	text    string
	regex   *regex
	address *address
	parts   []*filter
	// at is the argument that text came from.
	at Position
	// size counts the filters in this one, and bytes their text.
	size, bytes int
}

const pathSubject = "path"

// stringSubjects each have a filter of that name, and forms with -prefix and -regex.
const stringSubjects = `path global-name local-name xpc-service-name sysctl-name ipc-posix-name
control-name preference-domain right-name notification-name appleevent-destination nvram-variable
info-type iokit-registry-entry-class iokit-user-client-class iokit-property iokit-connection
kext-bundle-id mount-relative-path xattr extension extension-class process-name process-path
signing-identifier target-signing-identifier ancestor-signing-identifier filesystem-name boot-arg
device-conforms-to storage-class snapshot-name message-name mac-policy-name state-flag
entitlement-value fileprovider-syncroot-path mount-root-path`

// constantSubjects each have a filter that takes numbers or bare words.
const constantSubjects = `vnode-type target socket-domain socket-type socket-protocol socket-option-level
socket-option-name fcntl-command fsctl-command ioctl-command file-mode file-attribute device-major
device-minor system-attribute process-attribute semaphore-owner privilege-id uid csr host-special-port
task-special-port signal-number reboot-flags persona-type syscall-number syscall-group machtrap-number
kernel-mig-routine message-number mac-syscall-number necp-client-action memorystatus-control-command
iokit-method-number iokit-trap-number iokit-user-client-type iokit-usb-interface-class
iokit-usb-interface-subclass iokit-registry-entry-attribute mach-derived-port-role codesigning-operation
kas-info-selector`

// contextFilters test the process or the system.
const contextFilters = `require-entitlement entitlement-is-present entitlement-is-bool-true debug-mode
require-ancestor-with-entitlement require-target-with-entitlement require-responsible-binary-with-entitlement
extension-path-ancestor user-intent-extension storage-class-extension notification-payload tty container
executable-bundle application-group system-container system-group process-is-plugin process-is-installer
rootless-file-filter rootless-disk-filter rootless-boot-device-filter datavault-file-filter
datavault-disk-filter mount-relative-subpath mount-relative-prefix process-subpath`

const vnodeTypes = "REGULAR-FILE DIRECTORY SYMLINK CHARACTER-DEVICE BLOCK-DEVICE SOCKET FIFO TTY"

func (l library) addFilters() {
	for subject := range strings.FieldsSeq(stringSubjects) {
		l.stringFilter(subject, subject, exactly)
		l.stringFilter(subject+"-prefix", subject, prefixed)
		l.stringFilter(subject+"-regex", subject, matching)
	}
	for name, kind := range map[string]filterKind{
		"literal": exactly, "path-literal": exactly, "subpath": beneath, "path-subpath": beneath,
		"prefix": prefixed, "regex": matching, "path-ancestors": ancestorOf,
	} {
		l.stringFilter(name, pathSubject, kind)
	}
	for name := range strings.FieldsSeq(constantSubjects) {
		l.function(name, 1, many, constantFilter).takesWords = true
	}
	for name := range strings.FieldsSeq(contextFilters) {
		l.function(name, 0, many, func(*call) value {
			return unknowableFilter(name + " depends on more than the access itself")
		}).takesOpaque = true
	}
	for name, kind := range map[string]filterKind{"require-all": allOf, "require-any": anyOf, "require-not": noneOf} {
		l.function(name, 0, many, func(c *call) value { return c.metaFilter(kind) }).takesOpaque = true
	}
	for name := range strings.FieldsSeq("local remote") {
		b := l.function(name, 1, many, networkFilter)
		b.takesWords, b.takesOpaque = true, true
	}
	l["from"], l["to"] = l["local"], l["remote"]
	l["mach-extension"], l["granted-extensions"] = l["extension"], l["extension"]
	l["mount-relative-literal"], l["mount-relative-regex"] = l["mount-relative-path"], l["mount-relative-path-regex"]
}

func unknowableFilter(why string) *filter { return &filter{kind: unknowable, text: why, size: 1} }

// combine joins filters. Shared parts count each time, so that size bounds the cost of matching.
func (c *call) combine(kind filterKind, parts []*filter) *filter {
	if len(parts) == 1 && kind != noneOf {
		return parts[0]
	}
	f := &filter{kind: kind, parts: parts, size: 1}
	for _, part := range parts {
		f.size, f.bytes = f.size+part.size, f.bytes+part.bytes
	}
	c.spend(f.size, c.at)
	return f
}

// any reports whether f or a filter in it satisfies holds.
func (f *filter) any(holds func(*filter) bool) bool {
	return f != nil && (holds(f) || slices.ContainsFunc(f.parts, func(part *filter) bool { return part.any(holds) }))
}

func (c *call) filters(args []term) (parts []*filter) {
	for _, arg := range args {
		switch v := arg.value.(type) {
		case *filter:
			parts = append(parts, v)
		case *opaque:
			parts = append(parts, unknowableFilter(v.why))
		default:
			c.reject(arg, "a filter")
		}
	}
	return parts
}

func (c *call) metaFilter(kind filterKind) value {
	switch {
	case kind == noneOf && len(c.args) != 1:
		return c.fail(BadCall, c.at, "require-not takes exactly one filter; join several with require-any")
	case len(c.args) == 0:
		return unknowableFilter("it is not known what " + c.name + " matches when it is empty")
	default:
		return c.combine(kind, c.filters(c.args))
	}
}

// stringFilter defines a filter that takes strings, of which any one may match.
func (l library) stringFilter(name, subject string, kind filterKind) {
	l.function(name, 0, many, func(c *call) value {
		if len(c.args) == 0 && subject == "extension" {
			return unknowableFilter("it depends on the extensions that the process holds")
		} else if len(c.args) == 0 {
			return c.fail(BadCall, c.at, "%s needs a string", name)
		}
		parts := make([]*filter, len(c.args))
		for i := range c.args {
			parts[i] = c.stringTest(i, subject, kind)
		}
		return c.combine(anyOf, parts)
	}).takesOpaque = true
}

func (c *call) stringTest(i int, subject string, kind filterKind) *filter {
	f := &filter{kind: kind, subject: subject, at: c.args[i].at, size: 1}
	c.spend(6, c.at)
	unknown, partial := c.args[i].value.(*opaque)
	switch {
	case partial:
		f.text = unknown.sketch
		c.spend(len(f.text)/16, c.at)
	case subject == "entitlement-value" && is[bool](c.args[i].value):
	default:
		f.text = c.text(i)
	}
	f.bytes = len(f.text)
	if kind == matching {
		f.regex = c.regexArgument(c.args[i], f.text, partial)
	}
	if c.checking && subject == pathSubject && c.failed == nil {
		c.notePath(f, c.args[i])
	}
	if partial {
		return unknowableFilter(unknown.why)
	}
	return f
}

func constantFilter(c *call) value {
	var parts []*filter
	for _, arg := range c.args {
		f := &filter{kind: constant, subject: c.name, size: 1}
		switch v := arg.value.(type) {
		case symbol:
			f.text = string(v)
		case int64:
			f.text = strconv.FormatInt(v, 10)
		default:
			return c.reject(arg, "a number or a bare word")
		}
		if c.name == "vnode-type" && !isVnodeType(f.text) {
			return c.reject(arg, "one of "+vnodeTypes)
		}
		parts = append(parts, f)
	}
	return c.combine(anyOf, parts)
}

func isVnodeType(name string) bool { return slices.Contains(strings.Fields(vnodeTypes), name) }
