package sbpl

import "fmt"

// reportIneffectiveRules finds rules that compile, and confine less than their author thinks.
func (m *machine) reportIneffectiveRules() {
	for _, r := range m.rules {
		for _, op := range r.operations {
			if r.verdict == Deny {
				m.reportOutranked(r, op)
			} else if operation("network-outbound").within(op) && r.filter.admitsAnyDestination() {
				m.report(Problem{Kind: Ineffective, At: r.at, Message: "a local filter on network-outbound admits " +
					`every destination, because a socket that is not bound yet passes it. Write (remote ip "localhost:*")`})
			}
		}
	}
}

func (f *filter) admitsAnyDestination() bool {
	if f == nil || !f.any(func(f *filter) bool { return testsAllLocalPorts(f) && f.address.local }) {
		return false
	}
	faraway := &endpoint{host: "example.com", port: 443, protocol: "tcp", outbound: true}
	return f.match(&access{operation: "network-outbound", subject: pathSubject, endpoint: faraway}) == yes
}

// reportOutranked reports a deny of all reads or writes of a path, where an earlier and wider
// allow wins all the same because it names a more specific operation.
func (m *machine) reportOutranked(deny *rule, group operation) {
	if group != "file-read*" && group != "file-write*" {
		return
	}
	specific := group[:len(group)-1] + "-data"
	if len(m.profile.rules[specific]) == 0 {
		return
	}
	deny.filter.any(func(f *filter) bool {
		if f.subject != pathSubject || f.kind != exactly && f.kind != beneath {
			return false
		}
		a := &access{Query: Query{Target: f.text}, operation: specific, subject: pathSubject}
		allow := m.lastMatch(specific, a)
		m.steps += deny.filter.size
		if allow == nil || allow.verdict != Allow || allow.order > deny.order || deny.filter.match(a) != yes {
			return false
		}
		m.report(Problem{Kind: Ineffective, At: deny.at, Message: fmt.Sprintf("this does not stop %s on %q: an earlier allow "+
			"names that operation, and a specific operation beats %s in any order. Add %[1]s to this rule", specific, f.text, group)})
		return true
	})
}

// lastMatch returns the last rule for exactly op that surely matches, unless a later one may.
func (m *machine) lastMatch(op operation, a *access) *rule {
	// The search is quadratic, so in a huge profile it gives up quietly.
	if m.steps > MaxSteps {
		return nil
	}
	for _, r := range m.profile.rules[op] {
		m.steps++
		if r.filter != nil {
			m.steps += r.filter.size + r.filter.bytes/16
		}
	}
	if found := m.profile.appendMatches(nil, op, a, yes); len(found) > 0 && found[0].match == yes {
		return found[0].rule
	}
	return nil
}
