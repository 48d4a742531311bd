package sbpl

import (
	"cmp"
	"fmt"
	"slices"
)

// machine runs a profile. Errors are recorded and yield opaque values, so one run finds them all.
type machine struct {
	Options
	profile *Profile
	globals *scope
	// checking means that parameters are unknown, and that every problem is kept.
	checking bool
	problems []Problem
	reported map[problemKey]bool
	unbound  []unboundName
	paths    []pathUse

	steps, depth int
	// guesses counts the enclosing branches that may or may not run, and guess is the reason.
	guesses int
	guess   string
	// versioned means that a version form has run.
	versioned bool
	// missing, if set, is the first reason why code that we cannot see may have defined names.
	missing   string
	importing []string
	// injected are the arguments that the enclosing with-filter and its kin add to each rule.
	injected []term
	rules    []*rule
}

// scope holds variables. guesses is the machine's count when the scope was made.
type scope struct {
	variables map[symbol]value
	parent    *scope
	guesses   int
	depth     int
}

func newMachine(opts Options) *machine {
	m := &machine{Options: opts, profile: &Profile{rules: map[operation][]*rule{}}}
	m.globals = m.newScope(nil)
	return m
}

func (m *machine) newScope(parent *scope) *scope {
	m.steps += 3
	s := &scope{variables: map[symbol]value{}, parent: parent, guesses: m.guesses}
	if parent != nil {
		s.depth = parent.depth + 1
	}
	return s
}

// owner returns the scope that binds name, or nil.
func (s *scope) owner(name symbol) *scope {
	for ; s != nil; s = s.parent {
		if _, ok := s.variables[name]; ok {
			break
		}
	}
	return s
}

func (s *scope) lookup(name symbol) value {
	if owner := s.owner(name); owner != nil {
		return owner.variables[name]
	}
	return predefined()[name]
}

// assign binds name. An assignment that may not have run leaves the value unknown.
func (m *machine) assign(s *scope, name symbol, v value) {
	if s.guesses < m.guesses {
		v = &opaque{why: m.guess}
	}
	s.variables[name] = v
}

// halt unwinds a run that has passed one of our limits.
type halt struct{}

func (m *machine) stop(at Position, why string) {
	m.report(Problem{Kind: TooLarge, At: at, Message: "sbx-ls stopped reading this profile: " + why})
	m.profile.doubt = &gap{at: at, why: why}
	m.missing = cmp.Or(m.missing, why)
	panic(halt{})
}

// bounded calls run, and reports whether it ended within the limits.
func (m *machine) bounded(run func()) (finished bool) {
	defer func() {
		if cause := recover(); cause != nil && cause != (halt{}) {
			panic(cause)
		}
	}()
	run()
	return true
}

// spend charges for work, and for memory at about 16 bytes a step.
func (m *machine) spend(steps int, at Position) {
	if m.steps += steps; m.steps > MaxSteps {
		m.stop(at, fmt.Sprintf("it takes more than %d steps", MaxSteps))
	}
}

func (m *machine) load(file *File) {
	m.importing = append(m.importing, file.Path)
	m.sequence(m.read(file), m.globals)
	m.importing = m.importing[:len(m.importing)-1]
}

func (m *machine) importProfile(name string, at Position) {
	var file *File
	m.spend(MaxSteps/1000, at)
	if m.Import != nil {
		file = m.Import(name)
	}
	switch {
	case file == nil:
		m.unseen(at, fmt.Sprintf("the import %q was not found, or cannot be read", name))
	case slices.Contains(m.importing, file.Path):
		m.fail(BadCall, at, "%q imports itself, directly or through another profile", name)
	default:
		sound := m.profile.failure == nil
		m.load(file)
		if failure := m.profile.failure; sound && failure != nil {
			m.fail(failure.Kind, at, "this import has an error at %s: %s", failure.At, failure.Message)
			m.unseen(at, failure.Message)
		}
	}
}

// unseen notes that code which we cannot follow ran here, and may have added rules and names.
func (m *machine) unseen(at Position, why string) *opaque {
	m.profile.gap = &gap{at: at, why: why, after: len(m.rules)}
	m.missing = cmp.Or(m.missing, why)
	return &opaque{why: why}
}

