package analysis

import (
	"time"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/boundary"
	"github.com/sbx-ls/sbx-ls/policy"
)

// maxReceiptDenials is how many of a run's denials its receipt lists.
const maxReceiptDenials = 10

// prepareReceipt does the slow part of leaveReceipt that needs no outcome.
func (r *pendingRun) prepareReceipt() {
	r.digest()
	boundary.PrepareEncoder()
}

// leaveReceipt records a run that has ended, or its refusal.
func (r *pendingRun) leaveReceipt(started time.Time, result *RunResult, refusal error) {
	receipt := boundary.Receipt{
		Time: started, Command: r.Argv, Agent: r.Policy.Agent, Workspace: files.Native(r.Policy.Workspace), Policy: r.digest(),
		Verdicts: r.verdicts, Hardened: r.Harden, ExitCode: ExitRefused,
	}
	for _, stop := range r.stops {
		receipt.Verdicts = append(receipt.Verdicts, boundary.Verdict{By: "gate", Verdict: stop.Verdict.String(), Reason: stop.Reason})
	}
	if refusal != nil {
		receipt.Refused = refusal.Error()
	} else {
		r.describeOutcome(&receipt, result)
	}
	if err := receipt.Record(r.Request.StateDir(), r.credentialValues()); err != nil && r.Notice != nil {
		r.Notice("The receipt could not be written: " + err.Error() + ".")
	}
}

func (r *pendingRun) describeOutcome(receipt *boundary.Receipt, result *RunResult) {
	receipt.ExitCode, receipt.Fork = result.ExitCode, result.Fork
	if len(r.stops) == 0 {
		receipt.Verdicts = append(receipt.Verdicts, boundary.Verdict{By: "gate", Verdict: policy.Allow.String()})
	}
	if len(r.questions) > 0 {
		receipt.Agreed = "user"
		if r.Yes {
			receipt.Agreed = "--yes"
		}
	}
	for _, denial := range result.Denials[:min(len(result.Denials), maxReceiptDenials)] {
		receipt.Verdicts = append(receipt.Verdicts, boundary.Verdict{By: "sandbox", Verdict: policy.Deny.String(), Reason: denial.Op + " " + denial.Shown})
	}
}
