package analysis

import (
	"fmt"

	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/claude"
	"github.com/sbx-ls/sbx-ls/policy/codex"
	"github.com/sbx-ls/sbx-ls/policy/format"
	"github.com/sbx-ls/sbx-ls/policy/portable"
	"github.com/sbx-ls/sbx-ls/policy/srt"
)

// formats are all the agents that we know.
var formats = []format.Format{
	codex.Format{},
	claude.Format{},
	srt.Format{},
	portable.Format{},
}

// Agents lists the names that --agent takes.
func Agents() []policy.Agent {
	agents := make([]policy.Agent, len(formats))
	for i, known := range formats {
		agents[i] = known.Agent()
	}
	return agents
}

func formatOf(agent policy.Agent) (format.Format, error) {
	for _, known := range formats {
		if known.Agent() == agent {
			return known, nil
		}
	}
	return nil, fmt.Errorf("unknown agent %q: use one of %v", agent, Agents())
}

func recognize(m *format.Machine, path string) (format.Format, format.Place) {
	for _, known := range formats {
		if place, ok := known.Recognize(m, path); ok {
			return known, place
		}
	}
	if place, ok := (profileFormat{}).Recognize(m, path); ok {
		return profileFormat{}, place
	}
	return nil, format.Place{}
}
