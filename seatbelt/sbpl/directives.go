package sbpl

import (
	"fmt"
	"slices"
	"strings"
)

// rule is one allow or deny form. It is registered under each operation that it names.
type rule struct {
	verdict    Verdict
	operations []operation
	// filter is nil in a rule that matches everything.
	filter *filter
	at     Position
	// order counts the rules before this one.
	order int
	// guess is set if the form may not have run, and says why.
	guess string
	// unconfines marks (with no-sandbox).
	unconfines bool
}

// gap is a point at which we lost sight of a profile. after counts the rules before it.
type gap struct {
	at    Position
	why   string
	after int
}

// modifier is the value of a with form. None changes a verdict.
type modifier struct{ unconfines bool }

// addDirectives defines what SBPL adds to Scheme, apart from operations and filters.
func (l library) addDirectives() {
	l.function("allow", 0, many, func(c *call) value { return c.addRule(Allow) }).takesOpaque = true
	l.function("deny", 0, many, func(c *call) value { return c.addRule(Deny) }).takesOpaque = true
	l.function("version", 1, 1, version)
	l.function("param", 1, 1, param)
	l.function("import", 1, 1, importDirective).takesOpaque = true
	l["getenv"], l["load"] = l["param"], l["import"]
	with := l.function("with", 1, many, func(c *call) value {
		return &modifier{c.args[0].value == symbol("no-sandbox") || c.args[0].value == symbol("no-profile")}
	})
	with.takesWords, with.takesOpaque = true, true
	for name := range strings.FieldsSeq("with-filter with-modifier with-operations") {
		l[symbol(name)] = &syntax{1, (*machine).evalInjecting}
	}
	l["defined?"] = &syntax{1, (*machine).evalDefined}
	// These affect logging, or messages within a connection that is already allowed.
	l["debug"] = &syntax{0, func(*machine, []term, Position, *scope) value { return void{} }}
	l["apply-message-filter"] = &syntax{0, func(*machine, []term, Position, *scope) value { return &modifier{} }}
	for name := range strings.FieldsSeq("trace record display newline disable-callouts " +
		"disable-full-symbolication disable-syscall-inference eliminate-duplicate-rules") {
		l.function(name, 0, many, func(*call) value { return void{} })
	}
	l.function("error", 0, many, func(c *call) value {
		if c.checking && c.guesses > 0 {
			return &opaque{why: c.guess}
		}
		return c.fail(BadCall, c.at, "the profile stops itself with an error here")
	}).takesOpaque = true
	l.function("_IO", 2, 2, func(c *call) value { return int64((c.text(0) + "\x00")[0])<<8 + c.number(1) })
}

func version(c *call) value {
	c.versioned = true
	switch n := c.number(0); {
	case n == 2 || n == 3:
		c.profile.doubt = &gap{at: c.at, why: fmt.Sprintf("the defaults of SBPL version %d are not documented", n)}
		c.unseen(c.at, c.profile.doubt.why)
	case n != 1:
		return c.reject(c.args[0], "1")
	}
	return void{}
}

func param(c *call) value {
	name := c.text(0)
	if c.checking {
		return &opaque{why: fmt.Sprintf("the parameter %q is not known", name)}
	}
	if v, ok := c.Params[name]; ok {
		return &str{text: v}
	}
	return false
}

func importDirective(c *call) value {
	if unknown, ok := c.args[0].value.(*opaque); ok {
		return c.unseen(c.at, unknown.why)
	}
	if name := c.text(0); c.failed == nil {
		c.importProfile(name, c.at)
	}
	return void{}
}

func (m *machine) evalDefined(args []term, _ Position, s *scope) value {
	name, ok := m.eval(args[0], s).(symbol)
	switch {
	case ok && s.lookup(name) != nil:
		return true
	case !ok || m.missing != "" || m.checking || isSystemConstant(string(name)):
		return &opaque{why: fmt.Sprintf("it is not known whether %q is defined", string(name))}
	default:
		return false
	}
}

// evalInjecting adds a filter, a modifier or a list of operations to each rule in its body.
func (m *machine) evalInjecting(args []term, _ Position, s *scope) value {
	outer := m.injected
	added := term{m.eval(args[0], s), args[0].at}
	if operations, ok := m.items(added.value, added.at); ok {
		m.injected = append(m.injected, operations...)
	} else {
		m.injected = append(m.injected, added)
	}
	m.sequence(args[1:], s)
	m.injected = outer
	return void{}
}

func (c *call) addRule(verdict Verdict) value {
	r := &rule{verdict: verdict, at: c.at, guess: c.guess}
	c.spend(8+len(c.injected), c.at)
	alternatives := c.sortArguments(r, c.args)
	conditions := c.sortArguments(r, c.injected)
	if len(alternatives) > 0 {
		conditions = append(conditions, c.combine(anyOf, alternatives))
	}
	if len(conditions) > 0 {
		r.filter = c.combine(allOf, conditions)
		c.spend(r.filter.size*len(r.operations), c.at)
		c.checkPatternSize(r)
	}
	if len(r.operations) == 0 && c.failed == nil {
		if i := slices.IndexFunc(alternatives, func(f *filter) bool { return f.kind == unknowable }); i >= 0 {
			return c.unseen(c.at, alternatives[i].text)
		}
		return c.fail(BadCall, c.at, "%s needs an operation, such as file-read*", c.name)
	}
	r.order = len(c.rules)
	c.rules = append(c.rules, r)
	for _, op := range r.operations {
		c.profile.rules[op] = append(c.profile.rules[op], r)
	}
	return void{}
}

// sortArguments gives a rule its operations and modifiers, and returns the filters.
func (c *call) sortArguments(r *rule, args []term) (filters []*filter) {
	for _, arg := range args {
		switch v := arg.value.(type) {
		case operation:
			r.operations = append(r.operations, v)
		case *modifier:
			r.unconfines = r.unconfines || v.unconfines
		case *filter:
			filters = append(filters, v)
		case *opaque:
			// It may be an operation as well, for which we then miss this rule.
			c.profile.gap = &gap{at: arg.at, why: v.why, after: len(c.rules)}
			filters = append(filters, unknowableFilter(v.why))
		default:
			c.reject(arg, `an operation or a filter such as (subpath "/path")`)
		}
	}
	return filters
}

// checkPatternSize refuses a rule whose strings cannot fit in one compiled object, even if
// every common prefix is stored only once.
func (c *call) checkPatternSize(r *rule) {
	if r.filter.bytes <= maxRulePatterns {
		return
	}
	var patterns []string
	r.filter.any(func(f *filter) bool {
		if f.kind != unknowable {
			patterns = append(patterns, f.text)
		}
		return false
	})
	c.spend(r.filter.bytes/16, c.at)
	slices.Sort(patterns)
	size, previous := 0, ""
	for _, pattern := range patterns {
		shared := 0
		for shared < min(len(pattern), len(previous)) && pattern[shared] == previous[shared] {
			shared++
		}
		size, previous = size+len(pattern)-shared, pattern
	}
	if size > maxRulePatterns {
		c.fail(TooLarge, c.at, "the patterns of this rule need over %d bytes and Seatbelt takes at most %d; "+
			"split it into several rules", size, maxRulePatterns)
	}
}
