package analysis

import (
	"context"

	"github.com/sbx-ls/sbx-ls/internal/preview"
)

// Preview returns the effective permissions in full. It looks through the workspace for secrets.
func (s *Subject) Preview(ctx context.Context) *preview.Preview {
	config := *s.Config
	config.Policy = s.Enforced()
	return preview.Full(s.Request.Machine, &config, s.ReadableSecrets(ctx))
}

// Summary is the policy in one line, for a code lens.
func (s *Subject) Summary() string { return preview.Summary(s.Policy) }

// Posture is the policy in a few words, for a status bar.
func (s *Subject) Posture() string { return preview.Posture(s.Policy) }
