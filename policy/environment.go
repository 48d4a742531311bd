package policy

import (
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

// Environment is how the agent's own environment becomes a command's, step by step.
// With no steps, everything is passed on.
type Environment []EnvStep

// EnvAction is what an EnvStep does.
type EnvAction uint8

// The actions of an EnvStep.
const (
	// EnvKeepOnly drops every variable that matches none of the names.
	EnvKeepOnly EnvAction = iota
	EnvDrop
	// EnvSet gives the one name a value.
	EnvSet
)

// EnvStep is one change to the environment.
type EnvStep struct {
	Action EnvAction
	// Names to keep or drop may hold * and ?, and match whatever the case.
	Names []string
	// Value is never shown.
	Value  string
	Origin Origin
}

// Apply returns the NAME=value entries that a command gets from those of the agent.
func (e Environment) Apply(environ []string) []string {
	environ = slices.Clone(environ)
	for _, step := range e {
		environ = slices.DeleteFunc(environ, func(entry string) bool {
			name, _, _ := strings.Cut(entry, "=")
			return step.removes(name)
		})
		if step.Action == EnvSet {
			environ = append(environ, step.Names[0]+"="+step.Value)
		}
	}
	return environ
}

// Passes reports whether a variable of the agent reaches commands with its value.
func (e Environment) Passes(name string) bool {
	return !slices.ContainsFunc(e, func(step EnvStep) bool { return step.removes(name) })
}

// indexed returns Passes, for many questions. Each is put only to the names that start as it does.
func (e Environment) indexed() func(name string) bool {
	var keeps, singles Environment
	var byStart text.Prefixes
	for _, step := range e {
		if step.Action == EnvKeepOnly {
			keeps = append(keeps, step)
			continue
		}
		for i, name := range step.Names {
			byStart.Add(strings.ToUpper(name[:strings.IndexAny(name+"*", "*?")]), len(singles))
			singles = append(singles, EnvStep{Action: step.Action, Names: step.Names[i : i+1]})
		}
	}
	return func(name string) bool {
		return keeps.Passes(name) && !slices.ContainsFunc(byStart.Of(strings.ToUpper(name)), func(i int) bool { return singles[i].removes(name) })
	}
}

func (s EnvStep) removes(name string) bool {
	if s.Action == EnvSet {
		return name == s.Names[0]
	}
	name = strings.ToUpper(name)
	matched := slices.ContainsFunc(s.Names, func(pattern string) bool { return MatchWildcards(strings.ToUpper(pattern), name) })
	return matched == (s.Action == EnvDrop)
}
