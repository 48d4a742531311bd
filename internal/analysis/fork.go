package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/fork"
	"github.com/sbx-ls/sbx-ls/internal/run"
	"github.com/sbx-ls/sbx-ls/internal/secret"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
	"github.com/sbx-ls/sbx-ls/policy/shell"
)

// Forks returns the user's forks, oldest first.
func Forks(m *format.Machine) []*fork.Fork { return fork.Store{Dir: run.ForksDir(m)}.List() }

// OpenFork opens the fork whose ID starts with prefix. With no prefix it opens the only fork of
// the checkout around cwd.
func OpenFork(m *format.Machine, prefix, cwd string) (*fork.Fork, error) {
	checkout, _ := m.FindCheckout(m.Resolve(cwd))
	forks := slices.DeleteFunc(Forks(m), func(f *fork.Fork) bool {
		return !strings.HasPrefix(f.ID, prefix) || prefix == "" && (f.Original != checkout.Root || f.Original == "")
	})
	switch {
	case len(forks) > 1:
		return nil, fmt.Errorf("%d forks match: name one, as `sbx-ls fork list` shows them", len(forks))
	case len(forks) == 0 && prefix == "":
		return nil, errors.New("this repository has no fork: `sbx-ls run --fork` makes one")
	case len(forks) == 0:
		return nil, fmt.Errorf("there is no fork %q: `sbx-ls fork list` shows them", prefix)
	}
	program, err := run.FindProgram(m, &policy.Policy{Home: m.Home, Workspace: cmp.Or(forks[0].Original, policy.NoWorkspace)}, "git")
	if err != nil && forks[0].Problem == "" {
		return nil, err
	}
	return fork.Store{Dir: run.ForksDir(m), Environ: m.Environ, Git: program}.Open(forks[0].ID)
}

// ignoredRemark is for a command that failed in a new fork, which may have needed what is not there.
func ignoredRemark(made *fork.Fork) string {
	return "The fork lacks what git ignores: " + fork.Summarize(made.Ignored) + ". If the command needs any of that, have it install or build it first."
}

// Promote merges an open fork into its original, and then drops it. Agree is asked only about
// changes that hold no secret and no conflict.
func Promote(ctx context.Context, f *fork.Fork, choices fork.Choices, agree func(*fork.Promotion) error) (*fork.Promotion, error) {
	promotion, err := f.Plan(ctx, choices)
	if err != nil {
		return nil, err
	}
	if len(promotion.Secrets)+len(promotion.Conflicts) > 0 {
		return promotion, fmt.Errorf("%w:\n%s", fork.ErrRefused, whatStops(promotion, f))
	}
	if !promotion.IsEmpty() {
		if err := agree(promotion); err != nil {
			return promotion, fmt.Errorf("%w: %w", fork.ErrRefused, err)
		}
		if err := promotion.Apply(ctx); err != nil {
			return promotion, err
		}
	}
	return promotion, f.Drop()
}

func whatStops(promotion *fork.Promotion, f *fork.Fork) string {
	var lines []string
	for _, found := range promotion.Secrets {
		lines = append(lines, "  "+found.Where()+" holds "+found.What)
	}
	for _, name := range promotion.Conflicts {
		lines = append(lines, "  conflict: "+secret.Redact(name)+" has also changed in the original")
	}
	lines = append(lines, "--yes does not lift this. Mend it in "+files.Native(f.Work)+" and promote again")
	if len(promotion.Secrets) > 0 {
		lines = append(lines, "If you have looked and it is no secret, pass --not-secret "+shell.Quote([]string{promotion.Secrets[0].Path}))
	}
	if slices.ContainsFunc(promotion.Secrets, func(found fork.Finding) bool { return found.Committed }) {
		lines = append(lines, "To promote the files and give up the commits, pass --no-commits")
	}
	return strings.Join(lines, "\n")
}
