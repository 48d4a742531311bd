package codex

import (
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/policy"
)

const environmentKey = "shell_environment_policy"

var (
	coreVariables   = []string{"PATH", "SHELL", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "LC_CTYPE", "TMPDIR", "TMP", "TEMP"}
	defaultExcludes = []string{"*KEY*", "*SECRET*", "*TOKEN*"}
)

func (l *loader) lowerEnvironment() {
	table := l.config.Get(environmentKey)
	add := func(action policy.EnvAction, node *syntax.Node, names []string) {
		l.policy.Environment = append(l.policy.Environment, policy.EnvStep{Action: action, Names: names, Origin: l.at(node)})
	}
	switch inherit := table.Get("inherit"); inherit.AsString() {
	case "core":
		add(policy.EnvKeepOnly, inherit, coreVariables)
	case "none":
		add(policy.EnvKeepOnly, inherit, nil)
	}
	if keep := table.Get("ignore_default_excludes"); keep.IsFalse() {
		add(policy.EnvDrop, keep, defaultExcludes)
	}
	if patterns := patternsOf(table, "exclude"); len(patterns) > 0 {
		add(policy.EnvDrop, patterns[0].Parent, patternTexts(patterns))
	}
	for _, variable := range table.Get("set").Members() {
		if value, ok := variable.Str(); ok {
			l.policy.Environment = append(l.policy.Environment, policy.EnvStep{Action: policy.EnvSet, Names: []string{variable.Key}, Value: value, Origin: l.atKey(variable)})
		}
	}
	if patterns := patternsOf(table, "include"); len(patterns) > 0 {
		add(policy.EnvKeepOnly, patterns[0].Parent, patternTexts(patterns))
	}
}

// withoutReplacedFilters prepares a config for the layer above: one form of filtering replaces
// the other, and a filter replaces one that differs only in case.
func withoutReplacedFilters(lower, upper *syntax.Node) *syntax.Node {
	table := upper.Get(environmentKey)
	if table.Get("exclude") != nil || table.Get("include_only") != nil {
		return without(lower, environmentKey, "filters")
	}
	if table.Get("filters") == nil {
		return lower
	}
	replaced := map[string]bool{}
	for _, filter := range table.Get("filters").Members() {
		replaced[strings.ToLower(filter.Key)] = true
	}
	for _, filter := range lower.Get(environmentKey, "filters").Members() {
		if replaced[strings.ToLower(filter.Key)] {
			lower = without(lower, environmentKey, "filters", filter.Key)
		}
	}
	return without(without(lower, environmentKey, "exclude"), environmentKey, "include_only")
}

// patternsOf returns the patterns to "include" or "exclude", in either form: elements or filters.
func patternsOf(table *syntax.Node, action string) []*syntax.Node {
	array := table.Get("exclude")
	if action == "include" {
		array = table.Get("include_only")
	}
	var patterns []*syntax.Node
	for _, element := range array.Elements() {
		if element.Is(syntax.String) {
			patterns = append(patterns, element)
		}
	}
	for _, filter := range table.Get("filters").Members() {
		if filter.AsString() == action {
			patterns = append(patterns, filter)
		}
	}
	return patterns
}

func patternText(pattern *syntax.Node) string {
	if pattern.Parent.Is(syntax.Array) {
		return pattern.Text
	}
	return pattern.Key
}

func patternTexts(patterns []*syntax.Node) []string {
	texts := make([]string, len(patterns))
	for i, pattern := range patterns {
		texts[i] = patternText(pattern)
	}
	return texts
}
