package sandbox

import (
	"path"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/policy"
)

// lowerSeatbelt mirrors the profile of macOS, where reads and writes are independent and the last
// clause wins. An allowed glob covers its matches alone, and a denied one all below them too.
func (l *lowering) lowerSeatbelt() {
	var late []reading
	for _, deny := range l.hidden.plain {
		if _, nested := l.reopened.around(files.Parent(deny.pattern.Base)); nested && deny.pattern.Base != "/" {
			late = append(late, deny)
		} else {
			l.emit(deny, policy.Read, policy.Deny)
		}
	}
	for allow := range l.reopened.all {
		l.emit(allow, policy.Read, policy.Allow).Pattern = granted(allow)
	}
	for _, deny := range late {
		l.emit(deny, policy.Read, policy.Deny)
	}
	for _, deny := range l.hidden.globs {
		l.emit(deny, policy.Read, policy.Deny, l.exemptions(deny)...)
	}
	for credential := range l.credentials.all {
		l.emit(credential, policy.Read, policy.Deny)
	}
	for root := range l.roots.all {
		l.emit(root, policy.Write, policy.Allow).Pattern = granted(root)
	}
	for deny := range l.frozen.all {
		l.freezeClause(deny)
	}
	l.protect(l.freezeClause)
}

func granted(r reading) policy.Pattern {
	r.pattern.Exact = r.isGlob()
	return r.pattern
}

// exemptions returns the allowRead entries that a denied glob itself covers. The runtime judges
// a glob among them by one path that it matches.
func (l *lowering) exemptions(deny reading) (except []policy.Pattern) {
	for allow := range l.reopened.all {
		if deny.pattern.Overlaps(allow.pattern) && deny.pattern.Covers(nil, sample(allow.pattern)) {
			except = append(except, granted(allow))
		}
	}
	return except
}

// sample spells a pattern with an x for each class and each run of wildcards.
func sample(pattern policy.Pattern) string {
	var name strings.Builder
	for glob := pattern.Glob; glob != ""; {
		switch glob[0] {
		case '*', '?':
			name.WriteByte('x')
			glob = strings.TrimLeft(glob, "*?")
		case '[':
			name.WriteByte('x')
			_, glob, _ = strings.Cut(glob, "]")
		default:
			glob = strings.TrimPrefix(glob, `\`)
			name.WriteByte(glob[0])
			glob = glob[1:]
		}
	}
	return path.Join(pattern.Base, name.String())
}

// freezeClause denies writes. The profile names a linked path as it is spelled, while Seatbelt
// judges its target, so that deny cannot be relied on.
func (l *lowering) freezeClause(deny reading) {
	if deny.linked && l.p.OS == policy.MacOS {
		if _, writable := l.roots.covering(deny.pattern.Base); writable {
			l.remarkLinkedDeny(deny)
			deny = deny.unsure("the deny names a link, which on macOS seems not to protect its target")
		}
	}
	l.emit(deny, policy.Write, policy.Deny)
}
