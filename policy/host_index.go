package policy

import (
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

// HostIndex narrows down host rules for many questions. It is not for concurrent use.
type HostIndex struct {
	Rules    []HostRule
	asked    int
	byEnding text.Prefixes
}

// Candidates returns, in their order, the rules that may match a normalised host.
func (x *HostIndex) Candidates(host string) (rules []HostRule) {
	const worthIndexing = 16 // questions, which a hover does not reach
	if x.asked++; x.asked < worthIndexing {
		return x.Rules
	} else if x.asked == worthIndexing {
		for i, rule := range x.Rules {
			x.byEnding.Add(reversed(rule.Host[strings.LastIndexAny(rule.Host, "*?")+1:]), i)
		}
	}
	for _, i := range x.byEnding.Of(reversed(host)) {
		rules = append(rules, x.Rules[i])
	}
	return rules
}

func reversed(name string) string {
	letters := []byte(name)
	slices.Reverse(letters)
	return string(letters)
}
