package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/boundary"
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

// checkFork finds the checkout to fork, before anybody is asked anything.
func checkFork(r *pendingRun) error {
	if !r.Fork {
		return nil
	}
	m := r.Request.Machine
	var ok bool
	switch r.checkout, ok = m.FindCheckout(m.Resolve(r.Policy.Workspace)); {
	case !ok:
		return fmt.Errorf("--fork needs a git repository, and %s is not in one", r.Policy.Display(r.Policy.Workspace))
	case files.Within(run.ForksDir(m), r.checkout.Root):
		return fmt.Errorf("the repository %s cannot be forked, since forks are kept inside it. Set XDG_STATE_HOME to a folder elsewhere", r.Policy.Display(r.checkout.Root))
	}
	return nil
}

// fork makes a fork, and moves the run onto it. A file that the command may not read is not
// copied, since the copy would lie where the config does not protect it.
func (r *pendingRun) fork(ctx context.Context) (*fork.Fork, error) {
	m, root := r.Request.With(files.NewSnapshot()), r.checkout.Root
	repository, err := r.gitIn(root)
	if err != nil {
		return nil, err
	}
	if r.Progress != nil {
		r.Progress("Copying the repository")
	}
	rules := r.enforced.Files.Index()
	made, err := fork.Store{Dir: run.ForksDir(m), Environ: m.Environ, Git: repository.Program}.Create(ctx, m, r.checkout,
		shell.Quote(boundary.MaskCommand(r.Argv, r.credentialValues())),
		func(name string) bool { return rules.Verdict(m.Files, policy.Read, name) == policy.Allow })
	if err != nil {
		return nil, fmt.Errorf("cannot fork %s: %w", r.Policy.Display(root), err)
	}
	resolved := *r.enforced
	resolved.Workspace = m.Resolve(resolved.Workspace)
	r.enforced = fork.Move(&resolved, root, made.Work, m.Resolve(r.checkout.GitDir), m.Resolve(r.checkout.CommonDir))
	// Git keeps no empty or ignored folder, and the workspace may be one.
	if err := os.MkdirAll(files.Native(r.enforced.Workspace), 0o755); err != nil {
		defer made.Close()
		return nil, errors.Join(err, made.Drop())
	}
	return made, nil
}

// launchInFork reports a denial in the fork at its twin, where the config's rules and offers apply.
func (r *pendingRun) launchInFork(ctx context.Context) (outcome run.Outcome, id string, err error) {
	made, err := r.fork(ctx)
	if err != nil {
		return outcome, "", err
	}
	defer made.Close()
	if outcome, err = r.launch(ctx); err != nil {
		return outcome, "", errors.Join(err, made.Drop())
	}
	if outcome.ExitCode != 0 && len(made.Ignored) > 0 && r.Notice != nil {
		r.Notice(ignoredRemark(made))
	}
	for i, denial := range outcome.Denials {
		if inside, ok := files.Below(denial.Path, made.Work); ok {
			outcome.Denials[i].Path = path.Join(made.Original, inside)
		}
	}
	return outcome, made.ID, nil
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
