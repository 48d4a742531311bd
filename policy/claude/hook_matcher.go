package claude

import (
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/policy"
)

// reportMatchers finds the hooks on tool calls whose matcher names no tool.
func (c *config) reportMatchers() {
	for _, l := range c.layers {
		for _, event := range c.get(l, "hooks").Members() {
			if !strings.Contains(event.Key, "ToolUse") && !strings.HasPrefix(event.Key, "Permission") {
				continue
			}
			for _, group := range event.Elements() {
				if matcher := group.Get("matcher"); matcher.Is(syntax.String) {
					c.reviewMatcher(setting{l, matcher})
				}
			}
		}
	}
}

func (c *config) reviewMatcher(s setting) {
	isPlain := strings.Trim(s.Text, plainCharacters+"|") == ""
	for name := range strings.SplitSeq(s.Text, "|") {
		var message, meant string
		switch tool, specifier, isRule := strings.Cut(name, "("); {
		case isRule && slices.Contains(tools, tool) && hasByteOf(specifier, " :/*") && !isSkippableGroup(specifier):
			message, meant = "A matcher sees only the tool's name, never its input, so the hook does not run for "+quote(name)+". Write "+quote(tool)+" here, and put the rule in the hook's `if`.", tool
		case !isPlain || slices.Contains(tools, name):
			continue
		case strings.HasPrefix(name, mcpPrefix) && strings.Count(name, "__") == 1:
			meant = strings.TrimRight(name, "_") + "__.*"
			message = "Unlike a permission rule, a matcher must match a tool's whole name, so the hook does not run for this server's tools. Write " + quote(meant) + "."
		default:
			i := slices.IndexFunc(tools, func(tool string) bool { return strings.EqualFold(tool, name) })
			if i < 0 || slices.Contains(strings.Split(s.Text, "|"), tools[i]) {
				continue
			}
			meant = tools[i]
			message = "Tool names are exact, in their case too, so the hook does not run for " + quote(name) + ". Write " + quote(meant) + "."
		}
		found := c.ignore(policy.NeverMatches, s.at(), message)
		if found.Live = name != s.Text; !found.Live {
			found.Remedies = []policy.Remedy{s.at().Rewrite(meant).AsChoice()}
		}
		return
	}
}

// isSkippableGroup reports whether what follows a tool's name and "(" is a group that a regular expression can skip.
func isSkippableGroup(group string) bool {
	return strings.HasPrefix(group, "?") || strings.HasPrefix(group, ".*") || strings.Contains(group, ")?") || strings.Contains(group, ")*")
}
