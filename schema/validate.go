package schema

import (
	"math"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
)

// MaxAdvised is the number of problems in one document for which Validate searches the
// catalogue for a near key or a better place. Later ones are reported without.
const MaxAdvised = 200

// MaxProblems is the most problems that a document may have. Validate stops at the next one.
const MaxProblems = 50_000

// Validate compares a document's root value with a catalogue, and returns one problem for each
// mistake. It passes over values with syntax errors, and allocates nothing for a clean document.
func Validate(root *Node, value *syntax.Node) []Problem {
	v := validator{root: root}
	v.check(root, value, root.is(flagLenient))
	return v.problems
}

type validator struct {
	root     *Node
	problems []Problem
	// A trial only asks whether there is any problem, which sets failed.
	trial, failed bool
}

// fits reports whether value would have no problem where entry describes it.
func (v *validator) fits(entry *Node, value *syntax.Node) bool {
	trial := validator{root: v.root, trial: true}
	trial.check(entry, value, false)
	return !trial.failed && !entry.is(flagRetired)
}

func (v *validator) report(problem Problem) {
	v.failed = true
	if !v.trial && len(v.problems) <= MaxProblems {
		v.advise(&problem)
		problem.Message = v.message(problem)
		v.problems = append(v.problems, problem)
	}
}

func (v *validator) check(entry *Node, value *syntax.Node, lenient bool) {
	if entry == nil || value == nil || value.Kind == syntax.Invalid {
		return
	}
	lenient = lenient || entry.is(flagLenient)
	if kind := v.faultOf(entry, value); kind != 0 {
		v.report(Problem{Kind: kind, Value: value, Entry: entry, Refused: !lenient})
		return
	}
	switch value.Kind {
	case syntax.Table:
		v.checkTable(entry, value, lenient)
	case syntax.Array:
		lenient = lenient && !entry.Has(TagStrictEntries)
		for _, element := range value.Children {
			v.check(entry.Elem, element, lenient)
		}
	case syntax.String:
		if allowed := entry.Value(value.Text); allowed.is(flagRetired) {
			v.report(Problem{Kind: RetiredValue, Value: value, Entry: allowed, Refused: allowed.Retired() == Refused})
		}
	default:
	}
}

// faultOf judges a value without looking at what it contains.
func (v *validator) faultOf(entry *Node, value *syntax.Node) ProblemKind {
	switch {
	case !entry.Accepts(value.Kind) && !v.passesForOtherType(entry, value):
		return WrongType
	case value.Kind == syntax.String && entry.IsEnum() && entry.Value(value.Text) == nil,
		entry.is(flagNonEmpty) && isEmpty(value),
		entry.is(flagBounded) && !entry.inBounds(value):
		return BadValue
	}
	return 0
}

// passesForOtherType knows where an agent's decoder is more generous than the file's language.
func (v *validator) passesForOtherType(entry *Node, value *syntax.Node) bool {
	switch value.Kind {
	case syntax.Float:
		_, javascript := v.root.Attribute("javascript")
		number := numberOf(value)
		return javascript && entry.Types&Integer != 0 && number == math.Trunc(number)
	case syntax.DateTime:
		return entry.Types&String != 0 && !entry.IsEnum() && v.root.Has(TagDatesAreStrings)
	case syntax.Array:
		return isEmpty(value) && entry.Has(TagOrEmptyArray)
	default:
		return false
	}
}

func (v *validator) checkTable(entry *Node, table *syntax.Node, lenient bool) {
	if entry.Types == Any {
		for _, member := range table.Children {
			v.checkAnyKey(entry, member, lenient)
		}
		return
	}
	before := len(v.problems)
	for _, member := range table.Children {
		if key := entry.keyFor(table, member.Key); key != nil {
			v.checkKnown(key, member, lenient)
		} else {
			v.checkOther(entry, member, lenient)
		}
	}
	if !entry.is(flagHasRequired | flagHasCases) {
		return
	}
	v.checkRequired(entry, table, before, lenient)
	for c := range entry.withRole(roleCase) {
		if applies, _ := entry.caseApplies(c, table); applies {
			v.checkRequired(c, table, before, lenient)
		}
	}
}

func (v *validator) checkKnown(key *Node, member *syntax.Node, lenient bool) {
	switch {
	case key.is(flagRetired) && (key.Retired() == Refused || v.faultOf(key, member) == 0 && !key.isMoot(member)):
		v.report(Problem{Kind: RetiredKey, Value: member, Entry: key, Refused: key.Retired() == Refused})
		if key.Retired() == Refused {
			return
		}
	case key.Name != member.Key && member.Parent.Get(key.Name) != nil && key.Has(TagOneSpelling):
		v.report(Problem{Kind: RepeatedKey, Value: member, Entry: key, Refused: !lenient})
		return
	}
	v.check(key, member, lenient)
}

// isMoot reports whether an ignored key only asks for what happens anyway.
func (n *Node) isMoot(member *syntax.Node) bool {
	value, ok := n.Default()
	return ok && value == member.Text && n.Retired() == Ignored
}

// checkOther checks a member that has no entry of its own.
func (v *validator) checkOther(table *Node, member *syntax.Node, lenient bool) {
	rest := table.Rest
	if rest == nil || rest.is(flagUnknown) {
		if member.Kind == syntax.Invalid {
			return // still being typed
		}
		refused := table.is(flagClosed) || rest != nil && v.faultOf(rest, member) != 0
		v.report(Problem{Kind: UnknownKey, Value: member, Refused: refused && !lenient})
		return
	}
	v.checkAnyKey(rest, member, lenient)
}

// checkAnyKey checks a member of a table that takes any key, which rest describes.
func (v *validator) checkAnyKey(rest *Node, member *syntax.Node, lenient bool) {
	if place := v.enclosingPlace(rest, member); place != nil {
		refused := !lenient && !rest.is(flagLenient) && v.faultOf(rest, member) != 0
		v.report(Problem{Kind: Misplaced, Value: member, Entry: rest, Refused: refused, Belongs: place})
		return
	}
	v.check(rest, member, lenient)
}

// checkRequired reports the required keys of entry that table lacks. A misspelling of such a key, or
// a refused key in its place, among the problems from index since on, is the same mistake.
func (v *validator) checkRequired(entry *Node, table *syntax.Node, since int, lenient bool) {
keys:
	for key := range entry.withRole(roleKey) {
		if !key.Required() || key.MemberOf(table) != nil {
			continue
		}
		for i := since; i < len(v.problems); i++ {
			if typo := &v.problems[i]; typo.Kind == UnknownKey && typo.Value.Parent == table && (typo.Refused || typo.meant == key.Name) {
				typo.Refused = !lenient
				typo.Message = v.message(*typo)
				continue keys
			}
		}
		v.report(Problem{Kind: MissingKey, Value: table, Entry: key, Refused: !lenient})
	}
}

// MemberOf returns the member of table that n describes, under any of its spellings.
func (n *Node) MemberOf(table *syntax.Node) *syntax.Node {
	for _, member := range table.Members() {
		if member.Key == n.Name || n.is(flagAliased) && n.hasAlias(member.Key) {
			return member
		}
	}
	return nil
}
