package sbpl

import (
	"fmt"
	"strings"
	"sync"
)

var (
	predefinedOnce  sync.Once
	predefinedNames library
)

// predefined returns every name that a profile can use without defining it.
func predefined() library {
	predefinedOnce.Do(func() {
		l := make(library, 1024)
		l.addForms()
		l.addLists()
		l.addNumbers()
		l.addStrings()
		l.addOperations()
		l.addFilters()
		l.addDirectives()
		for name := range strings.FieldsSeq(unmodelledNames) {
			l[symbol(name)] = &opaque{why: "sbx-ls does not evaluate " + name}
		}
		for name := range strings.FieldsSeq(vnodeTypes) {
			l[symbol(name)] = symbol(name)
		}
		predefinedNames = l
	})
	return predefinedNames
}

// unmodelledNames exist in Seatbelt's Scheme, but profiles hardly use them.
const unmodelledNames = `eval read write do delay force catch throw gensym call/cc
call-with-current-continuation open-input-string open-input-file open-output-string close-input-port
get-output-string eof-object? set-car! set-cdr! string-set! string-fill! make-string vector make-vector
vector-ref vector-set! vector-length vector->list list->vector foldr partition atom? atom->string
string->atom char-upcase char-downcase char-alphabetic? char-numeric? string-ci=? / expt
entitlement sandbox-array-entitlement define-storage-class current-environment interaction-environment`

// isSystemConstant recognises names such as AF_UNIX and SYS_read, which vary with the release.
func isSystemConstant(name string) bool {
	family, _, found := strings.Cut(name, "_")
	const families = " AF PF SOCK IPPROTO SYSPROTO SOL SO SYS MSC F PRIV CSR HOST TASK NECP MEMORYSTATUS "
	return found && strings.Contains(families, " "+family+" ") ||
		strings.HasPrefix(name, "SIG") || strings.HasPrefix(name, "TIOC") ||
		strings.HasPrefix(name, "%") || strings.HasPrefix(name, "*sandbox-") || strings.HasPrefix(name, "*ios-")
}

// isPlaceholder recognises the marks in a template that a script fills in: __RULES__, {{rules}}.
func isPlaceholder(name string) bool {
	return strings.HasPrefix(name, "__") || strings.ContainsAny(name, "{}@$")
}

// unboundName is a use of a name that nothing had defined.
type unboundName struct {
	name symbol
	at   Position
	// certain means that the use surely runs, and that we saw all the code before it.
	certain bool
}

func (m *machine) resolveUnbound(name symbol, at Position) value {
	if isSystemConstant(string(name)) {
		if name[0] < 'A' {
			return &opaque{why: fmt.Sprintf("%s is private to Seatbelt", name)}
		}
		return name
	}
	why := fmt.Sprintf("%q is not an operation, a filter or a defined name", string(name))
	switch {
	case m.checking && isPlaceholder(string(name)):
		m.unseen(at, why)
	case m.checking:
		if len(m.unbound) < MaxProblems {
			m.unbound = append(m.unbound, unboundName{name, at, m.missing == "" && m.guesses == 0})
		}
	case m.missing != "":
		why = fmt.Sprintf("%q may be defined by code that is missing: %s", string(name), m.missing)
	default:
		m.fail(UnknownName, at, "%s", why)
	}
	return &opaque{why: why}
}
