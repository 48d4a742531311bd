package sbpl

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

// Check finds the problems of a profile, in source order. It assumes nothing about parameters,
// so it visits every branch that depends on one. A file without a version form is taken for a
// fragment of a larger profile, whose other parts may define names. imports may be nil.
func Check(file *File, imports Importer) []Problem {
	m := newMachine(Options{Import: imports})
	m.checking, m.reported = true, map[problemKey]bool{}
	if m.bounded(func() { m.load(file); m.visitUncalledFunctions(file) }) {
		m.reportDeadPaths()
		m.markWideningFixes()
		m.reportIneffectiveRules()
	}
	m.reportUnboundNames()
	problems := slices.DeleteFunc(m.problems, func(p Problem) bool { return p.At.File != file })
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Compare(a.At.Start, b.At.Start) })
	return problems
}

// visitUncalledFunctions runs the functions that a file defines only for others to call.
func (m *machine) visitUncalledFunctions(file *File) {
	anything := &opaque{why: "the function's caller is not known"}
	for _, name := range slices.Sorted(maps.Keys(m.globals.variables)) {
		f, ok := m.globals.variables[name].(*closure)
		if !ok || f.called || len(f.body) == 0 || f.body[0].at.File != file {
			continue
		}
		args, fixed := m.items(f.params, f.body[0].at)
		for i := range args {
			args[i].value = anything
		}
		if fixed {
			m.perhaps(anything, func() { m.apply(f, args, f.body[0].at) })
		}
	}
}

// markWideningFixes finds the fixes that bring a dead filter to life anywhere but in a denial.
func (m *machine) markWideningFixes() {
	denies, allows := map[Position]bool{}, map[Position]bool{}
	var visit func(f *filter, allowing bool)
	visit = func(f *filter, allowing bool) {
		if allowing {
			allows[f.at] = true
		} else {
			denies[f.at] = true
		}
		for _, part := range f.parts {
			visit(part, allowing != (f.kind == noneOf))
		}
	}
	for _, r := range m.rules {
		if r.filter != nil {
			visit(r.filter, r.verdict == Allow)
		}
	}
	for _, p := range m.problems {
		if p.Fix != nil && !p.Fatal && (p.Kind == DeadPath || p.Kind == BadRegex) {
			p.Fix.Confirm = allows[p.At] || !denies[p.At]
		}
	}
}

// reportUnboundNames reports a name that may be defined elsewhere only if it looks like a slip.
func (m *machine) reportUnboundNames() {
	if len(m.unbound) == 0 {
		return
	}
	var names []string
	for name, v := range predefined() {
		if !is[*opaque](v) {
			names = append(names, string(name))
		}
	}
	for name := range m.globals.variables {
		names = append(names, string(name))
	}
	// Each search for a near name reads them all.
	names = names[:min(len(names), 2*len(predefined()))]
	standalone := m.versioned && len(m.profile.rules[defaultOperation]) > 0
	m.guesses = 0
	for _, use := range m.unbound {
		p := Problem{Kind: UnknownName, At: use.at, Fatal: use.certain && m.versioned}
		p.Message = fmt.Sprintf("%q is not an operation, a filter or a defined name, so Seatbelt refuses the profile", string(use.name))
		switch meant := intended(string(use.name), names); {
		case m.globals.variables[use.name] != nil && p.Fatal:
			p.Message = fmt.Sprintf("%q is used before its definition, so Seatbelt refuses the profile", string(use.name))
		case m.globals.variables[use.name] != nil:
			continue
		case meant != "" && p.Fatal:
			p.Message += ". Did you mean " + meant + "?"
			p.Fix = replace(use.at, meant)
		case meant != "" && is[operation](predefined()[symbol(meant)]), meant != "" && isSlip(string(use.name), meant):
			p.Message += " unless another part defines it. Did you mean " + meant + "?"
			p.Fix = replace(use.at, meant)
			p.Fix.Confirm = true
		case !p.Fatal || !standalone:
			continue
		}
		m.report(p)
	}
}

// intended returns the known name that was probably meant, if there is one.
func intended(name string, names []string) string {
	if is[operation](predefined()[symbol(name+"*")]) {
		return name + "*"
	}
	return text.Nearest(name, names)
}

// isSlip tells a misspelt filter from a helper with a similar name, such as home-literal.
func isSlip(name, meant string) bool {
	return len(meant) > 4 && is[*builtin](predefined()[symbol(meant)]) &&
		strings.Count(name, "-") == strings.Count(meant, "-") && name[0] == meant[0] && len(name)-len(meant) <= 1
}

// rewriteLiteral makes a fix that edits the source of an argument, if that is a string literal.
func rewriteLiteral(arg term, edit func(written string) string) *Fix {
	s, ok := arg.value.(*str)
	if !ok || s.at != arg.at {
		return nil
	}
	written := arg.at.Of(arg.at.File.Text)
	if edited := edit(written); edited != written {
		return replace(arg.at, edited)
	}
	return nil
}
