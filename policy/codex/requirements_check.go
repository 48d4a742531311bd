package codex

import (
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/policy/codex/rules"
)

// checkRequirements records the refusals of requirements.toml that span several keys.
func (l *loader) checkRequirements() {
	if modes := l.requirements.Get(allowedModesKey); modes.Is(syntax.Array) && !slices.Contains(modes.Strings(), readOnly) && !l.isBroken(modes) {
		l.refuse(l.atKey(modes), `allowed_sandbox_modes must include "read-only", which is what Codex falls back to.`).
			fix(`Add "read-only"`, syntax.Append{Path: []string{allowedModesKey}, Values: []any{readOnly}})
	}
	network := l.requirements.Get("experimental_network")
	l.refuseBeside(network, "domains", "allowed_domains", "denied_domains")
	l.refuseBeside(network, "unix_sockets", "allow_unix_sockets")
	for _, profile := range l.requirements.Get(permissionsKey).Members() {
		if own := l.config.Get(permissionsKey, profile.Key); own != nil && profile.Key != "filesystem" {
			l.refuse(l.atKey(own), "Your administrator's requirements already define the profile %s. Give this one another name.", quote(own.Key)).
				because(l.atKey(profile), "defined here")
		}
	}
	l.checkAllowedProfiles()
}

// refuseBeside refuses each of the others in a table that has key.
func (l *loader) refuseBeside(table *syntax.Node, key string, others ...string) {
	for _, name := range others {
		if other := table.Get(name); table.Get(key) != nil && other != nil && !other.IsFalse() {
			l.refuse(l.atKey(other), "%s cannot be combined with %s. Keep one of them.", dotted(other), key).
				because(l.atKey(table.Get(key)), key+" is set here")
		}
	}
}

func (l *loader) checkAllowedProfiles() {
	allowed, fallback := l.requirements.Get(allowedProfilesKey), l.requirements.Get(selectorKey)
	switch {
	case allowed == nil && fallback != nil:
		l.refuse(l.atKey(fallback), "Here default_permissions needs an [allowed_permission_profiles] table that allows it.")
	case !allowed.Is(syntax.Table):
	case fallback == nil && (!allowed.Get(":workspace").IsTrue() || !allowed.Get(":read-only").IsTrue()):
		l.refuse(l.atKey(allowed), `Set default_permissions, or allow both ":workspace" and ":read-only".`)
	case fallback.Is(syntax.String) && !allowed.Get(fallback.Text).IsTrue():
		l.refuse(l.at(fallback), "The default profile must itself be allowed. Add %s = true to [allowed_permission_profiles].", quote(fallback.Text))
	}
	for _, name := range allowed.Members() {
		if builtInMode(name.Key) == "" && l.definedProfiles.Get(name.Key) == nil {
			l.refuse(l.atKey(name), "No permission profile is called %s. Define it in this file or in a config that every user has.", quote(name.Key)).local(!isBuiltInName(name.Key))
		}
	}
}

// requiredRules reads [rules], and refuses what the catalogue cannot.
func (l *loader) requiredRules() {
	list := l.requirements.Get("rules", "prefix_rules")
	if list.Is(syntax.Array) && len(list.Children) == 0 {
		l.refuse(l.atKey(list), "prefix_rules must not be empty. Add a rule, or remove [rules].").fix("Remove [rules]", remove(list.Parent))
	}
	for _, table := range list.Elements() {
		justification := table.Get("justification")
		rule := rules.Rule{Decision: rules.Prompt, Justification: justification.AsString(), FoldCase: table.Get("canonical_matching").IsTrue()}
		if table.Get("decision").AsString() == rules.Forbidden.String() {
			rule.Decision = rules.Forbidden
		}
		if justification.Is(syntax.String) && isBlank(justification.Text) {
			l.refuse(l.at(justification), "The justification must not be blank.").fix("Remove it", remove(justification))
		}
		for _, word := range table.Get("pattern").Elements() {
			rule.Pattern, rule.Words = append(rule.Pattern, l.requiredWord(word)), append(rule.Words, word.Span)
		}
		if len(rule.Pattern) > 0 && !slices.ContainsFunc(rule.Pattern, func(word []string) bool { return len(word) == 0 }) {
			l.commands.add(rule, l.at(table))
		}
	}
}

func (l *loader) requiredWord(word *syntax.Node) []string {
	token, anyOf := word.Get("token"), word.Get("any_of")
	alternatives := anyOf.Strings()
	if token.Is(syntax.String) {
		alternatives = append(alternatives, token.Text)
	}
	if word.Is(syntax.Table) && ((token == nil) == (anyOf == nil) || slices.ContainsFunc(alternatives, isBlank)) {
		l.refuse(l.at(word), "Each word of a pattern needs either token or any_of, and no blank text.")
	}
	return alternatives
}

func isBlank(value string) bool { return strings.TrimSpace(value) == "" }
