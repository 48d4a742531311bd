package policy

// Verdict is the answer to "would this be allowed?". The values rise with what they may permit.
type Verdict uint8

// The verdicts.
const (
	Deny Verdict = iota
	Ask
	Unknown
	Allow
)

func (v Verdict) String() string { return [...]string{"deny", "ask", "unknown", "allow"}[v] }

// MarshalText gives the verdict's word in JSON.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// Decision is a verdict with the rule that gave it.
type Decision struct {
	Verdict Verdict
	// Reason is a clause with no full stop, such as ".git is protected in every writable root".
	Reason string
	Origin Origin
}

// qualify withholds a decision that the agent would not act on, or that we cannot vouch for.
func (p *Policy) qualify(declared Decision) Decision {
	if fault := p.Blocker(); fault != nil {
		return Decision{Unknown, fault.Message, fault.Origin}
	}
	if p.OS == Windows && declared.Verdict == Deny {
		declared.Verdict = Unknown
		declared.Reason += ", but how the agent enforces that on Windows is not known"
	}
	return declared
}
