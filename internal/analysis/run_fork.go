package analysis

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/boundary"
	"github.com/sbx-ls/sbx-ls/internal/fork"
	"github.com/sbx-ls/sbx-ls/internal/run"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/shell"
)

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
