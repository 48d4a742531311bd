package sbpl

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// Verdict is a profile's answer to a query.
type Verdict string

// The verdicts. Invalid means that the profile does not compile, so that nothing runs under it.
const (
	Allow   Verdict = "allow"
	Deny    Verdict = "deny"
	Unknown Verdict = "unknown"
	Invalid Verdict = "error"
)

// Query is an access to ask about.
type Query struct {
	// Operation is a name such as file-read-data. A group such as file-read* asks about all in it.
	Operation string
	// Target is a resolved absolute path, a HOST:PORT, or a name such as that of a Mach service.
	// Without one, only rules that match everything give a verdict.
	Target string
	// VnodeType is the type of the file, such as DIRECTORY, if it is known.
	VnodeType string
	// IgnoreCase means that the file is on a case-insensitive volume, as is the default on a Mac.
	IgnoreCase bool
	// UDP means that an address is reached by UDP and not TCP.
	UDP bool
}

// Decision is a verdict with its cause.
type Decision struct {
	Verdict Verdict
	Reason  string
	// At is the rule that decides, the source of the doubt or the compile error. Its File may be nil.
	At Position
}

// Decide says what the profile does with an access. An error means that the query makes no sense.
func (p *Profile) Decide(q Query) (Decision, error) {
	op, ok := predefined()[symbol(q.Operation)].(operation)
	if !ok || op == noOperation {
		return Decision{}, fmt.Errorf("%q is not a Seatbelt operation; try file-read-data, file-write-create or network-outbound", q.Operation)
	}
	a, err := newAccess(q, op)
	switch {
	case err != nil:
		return Decision{}, err
	case p.failure != nil:
		return Decision{Invalid, p.failure.Message, p.failure.At}, nil
	case p.doubt != nil:
		return Decision{Unknown, p.doubt.why, p.doubt.at}, nil
	case op.isGroup():
		return p.decideGroup(a), nil
	default:
		return p.decide(a), nil
	}
}

func newAccess(q Query, op operation) (*access, error) {
	a := &access{Query: q, operation: op, subject: subjectOf(op)}
	var err error
	switch {
	case q.VnodeType != "" && !isVnodeType(q.VnodeType):
		err = fmt.Errorf("%q is not a vnode type; use one of %s", q.VnodeType, vnodeTypes)
	case a.subject != pathSubject || q.Target == "":
	case q.Target[0] == '/':
		a.Target = path.Clean(q.Target)
	case op.within("network*"):
		a.endpoint, err = parseEndpoint(q, op)
	default:
		err = fmt.Errorf("%q is not an absolute path; Seatbelt judges paths after resolving them", q.Target)
	}
	return a, err
}

// decideGroup gives a verdict only if all the operations of a group get the same one.
func (p *Profile) decideGroup(group *access) (common Decision) {
	var first operation
	for _, op := range slices.Sorted(maps.Keys(operationParents())) {
		if op.isGroup() || !op.within(group.operation) {
			continue
		}
		a, err := newAccess(group.Query, op)
		if err != nil {
			continue
		}
		switch d := p.decide(a); {
		case d.Verdict == Unknown:
			return d
		case first == "":
			first, common = op, d
		case d.Verdict != common.Verdict:
			return Decision{Unknown, fmt.Sprintf("it depends on the operation: %s for %s, %s for %s",
				common.Verdict, first, d.Verdict, op), d.At}
		}
	}
	return common
}

// candidate is a rule that matches, or may match, under the operation named.
type candidate struct {
	*rule
	named operation
	match match
}

// candidates lists rules from the strongest down: the most specific operation first, and within
// one operation the last rule first.
func (p *Profile) candidates(a *access) (found []candidate) {
	for op := a.operation; op != ""; op = op.parent() {
		found = p.appendMatches(found, op, a, yes)
		if op == "network-bind" {
			found = p.appendMatches(found, "network-inbound", a, perhaps("it is not known whether network-inbound covers network-bind"))
		}
	}
	return found
}

func (p *Profile) appendMatches(found []candidate, op operation, a *access, applies match) []candidate {
	for _, r := range slices.Backward(p.rules[op]) {
		result := applies
		if r.filter != nil {
			result = result.and(r.filter.match(a))
		}
		if r.guess != "" {
			result = result.and(perhaps(r.guess))
		}
		if result != no {
			found = append(found, candidate{r, op, result})
		}
	}
	return found
}

func (p *Profile) decide(a *access) Decision {
	found := p.candidates(a)
	i := slices.IndexFunc(found, func(c candidate) bool { return c.match == yes })
	if p.gap != nil && (i < 0 || found[i].named != a.operation || found[i].order < p.gap.after) {
		return Decision{Unknown, "rules that cannot be seen may decide: " + p.gap.why, p.gap.at}
	}
	if i < 0 {
		if len(found) > 0 {
			return Decision{Unknown, found[0].match.doubt, found[0].at}
		}
		return Decision{Verdict: Unknown, Reason: "no rule matches, and the profile has no default rule"}
	}
	winner := found[i]
	d := winner.decision(a)
	for _, stronger := range found[:i] {
		if stronger.verdict != d.Verdict {
			return Decision{Unknown, stronger.match.doubt, stronger.at}
		}
	}
	for _, weaker := range found[i+1:] {
		if why := winner.contestedBy(weaker); why != "" {
			return Decision{Unknown, why, winner.at}
		}
	}
	return d
}

func (c candidate) decision(a *access) Decision {
	d := Decision{c.verdict, "the last matching rule for " + string(c.named) + " decides", c.at}
	switch {
	case c.named == defaultOperation && c.verdict == Deny && a.operation.within("process-info*"):
		d.Verdict, d.Reason = Allow, "(deny default) leaves process-info* open"
	case c.named == defaultOperation && c.verdict == Deny && a.operation.survivesDenyDefault():
		d.Verdict, d.Reason = Unknown, "(deny default) may leave "+string(a.operation)+" open; deny it by name"
	case c.named == defaultOperation:
		d.Reason = "no rule for " + string(a.operation) + " matches, so the default rule decides"
	case c.unconfines && strings.HasPrefix(string(a.operation), "process-exec"):
		d.Reason += ", and the program runs outside the sandbox"
	}
	return d
}

// contestedBy returns why reports disagree on whether c really beats a weaker rule, if they do.
func (c candidate) contestedBy(weaker candidate) string {
	switch {
	case weaker.verdict == c.verdict:
		return ""
	case weaker.named == c.named && c.filter == nil && weaker.filter != nil:
		return "it is not known whether a rule without a filter overrides an earlier one with a filter"
	case weaker.named == "file*" && c.named != "file*" && weaker.order > c.order:
		return "reports disagree on whether a later rule for file* overrides this one"
	case c.verdict == Deny && c.filter.any(testsOnePort) && weaker.filter.any(testsAllLocalPorts):
		return "denying one port after allowing localhost:* is reported to hold only for some ports"
	default:
		return ""
	}
}

func testsOnePort(f *filter) bool { return f.kind == socketAddress && f.address.port != 0 }

func testsAllLocalPorts(f *filter) bool {
	return f.kind == socketAddress && f.address.host == "localhost" && f.address.port == 0
}
