package analysis

import (
	"context"

	"github.com/sbx-ls/sbx-ls/internal/preview"
)

// Preview returns the effective permissions in full. It looks through the workspace for secrets.
func (s *Subject) Preview(ctx context.Context) *preview.Preview {
	return preview.Full(s.Request.Machine, s.Config, s.readableSecrets(ctx), s.Enforced())
}

// Summary is the policy in one line, for a code lens.
func (s *Subject) Summary() string {
	if s.assumedLayer() != nil {
		return "not in force · " + preview.Summary(s.Policy)
	}
	return preview.Summary(s.Policy)
}

// Posture is the policy in a few words, for a status bar.
func (s *Subject) Posture() string { return preview.Posture(s.Policy) }
