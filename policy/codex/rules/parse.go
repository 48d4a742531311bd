package rules

import (
	"errors"
	"fmt"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/sbx-ls/sbx-ls/internal/secret"
	"github.com/sbx-ls/sbx-ls/internal/text"
)

// MaxErrors is the most errors that are reported for one file.
const MaxErrors = 100

var dialect = syntax.FileOptions{TopLevelControl: true, GlobalReassign: true, Recursion: true}

// reader holds one Parse.
type reader struct {
	File
	source string
	lines  *text.Lines
	// calls are those that the file spells, by the offset of their opening parenthesis.
	calls map[int]*syntax.CallExpr
	// replaced are the strings that translate turned into "(0 )", by the offset of that parenthesis.
	replaced map[int]literal
	examples []example
	budget   budget
	tokens   int
}

// Parse runs a rules file within MaxSteps and MaxWork. It never fails: the rules that could be
// read are returned beside the errors.
func Parse(source string) *File {
	r := &reader{source: source, calls: map[int]*syntax.CallExpr{}, replaced: map[int]literal{}, budget: budget{left: MaxWork}}
	if err := r.run(); err != nil {
		r.explain(err)
	}
	r.verifyExamples()
	return &File{r.Rules, r.Hosts, r.Executables, r.Errors}
}

func (r *reader) run() error {
	plain := r.translate(0, len(r.source))
	if r.tokens > MaxTokens {
		return pastLimit(text.Span{}, "it holds more than the limit of %d words and signs", MaxTokens)
	}
	r.lines = text.IndexLines(string(plain))
	program, err := dialect.Parse("", plain, 0)
	if err != nil {
		return err
	}
	if err := r.rewrite(program); err != nil {
		return err
	}
	predeclared := r.builtins()
	compiled, err := starlark.FileProgram(program, predeclared.Has)
	if err != nil {
		return err
	}
	thread := &starlark.Thread{Print: func(*starlark.Thread, string) {}}
	thread.SetMaxExecutionSteps(MaxSteps)
	_, err = compiled.Init(thread, predeclared)
	if thread.ExecutionSteps() >= MaxSteps {
		return pastLimit(r.spanOfError(err), "it runs for more than the limit of %d steps", MaxSteps)
	}
	if errors.Is(err, errTooLarge) {
		return pastLimit(r.spanOfError(err), "%v", errTooLarge)
	}
	return err
}

// positioned is an error that already has its place and its wording.
type positioned struct{ mistake Error }

func (p positioned) Error() string { return p.mistake.Message }

func pastLimit(span text.Span, clause string, args ...any) error {
	return positioned{Error{Span: span, Message: "sbx-ls cannot tell what this file allows: " + fmt.Sprintf(clause, args...) + ".", PastLimit: true}}
}

func (r *reader) explain(err error) {
	var (
		known   positioned
		unknown resolve.ErrorList
		broken  syntax.Error
	)
	switch {
	case errors.As(err, &known):
		r.report(known.mistake)
	case errors.As(err, &unknown):
		for _, one := range unknown {
			r.fail(r.wordAt(one.Pos), "%s", explainName(one.Msg))
		}
	case errors.As(err, &broken):
		if len(r.Errors) == 0 && strings.HasPrefix(broken.Msg, "got '//'") {
			r.fail(r.tokenBefore(broken.Pos), "A comment starts with # in Starlark.")
		} else if len(r.Errors) == 0 {
			r.fail(r.tokenBefore(broken.Pos), "This is not valid Starlark: %s.", secret.Redact(broken.Msg))
		}
	default:
		r.fail(r.spanOfError(err), "The file fails here: %s.", clip(secret.Redact(err.Error())))
	}
}

func explainName(message string) string {
	name, undefined := strings.CutPrefix(message, "undefined: ")
	if !undefined {
		return "This is not valid Starlark: " + message + "."
	}
	name, hint, _ := strings.Cut(name, " ")
	if name == "true" || name == "false" {
		hint = "(Starlark writes True and False)"
	}
	return strings.TrimSpace(secret.Redact(name)+" is not defined "+hint) + ". Strings need quotes, and the functions are prefix_rule, network_rule and host_executable."
}

func clip(message string) string {
	const longest = 200
	if len(message) > longest {
		message = strings.ToValidUTF8(message[:longest], "") + "..."
	}
	return text.Printable(message)
}

func (r *reader) fail(span text.Span, message string, args ...any) {
	r.report(Error{Span: span, Message: fmt.Sprintf(message, args...)})
}

// report drops a second error at one place, which a loop would repeat.
func (r *reader) report(mistake Error) {
	for _, known := range r.Errors {
		if known.Span == mistake.Span && !mistake.PastLimit {
			return
		}
	}
	if len(r.Errors) < MaxErrors || mistake.PastLimit {
		r.Errors = append(r.Errors, mistake)
	}
}

func (r *reader) spanOfError(err error) text.Span {
	var failed *starlark.EvalError
	if errors.As(err, &failed) {
		for i := range failed.CallStack {
			if position := failed.CallStack.At(i).Pos; position.Line > 0 {
				return r.callOrWordAt(position)
			}
		}
	}
	return text.Span{}
}

// offset converts a position in the translated text, whose columns are bytes.
func (r *reader) offset(position syntax.Position) int {
	line := min(max(int(position.Line)-1, 0), r.lines.Count()-1)
	return min(r.lines.Span(line).Start+max(int(position.Col)-1, 0), len(r.source))
}

func (r *reader) spanOf(node syntax.Node) text.Span {
	start, end := node.Span()
	return text.Span{Start: r.offset(start), End: r.offset(end)}
}

func (r *reader) callOrWordAt(position syntax.Position) text.Span {
	if call := r.calls[r.offset(position)]; call != nil {
		return r.spanOf(call)
	}
	return r.wordAt(position)
}

func (r *reader) wordAt(position syntax.Position) text.Span {
	start := r.offset(position)
	return text.Span{Start: start, End: wordEnd(r.source, start)}
}

// tokenBefore is the last visible character up to a position. The parser stops just past what it did not expect.
func (r *reader) tokenBefore(position syntax.Position) text.Span {
	end := len(strings.TrimRight(r.source[:r.offset(position)], " \t\r\n"))
	if end == 0 || r.source[end-1] >= 0x80 {
		return text.Span{Start: end, End: end}
	}
	return text.Span{Start: end - 1, End: end}
}
