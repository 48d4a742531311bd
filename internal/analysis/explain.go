package analysis

import (
	"context"

	"github.com/sbx-ls/sbx-ls/internal/preview"
)

// Preview returns the effective permissions in full. It looks through the workspace for secrets.
func (s *Subject) Preview(ctx context.Context) *preview.Preview {
	config := *s.Config
	config.Policy = s.Enforced()
	full := preview.Full(s.Request.Machine, &config, s.ReadableSecrets(ctx))
	full.Summary = s.Summary() // the exception for our own runs must not soften it
	return full
}

// Summary is the policy in one line, for a code lens.
func (s *Subject) Summary() string { return preview.Summary(s.Policy) }

// Posture is the policy in a few words, for a status bar.
func (s *Subject) Posture() string { return preview.Posture(s.Policy) }
