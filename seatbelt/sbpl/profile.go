// Package sbpl reads Seatbelt profiles and says what they allow.
//
// A profile is a Scheme program whose allow and deny calls register rules. Apple publishes no
// specification, so this package follows public tests and measurements, and answers Unknown
// wherever they are silent or disagree. It does no I/O, and shares no code with the generator
// in the parent package: each is the other's check.
package sbpl

import (
	"fmt"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

// Our own limits. Past one of them every verdict is Unknown.
const (
	// MaxSource is the size of one profile, in bytes.
	MaxSource = 4 << 20
	// MaxNesting bounds nested parentheses, in a profile and in a regex.
	MaxNesting = 500
	// MaxSteps bounds the work of running a profile and its imports.
	MaxSteps = 1_000_000
	// MaxDepth bounds nested calls.
	MaxDepth = 10_000
	// MaxProblems is how many problems are kept.
	MaxProblems = 500
)

// Seatbelt's limits, in bytes. A profile past one of them does not compile.
const (
	maxStringLiteral = 1023
	maxRulePatterns  = 65535
)

// File is the text of a profile.
type File struct{ Path, Text string }

// Position is a range of a profile or of one of its imports.
type Position struct {
	File *File
	text.Span
}

// Line returns the line on which the range starts, counting from one.
func (p Position) Line() int { return text.IndexLines(p.File.Text).Line(p.Start) + 1 }

// String returns the position as path:line.
func (p Position) String() string { return fmt.Sprintf("%s:%d", p.File.Path, p.Line()) }

// Importer finds the profile that an import form names, or returns nil.
type Importer func(name string) *File

// Options are the inputs of a profile besides its text.
type Options struct {
	// Params are the -D parameters.
	Params map[string]string
	// Import may be nil, in which case no import is found.
	Import Importer
}

// Profile is a compiled profile. It is safe for concurrent use.
type Profile struct {
	rules map[operation][]*rule
	// gap is the last point at which rules that we cannot see may have been added.
	gap *gap
	// failure is the first problem for which Seatbelt refuses the profile.
	failure *Problem
	// doubt says why no verdict can be given at all.
	doubt *gap
}

// Compile runs a profile as sandbox-exec would. It always returns a Profile: one that Seatbelt
// would refuse answers every query with Invalid.
func Compile(file *File, opts Options) *Profile {
	m := newMachine(opts)
	m.bounded(func() { m.load(file) })
	return m.profile
}

// Failure returns the problem for which Seatbelt refuses the profile, or nil.
func (p *Profile) Failure() *Problem { return p.failure }
