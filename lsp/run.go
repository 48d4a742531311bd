package lsp

import (
	"context"
	"fmt"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/analysis"
	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/lsp/wire"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// The most that a line of progress shows, in characters, and that a message lists, in denials.
const (
	longestProgress = 120
	mostDenialsTold = 3
)

type runResult struct {
	ExitCode int               `json:"exitCode"`
	Output   string            `json:"output"`
	Denials  []analysis.Denial `json:"denials"`
	Offers   []offeredGrant    `json:"offers"`
	Advice   []string          `json:"advice"`
}

// activeRun is one run, as the client sees it.
type activeRun struct {
	*invocation
	work  *progress
	title string
	// inTerminal means that the client presents the run itself.
	inTerminal bool
	notices    []string
}

func (c *invocation) runTyped() (*runResult, error) {
	line, err := c.prompt(promptCommand, "The command to run in the sandbox")
	if err != nil || line == "" {
		return nil, err
	}
	c.Command, c.Show = analysis.ShellCommand(line), true
	return c.run()
}

func (c *invocation) run() (*runResult, error) {
	subject, err := c.subjectToRun()
	if subject == nil {
		return nil, err
	}
	r := &activeRun{invocation: c, title: analysis.CommandTitle(c.Command), inTerminal: c.Show && c.client.Terminal}
	r.work = c.beginProgress("Sandbox: " + r.title)
	ended := analysis.ExitRefused
	r.event(wire.MethodRunStarted, wire.RunEvent{Title: r.title})
	defer func() {
		r.event(wire.MethodRunEnded, wire.RunEvent{ExitCode: &ended})
		r.work.end(fmt.Sprintf("exit code %d", ended))
	}()

	outcome, output, err := subject.RunCaptured(r.work.ctx, r.request(), r.stream)
	result := &runResult{Output: output}
	switch {
	case r.work.ctx.Err() != nil:
		ended, result.ExitCode = wire.ExitCancelled, wire.ExitCancelled
		r.event(wire.MethodRunOutput, wire.RunEvent{Text: "\nsbx-ls: cancelled\n"})
		return result, c.ctx.Err()
	case err != nil:
		r.event(wire.MethodRunOutput, wire.RunEvent{Text: "sbx-ls: " + text.PrintableLines(err.Error()) + "\n"})
		return nil, err
	}
	ended = outcome.ExitCode
	r.conclude(subject, outcome, result)
	return result, nil
}

// subjectToRun returns nil, with no error, if the user declines to name a folder.
func (c *invocation) subjectToRun() (*analysis.Subject, error) {
	subject, err := c.subject()
	if err == nil && subject.Request.Dir == policy.NoWorkspace && c.Show {
		folder, err := c.prompt(promptFolder, "The folder to run in")
		if err != nil || folder == "" {
			return nil, err
		}
		c.Workspace = files.Native(subject.Request.Locate(c.localPath(folder), subject.Request.Home))
		return c.subjectToRun()
	}
	if err != nil {
		return nil, err
	}
	return subject.On(format.HostOS()) // the setting `os` is for previews
}

func (r *activeRun) request() analysis.RunRequest {
	return analysis.RunRequest{
		Argv: r.Command, Harden: r.Harden, Trace: true, Progress: r.work.report,
		Ask: func(ctx context.Context, question analysis.Question) (bool, error) {
			question.Details = append(question.Details, "The command: "+r.title)
			return r.confirm(ctx, question, "Run")
		},
		Notice: func(sentence string) {
			r.notices = append(r.notices, sentence)
			r.stream("sbx-ls: " + text.Printable(sentence) + "\n")
		},
	}
}

func (r *activeRun) event(method string, event wire.RunEvent) {
	if r.inTerminal {
		event.Token = r.work.name
		r.notify(method, event)
	}
}

func (r *activeRun) stream(chunk string) {
	r.event(wire.MethodRunOutput, wire.RunEvent{Text: chunk})
	if chunk = strings.TrimRight(chunk, "\r\n"); chunk == "" {
		return
	}
	if !r.inTerminal {
		r.log(protocol.MessageTypeLog, chunk)
	}
	r.work.report(fmt.Sprintf("%.*s", longestProgress, chunk[strings.LastIndexAny(chunk, "\r\n")+1:]))
}

// conclude fills in the result, and presents it if that was asked for.
func (r *activeRun) conclude(subject *analysis.Subject, outcome *analysis.RunResult, result *runResult) {
	grants := r.keepGrants(subject, outcome.Offers)
	result.ExitCode, result.Denials, result.Advice = outcome.ExitCode, outcome.Denials, append(r.notices, outcome.Advice...)
	result.Offers = r.offerGrants(r.current(), grants)
	for i := range result.Denials {
		r.respell(&result.Denials[i].Answer)
	}
	report := runReport(outcome)
	switch {
	case r.inTerminal:
		r.event(wire.MethodRunOutput, wire.RunEvent{Text: "\n" + report})
		r.background(func() { r.askAboutGrants(grants) })
	case r.Show:
		r.tellOutcome(result)
		if result.Output != "" || len(result.Denials) > 0 {
			document := text.PrintableLines(strings.Join(append([]string{"$ " + r.title}, r.notices...), "\nsbx-ls: ")) + "\n"
			document += text.PrintableLines(strings.ReplaceAll(result.Output, "\r\n", "\n")) + "\n" + report
			if err := r.showScratch(r.ctx, "output.txt", document, false); err != nil {
				r.log(protocol.MessageTypeError, "The output cannot be shown: "+err.Error())
			}
		}
	}
}

func runReport(outcome *analysis.RunResult) string {
	lines := []string{fmt.Sprintf("sbx-ls: exit code %d", outcome.ExitCode)}
	for _, denial := range outcome.Denials {
		lines = append(lines, fmt.Sprintf("  blocked: %s %s: %s (%s)", denial.Op, denial.Shown, denial.Reason, denial.From))
	}
	for _, offer := range outcome.Offers {
		lines = append(lines, strings.TrimRight("  quick fix: "+offer.Title+". "+offer.Why, " "))
	}
	for _, advice := range outcome.Advice {
		lines = append(lines, "  "+advice)
	}
	for i := range lines {
		lines[i] = text.Printable(lines[i])
	}
	return strings.Join(lines, "\n") + "\n"
}

func (r *activeRun) tellOutcome(result *runResult) {
	kind, message := protocol.MessageTypeInfo, fmt.Sprintf("%s: exit code %d.", r.title, result.ExitCode)
	if result.ExitCode != 0 {
		kind = protocol.MessageTypeWarning
	}
	for i, denial := range result.Denials {
		if i == mostDenialsTold {
			message += fmt.Sprintf(" And %d more.", len(result.Denials)-i)
			break
		}
		message += fmt.Sprintf(" Blocked: %s %s.", denial.Op, denial.Shown)
	}
	if len(result.Offers) > 0 {
		message += " The config's code actions now offer a grant."
	}
	r.tell(kind, inert(message))
}
