package codex

import (
	"github.com/sbx-ls/sbx-ls/internal/syntax"
)

// Scenarios returns the -c arguments that bring each dormant table to life.
func (l *loader) Scenarios() [][]string {
	var scenarios [][]string
	if !l.usesOptions() {
		scenarios = append(scenarios, []string{modeKey + "=" + workspaceWrite})
	}
	for _, profile := range l.definedProfiles.Members() {
		if profile.Key != l.posture.name {
			scenarios = append(scenarios, []string{selectorKey + "=" + syntax.FormatValue(syntax.TOML, profile.Key)})
		}
	}
	return scenarios
}