// perhaps calls run as a branch that may or may not be taken.
func (m *machine) perhaps(cause *opaque, run func()) *opaque {
	outer := m.guess
	m.guesses, m.guess = m.guesses+1, cause.why
	run()
	m.guesses, m.guess = m.guesses-1, outer
	return &opaque{why: cause.why}
}

// items returns the elements of a list. Those without a place of their own get the list's.
func (m *machine) items(list value, at Position) (items []term, proper bool) {
	for cell, ok := list.(*pair); ok; cell, ok = list.(*pair) {
		item := term{cell.head, cell.at}
		if item.at.File == nil {
			item.at = at
		}
		items, list = append(items, item), cell.tail
	}
	m.spend(len(items), at)
	return items, list == empty{}
}

func (m *machine) sequence(body []term, s *scope) value {
	var result value = void{}
	for _, form := range body {
		result = m.eval(form, s)
	}
	return result
}

// descend charges for one more level of recursion. The caller lowers depth again.
func (m *machine) descend(at Position) {
	m.spend(1, at)
	if m.depth++; m.depth > MaxDepth {
		m.stop(at, fmt.Sprintf("calls are nested more than %d deep", MaxDepth))
	}
}

func (m *machine) eval(t term, s *scope) value {
	switch v := t.value.(type) {
	case symbol:
		m.spend(s.depth/8+len(v)/64, t.at)
		if bound := s.lookup(v); bound != nil {
			return bound
		}
		return m.resolveUnbound(v, t.at)
	case *pair:
		m.descend(t.at)
		result := m.evalForm(t, s)
		m.depth--
		return result
	default:
		return v
	}
}

func (m *machine) evalForm(form term, s *scope) value {
	parts, proper := m.items(form.value, form.at)
	if !proper {
		return m.fail(Syntax, form.at, "a dot cannot stand among the arguments of a call")
	}
	callee, args := m.eval(parts[0], s), parts[1:]
	switch callee := callee.(type) {
	case *syntax:
		if len(args) < callee.least {
			return m.fail(BadCall, form.at, "this form is incomplete")
		}
		return callee.run(m, args, form.at, s)
	case *macro:
		if !callee.spread {
			args = []term{form}
		}
		return m.eval(term{m.apply(callee.expand, args, form.at), form.at}, s)
	}
	takesWords := takesWords(callee)
	for i, arg := range args {
		if word, ok := arg.value.(symbol); !ok || !takesWords || s.owner(word) != nil {
			args[i].value = m.eval(arg, s)
		}
	}
	return m.apply(callee, args, form.at)
}

func takesWords(callee value) bool {
	switch callee := callee.(type) {
	case *builtin:
		return callee.takesWords
	case *opaque:
		return true
	default:
		return false
	}
}

func (m *machine) apply(callee value, args []term, at Position) value {
	m.descend(at)
	defer func() { m.depth-- }()
	switch callee := callee.(type) {
	case *builtin:
		return callee.invoke(m, args, at)
	case *closure:
		return m.callClosure(callee, args, at)
	case *opaque:
		return m.unseen(at, callee.why)
	default:
		return m.fail(BadCall, at, "the first item in parentheses must be a function, but is %s", describe(callee))
	}
}

func (m *machine) callClosure(f *closure, args []term, at Position) value {
	if f.entered != 0 && f.entered <= m.guesses {
		// It recurs on a condition that we cannot compute, so we would never see it end.
		return m.unseen(at, m.guess)
	}
	s := m.newScope(f.scope)
	params := f.params
	for cell, ok := params.(*pair); ok; cell, ok = params.(*pair) {
		name, named := cell.head.(symbol)
		if !named || len(args) == 0 {
			return m.fail(BadCall, at, "this call has too few arguments")
		}
		m.spend(1, at)
		s.variables[name] = args[0].value
		params, args = cell.tail, args[1:]
	}
	// Like TinyScheme, ignore any arguments that are left over.
	if rest, ok := params.(symbol); ok {
		s.variables[rest] = listOf(args, empty{})
	}
	outer := f.entered
	f.entered, f.called = m.guesses+1, true
	result := m.sequence(f.body, s)
	f.entered = outer
	return result
}
