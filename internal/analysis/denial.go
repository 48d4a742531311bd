package analysis

import (
	"net"
	"slices"
	"strconv"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/run"
	"github.com/sbx-ls/sbx-ls/policy"
)

// DenialReport is what the sandbox blocked in one run, and what would allow it.
type DenialReport struct {
	Denials []Denial `json:"denials"`
	// Offers are in order of preference.
	Offers []Offer `json:"offers"`
	// Advice are sentences on what has no offer, and on how far the report can be trusted.
	Advice []string `json:"advice"`
}

// Denial is one blocked access, with the rule responsible.
type Denial struct {
	// Op is "read", "write" or "connect".
	Op string `json:"op"`
	// Target is a path or HOST:PORT, or "" for the network as a whole. Shown spells it for people.
	Target string `json:"target"`
	Shown  string `json:"shown"`
	Answer
}

// Offer is the narrowest change found that allows some of the denials. It has been tried on a copy
// of the config.
type Offer struct {
	// Title is imperative, and names the file that changes.
	Title string `json:"title"`
	// Why is a sentence on what the offer covers or costs, or "".
	Why string `json:"why,omitzero"`
	// Remedy is the edit, for a caller that makes edits itself.
	Remedy policy.Remedy `json:"-"`
	// Folders must be created too, since a sandbox cannot grant what does not exist.
	Folders []string `json:"folders,omitzero"`
	// Overrides are the values of -c that have the same effect for one run.
	Overrides []string `json:"overrides,omitzero"`
	// Alternative means that the offer before it meets the same need, and is safer.
	Alternative bool `json:"alternative,omitzero"`
}

func (s *Subject) reportDenials(outcome run.Outcome) (report DenialReport) {
	p := s.Policy
	for _, denial := range outcome.Denials {
		described := Denial{Op: "connect", Answer: Answer{denial.Verdict, denial.Reason, locationOf(denial.Origin), p.Where(denial.Origin)}}
		switch {
		case denial.Path != "":
			described.Op, described.Target, described.Shown = denial.Op.String(), files.Native(denial.Path), p.Display(denial.Path)
		case denial.Host != "":
			described.Target = net.JoinHostPort(denial.Host, strconv.Itoa(denial.Port))
			described.Shown = described.Target
		default:
			described.Shown = "the network"
		}
		if !slices.ContainsFunc(report.Denials, func(d Denial) bool { return d.Op == described.Op && d.Target == described.Target }) {
			report.Denials = append(report.Denials, described)
		}
	}
	if outcome.Untraced != "" {
		report.Advice = append(report.Advice, "Denials could not be observed, because "+outcome.Untraced+". The report is a guess from the paths in the command's output.")
	}
	return report
}
