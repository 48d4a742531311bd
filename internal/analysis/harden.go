package analysis

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/boundary"
	"github.com/sbx-ls/sbx-ls/internal/run"
	"github.com/sbx-ls/sbx-ls/internal/secret"
	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// harden hides secrets from a run and redacts its output. Flush passes on what is still held back.
func (r *pendingRun) harden(ctx context.Context) (flush func()) {
	var known []string
	for _, found := range r.SecretFiles(ctx) {
		known = append(known, found.Path)
	}
	r.enforced = boundary.Harden(r.Request.With(files.NewSnapshot()), r.enforced, known)
	// Two streams that are one writer stay one.
	redactors := map[io.Writer]io.WriteCloser{}
	for _, stream := range []*io.Writer{&r.Stdout, &r.Stderr} {
		if *stream != nil {
			if redactors[*stream] == nil {
				redactors[*stream] = secret.NewRedactor(*stream, r.credentialValues()...)
			}
			*stream = redactors[*stream]
		}
	}
	return func() {
		for _, redactor := range redactors {
			// The reader may be gone, which the command has seen for itself.
			_ = redactor.Close()
		}
		r.reportNewSecretFiles(ctx, known)
	}
}

// reportNewSecretFiles makes up for mounts, which cannot keep a file from being created under a glob.
func (r *pendingRun) reportNewSecretFiles(ctx context.Context, known []string) {
	if r.Notice == nil || r.Policy.OS != policy.Linux {
		return
	}
	for _, found := range r.SecretFiles(ctx) {
		if !slices.Contains(known, found.Path) {
			r.Notice(secret.Redact(r.Policy.Display(found.Path)) + " appeared during the run. Look at it before a tool loads it.")
		}
	}
}

// credentialValues are the secrets in our environment, and those that the config gives commands.
func (s *Subject) credentialValues() []string {
	environ := slices.Clone(s.Request.Environ)
	for _, step := range s.Policy.Environment {
		if step.Action == policy.EnvSet {
			environ = append(environ, step.Names[0]+"="+step.Value)
		}
	}
	_, values := boundary.Credentials(environ)
	return append(values, s.Request.Getenv(run.TokenVariable))
}

// Hardening is the edit that writes the boundary into a config. It has been tried, and widens nothing.
type Hardening struct {
	// Files is empty if there is nothing to add.
	Files []Rewrite
	// Differences are what the edit takes away.
	Differences []policy.Difference
	// Caveat, if set, must be shown.
	Caveat string
}

// OwnLayer returns the file to harden when none is named: that of --config, else the user's own,
// else the highest that is not an administrator's.
func (s *Subject) OwnLayer() (*format.Layer, error) {
	if layer := s.Layer(s.Request.Config); layer != nil {
		return layer, nil
	}
	for _, role := range []format.Role{format.User, format.Local, format.Project} {
		for _, layer := range slices.Backward(s.Layers) {
			if layer.Role == role && layer.Applied() {
				return layer, nil
			}
		}
	}
	return nil, fmt.Errorf("you have no config for %s that applies here: create one, or name it with --config", s.Policy.Agent.Title())
}

// PlanHardening works out how to write the boundary into one of the subject's files.
func (s *Subject) PlanHardening(layer *format.Layer) (*Hardening, error) {
	p := s.Policy
	if len(p.Faults) > 0 {
		return nil, fmt.Errorf("the config must work before it can be hardened. %s: %s", p.Where(p.Faults[0].Origin), p.Faults[0].Message)
	}
	hardener, ok := s.Assistant.(format.Hardener)
	if !ok {
		return nil, fmt.Errorf("%s has no settings in which to write the boundary", p.Display(layer.Path))
	}
	remedy, ok := hardener.Harden(layer, boundary.ForConfig(s.Request.Machine))
	if !ok {
		return &Hardening{}, nil
	}
	fix, err := s.Resolve(remedy)
	if err != nil {
		return nil, err
	}
	edited := s.Applying(fix.Files)
	after, err := s.Reload(func(r *format.Request) { r.Files = edited })
	if err != nil {
		return nil, err
	}
	switch opens := fix.Opens; {
	case len(opens) > 0:
		return nil, errors.New("nothing was changed, since the edit would also open: " + strings.Join(opens, "; "))
	case len(after.Policy.Faults) > 0:
		return nil, fmt.Errorf("nothing was changed, since the config would no longer work: %s", after.Policy.Faults[0].Message)
	}
	// The user's own file also applies in other folders, where the agent's defaults may be stricter.
	if elsewhere, err := s.Reload(func(r *format.Request) { r.Dir = "/<another project>" }); err == nil && layer.Role == format.User {
		if opens := elsewhere.opened(edited); len(opens) > 0 {
			return nil, errors.New("nothing was changed, since in other projects the edit would also open: " + strings.Join(opens, "; "))
		}
	}
	return &Hardening{fix.Files, policy.Diff(p, after.Policy), remedy.Caveat}, nil
}

// SaveHardening writes each file atomically.
func (s *Subject) SaveHardening(hardening *Hardening) error {
	for _, rewrite := range hardening.Files {
		if err := rewrite.Save(s.rootOf(rewrite.Before.Path)); err != nil {
			return err
		}
	}
	return nil
}

// boundaryActions adds the audit where the selection is on a setting that switches containment off.
func (f *File) boundaryActions(selected text.Span) (actions []Action) {
	if f.Policy.OS != policy.Windows {
		actions = append(actions, Action{Title: "Run a command hardened, with secrets hidden…", Kind: Runs, Verb: "runTyped", Harden: true, Acts: true})
	}
	if _, ok := f.Assistant.(format.Hardener); ok && len(f.Policy.Faults) == 0 {
		actions = append(actions, Action{Title: "Harden this config", Kind: Configures, Verb: "harden", Acts: true})
	}
	if f.liftsContainment(selected) {
		actions = append(actions, Action{Title: "Audit this machine's containment", Kind: Shows, Verb: "audit", Acts: true})
	}
	return actions
}
