// Package doctor is the self-test of this machine's sandbox.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/run"
	"github.com/sbx-ls/sbx-ls/internal/run/probe"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/codex/catalogue"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// Checkup is the outcome of Examine.
type Checkup struct {
	// Backend is the sandbox that was tried.
	Backend string `json:"backend"`
	OK      bool   `json:"ok"`
	Items   []Item `json:"items"`
}

// Item is one thing that was tried.
type Item struct {
	Name string `json:"name"`
	// Status is "pass", "fail", or "warn" for what leaves the sandbox sound.
	Status string `json:"status"`
	// Detail may have several lines.
	Detail string `json:"detail"`
}

func (c *Checkup) add(name, status, detail string) {
	c.Items = append(c.Items, Item{name, status, detail})
	c.OK = c.OK && status != "fail"
}

// Examine really tries accesses in this machine's sandbox, and compares what happens with our
// verdicts. It touches only its own temporary files and loopback listeners.
func Examine(ctx context.Context, m *format.Machine) *Checkup {
	checkup := &Checkup{Backend: run.Backend, OK: true}
	run.Sweep(m.StateDir())
	if dir, err := os.Getwd(); err == nil {
		m = run.WithoutProgramsOf(m, files.FromNative(dir))
	}
	lab, err := newLab(m)
	if err != nil {
		checkup.add("temporary files and listeners", "fail", err.Error())
		return checkup
	}
	defer lab.close()
	for _, trial := range lab.trials() {
		if err := lab.try(ctx, trial, checkup); err != nil {
			checkup.add("start a sandbox", "fail", err.Error())
			return checkup
		}
	}
	lab.checkTracing(ctx, checkup)
	lab.checkCodex(ctx, checkup)
	return checkup
}

// launch returns what a command printed on its standard output.
func (l *lab) launch(ctx context.Context, p *policy.Policy, argv []string, traced bool) (string, run.Outcome, error) {
	var stdout, stderr strings.Builder
	outcome, err := run.Launch(ctx, run.Job{
		Policy: run.Guard(l.machine, p), Machine: l.machine, Argv: argv, Trace: traced, Streams: run.Streams{Stdout: &stdout, Stderr: &stderr},
	})
	if err == nil && outcome.ExitCode != 0 {
		err = fmt.Errorf("the command exited with %d: %s", outcome.ExitCode, strings.TrimSpace(stderr.String()))
	}
	return stdout.String(), outcome, err
}

func (l *lab) try(ctx context.Context, t trial, checkup *Checkup) error {
	probes := make([]probe.Probe, len(t.cases))
	for i, c := range t.cases {
		probes[i] = c.Probe
	}
	argv, err := probe.Command(probes)
	if err != nil {
		return err
	}
	output, _, err := l.launch(ctx, t.policy, argv, false)
	succeeded := probe.Results(output)
	if err != nil || len(succeeded) != len(probes) {
		return cmp.Or(err, fmt.Errorf("the probes gave %d of %d results", len(succeeded), len(probes)))
	}
	for i, c := range t.cases {
		happened := "blocked"
		if succeeded[i] {
			happened = "allowed"
		}
		if succeeded[i] == (c.verdict == policy.Allow) {
			checkup.add(c.name, "pass", happened)
		} else {
			checkup.add(c.name, "fail", fmt.Sprintf("%s, but our verdict is %s. Do not rely on sbx-ls here, and please report this", happened, c.verdict))
		}
	}
	return nil
}

func (l *lab) checkTracing(ctx context.Context, checkup *Checkup) {
	const name = "observe a denial"
	target := l.path("outside/traced")
	argv, _ := probe.Command([]probe.Probe{{Kind: probe.Write, Target: target}})
	switch _, outcome, err := l.launch(ctx, l.policy(policy.Network{}), argv, true); {
	case err != nil:
		checkup.add(name, "warn", err.Error())
	case outcome.Untraced != "":
		checkup.add(name, "warn", outcome.Untraced+", so `run --trace` can only guess from a command's output")
	case !slices.ContainsFunc(outcome.Denials, func(d run.Denial) bool { return d.Path == target }):
		checkup.add(name, "warn", "it was not seen, so the reports of `run --trace` may be incomplete")
	default:
		checkup.add(name, "pass", "seen")
	}
}

// checkCodex asks an installed Codex for its version, inside the sandbox.
func (l *lab) checkCodex(ctx context.Context, checkup *Checkup) {
	const name = "installed Codex"
	p := l.policy(policy.Network{})
	program, err := run.FindProgram(l.machine, p, "codex")
	if err != nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	output, _, err := l.launch(ctx, p, []string{program, "--version"}, false)
	words := strings.Fields(output)
	at := slices.IndexFunc(words, func(word string) bool { return releaseOf(word) != nil })
	switch {
	case err != nil || at < 0:
		checkup.add(name, "warn", "it did not tell its version; sbx-ls knows "+catalogue.Version)
	case slices.Compare(releaseOf(words[at]), releaseOf(catalogue.Version)) > 0:
		checkup.add(name, "warn", fmt.Sprintf(
			"%s is newer than %s, which sbx-ls knows. New keys will show as unknown, and verdicts may be out of date: update sbx-ls", words[at], catalogue.Version))
	default:
		checkup.add(name, "pass", words[at]+"; sbx-ls knows "+catalogue.Version)
	}
}

// releaseOf returns the three numbers of a version such as 0.177.4-alpha.1, or nil.
func releaseOf(version string) (numbers []int) {
	release, _, _ := strings.Cut(version, "-")
	for part := range strings.SplitSeq(release, ".") {
		number, err := strconv.Atoi(part)
		if err != nil {
			return nil
		}
		numbers = append(numbers, number)
	}
	if len(numbers) != 3 {
		return nil
	}
	return numbers
}
