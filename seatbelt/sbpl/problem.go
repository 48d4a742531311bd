package sbpl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

// Kind classifies a problem.
type Kind uint8

// The kinds of problem.
const (
	// Syntax is text that cannot be read.
	Syntax Kind = iota
	// UnknownName is an operation, filter or variable that nothing defines.
	UnknownName
	// BadCall is a form with arguments of the wrong number or type.
	BadCall
	// BadAddress is a network address that Seatbelt rejects.
	BadAddress
	// BadRegex is a regex that is rejected, or that does not match what it seems to.
	BadRegex
	// DeadPath is a path that no access is ever compared with.
	DeadPath
	// TooLarge is input past a limit, Seatbelt's or ours.
	TooLarge
	// Ineffective is a rule that does not confine what it seems to.
	Ineffective
)

// Problem is something wrong with a profile.
type Problem struct {
	Kind Kind
	At   Position
	// Fatal means that Seatbelt refuses the profile.
	Fatal bool
	// Message has no final full stop, and starts as the middle of a sentence would.
	Message string
	Fix     *Fix
}

// Sentence returns the message for showing on its own, with the outcome.
func (p *Problem) Sentence() string {
	sentence := p.Message
	// A name from the profile keeps its spelling.
	if first, _, _ := strings.Cut(sentence, " "); slices.Contains(strings.Fields("a bindings classes it nothing only the this"), first) {
		sentence = strings.ToUpper(sentence[:1]) + sentence[1:]
	}
	if !strings.HasSuffix(sentence, "?") {
		sentence += "."
	}
	if p.Fatal && !strings.Contains(sentence, "Seatbelt re") {
		sentence += " Seatbelt refuses the profile."
	}
	return sentence
}

// Fix is an edit of the file in which a problem lies.
type Fix struct {
	Title string
	Edit  text.Edit
	// Confirm means that a person should choose the edit: it is a guess, or may allow more.
	Confirm bool
}

func replace(at Position, with string) *Fix {
	return &Fix{Title: "Change to " + text.Printable(with), Edit: text.Edit{Span: at.Span, New: with}}
}

// report records a problem once. A fatal one in code that may not run is only a possibility.
func (m *machine) report(p Problem) {
	if p.Fatal && m.guesses > 0 {
		p.Fatal = false
		m.profile.doubt = &gap{at: p.At, why: "the profile may not compile: " + p.Message}
	}
	if p.Fatal && m.profile.failure == nil {
		m.profile.failure = &p
	}
	key := problemKey{p.Kind, p.At}
	if m.checking && len(m.problems) < MaxProblems && !m.reported[key] {
		m.reported[key] = true
		m.problems = append(m.problems, p)
	}
}

type problemKey struct {
	kind Kind
	at   Position
}

// fail reports a compile error, and returns a value on which the run can go on quietly.
func (m *machine) fail(kind Kind, at Position, format string, args ...any) *opaque {
	message := fmt.Sprintf(format, args...)
	m.report(Problem{Kind: kind, At: at, Fatal: true, Message: message})
	return &opaque{why: message}
}
