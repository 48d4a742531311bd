package sbpl

import (
	"strings"
)

// match is the three-valued result of testing a filter: yes, no, or perhaps with a reason.
type match struct {
	holds bool
	doubt string
}

var yes, no = match{holds: true}, match{}

func known(holds bool) match   { return match{holds: holds} }
func perhaps(why string) match { return match{doubt: why} }

func (m match) not() match {
	if m.doubt != "" {
		return m
	}
	return known(!m.holds)
}

func (m match) and(other match) match {
	if m == yes || other == no {
		return other
	}
	return m
}

func (m match) or(other match) match { return m.not().and(other.not()).not() }

// access is a query, ready to be tested against filters.
type access struct {
	Query
	operation operation
	// subject is the property that Target gives a value for, such as "path".
	subject  string
	endpoint *endpoint
}

// subjectOf returns the filter subject that the target of an operation is compared with.
func subjectOf(op operation) string {
	for _, entry := range [...]struct {
		group   operation
		subject string
	}{
		{"file*", pathSubject}, {"process-exec*", pathSubject}, {"network*", pathSubject},
		{"mach-lookup", "global-name"}, {"mach-register", "global-name"}, {"sysctl*", "sysctl-name"},
		{"ipc-posix*", "ipc-posix-name"}, {"user-preference*", "preference-domain"},
		{"iokit-open*", "iokit-registry-entry-class"}, {"nvram*", "nvram-variable"},
		{"appleevent-send", "appleevent-destination"}, {"authorization-right-obtain", "right-name"},
		{"signal", "target"}, {"process-info*", "target"}, {"system-socket", "socket-domain"},
		{"system-fcntl", "fcntl-command"}, {"system-info", "info-type"},
	} {
		if op.within(entry.group) {
			return entry.subject
		}
	}
	return ""
}

func (f *filter) match(a *access) match {
	switch f.kind {
	case allOf:
		result := yes
		for i := 0; i < len(f.parts) && result != no; i++ {
			result = result.and(f.parts[i].match(a))
		}
		return result
	case anyOf:
		result := no
		for i := 0; i < len(f.parts) && result != yes; i++ {
			result = result.or(f.parts[i].match(a))
		}
		return result
	case noneOf:
		return f.parts[0].match(a).not()
	case unknowable:
		return perhaps(f.text)
	case socketAddress:
		if a.endpoint != nil {
			return f.address.match(a.endpoint)
		}
		return known(a.Target == "" && a.operation.within("network*")).and(perhaps("it depends on the address"))
	default:
		return f.matchProperty(a)
	}
}

func (f *filter) matchProperty(a *access) match {
	subject := f.subject
	if subject == "iokit-user-client-class" {
		subject = "iokit-registry-entry-class"
	}
	switch {
	case subject == "vnode-type" && a.subject == pathSubject && a.endpoint == nil:
		return matchVnodeType(f.text, a.VnodeType)
	case a.excludes(subject):
		return no
	case subject != a.subject || a.Target == "":
		return perhaps("it depends on the " + f.subject + " of the access")
	case f.kind == constant:
		return matchConstant(f.text, a.Target)
	case subject != pathSubject || !a.IgnoreCase:
		return f.matchText(f.text, a.Target, false)
	}
	result := f.matchText(lowerASCII(f.text), lowerASCII(a.Target), true)
	if f.kind != matching && result != f.matchText(strings.ToLower(f.text), strings.ToLower(a.Target), true) {
		return perhaps("it is not known whether Seatbelt ignores case outside ASCII")
	}
	return result
}

// excludes reports whether the access surely lacks a property, as a Mach service lacks a path.
func (a *access) excludes(subject string) bool {
	switch subject {
	case pathSubject, "vnode-type":
		return a.endpoint != nil || a.subject != pathSubject && a.subject != ""
	case "global-name", "sysctl-name", "ipc-posix-name", "preference-domain":
		return a.subject != subject && a.subject != ""
	case "local-name", "xpc-service-name", "control-name":
		return a.Target != "" && a.subject != ""
	default:
		return false
	}
}

func lowerASCII(s string) string {
	lower := []byte(s)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	return string(lower)
}

func (f *filter) matchText(pattern, target string, foldCase bool) match {
	switch f.kind {
	case matching:
		return f.regex.match(target, foldCase)
	case prefixed:
		return known(strings.HasPrefix(target, pattern))
	case ancestorOf:
		return known(pattern != target && isBeneath(pattern, target))
	}
	trimmed := pattern
	if f.subject == pathSubject && len(pattern) > 1 {
		trimmed = strings.TrimSuffix(pattern, "/")
	}
	result := known(trimmed == target || f.kind == beneath && isBeneath(target, trimmed))
	if trimmed != pattern || pattern == "" && f.kind == beneath {
		return result.and(perhaps("it is not known how Seatbelt reads a path that is empty or ends in a slash"))
	}
	return result
}

func isBeneath(path, folder string) bool {
	rest, ok := strings.CutPrefix(path, folder)
	return ok && (folder == "/" || rest == "" || rest[0] == '/')
}

func matchVnodeType(want, got string) match {
	switch {
	case got == "" || want == "TTY" && got == "CHARACTER-DEVICE":
		return perhaps("it depends on the vnode type of the file")
	case got == "TTY":
		return known(want == "TTY" || want == "CHARACTER-DEVICE")
	default:
		return known(want == got)
	}
}

// matchConstant compares words and numbers, for which one value can have several names.
func matchConstant(want, got string) match {
	isNumber := func(s string) bool { return s[0] <= '9' }
	switch {
	case want == got, got == "self" && (want == "pgrp" || want == "same-sandbox"):
		return yes
	case got == "self", want == "self", want != "" && isNumber(want) && isNumber(got),
		strings.HasPrefix(want, "AF_") && strings.HasPrefix(got, "AF_") && want != "AF_LOCAL" && got != "AF_LOCAL":
		return no
	default:
		return perhaps("it depends on whether " + got + " is also " + want)
	}
}
