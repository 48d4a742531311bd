package codex

import (
	"slices"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/codex/rules"
)

// reviewMutedRules speaks once in each file of the rules whose decision another setting changes.
func (l *loader) reviewMutedRules() {
	type kind struct {
		file     *files.File
		decision rules.Decision
	}
	denied := slices.IndexFunc(l.entries, func(e entry) bool { return e.access == deny })
	if l.approval.name != never && denied < 0 {
		return
	}
	told := map[kind]bool{}
	for i := range l.commands.rules {
		origin := l.commands.origins[i]
		k := kind{origin.File, l.commands.rules[i].Decision}
		switch {
		case told[k]:
		case k.decision == rules.Prompt && l.approval.name == never:
			l.surprise(policy.Overridden, origin, `With approval_policy = "never" Codex asks nothing, so it rejects every command that a prompt rule matches.`).
				because(l.approval.origin, "questions are turned off here")
		case k.decision == rules.Allow && denied >= 0:
			l.surprise(policy.Overridden, origin, "While the permissions deny any path, an allow rule only skips the question: the command still runs inside the sandbox.").
				because(l.entries[denied].origin, "a path is denied here")
		}
		told[k] = true
	}
}

func (l *loader) reviewReviewer() {
	reviewer, asking := l.config.Get("approvals_reviewer"), l.config.Get("approval_policy")
	if asking.AsString() == never && reviewer != nil && reviewer.Text != "user" && l.sourceOf(reviewer) == l.sourceOf(asking) {
		l.surprise(policy.Inert, l.atKey(reviewer), `With approval_policy = "never" Codex makes no requests, so the reviewer has nothing to approve. Write "on-request" there to use it.`).
			because(l.atKey(asking), "requests are turned off here")
	}
}

// reviewDeniedByGlob finds a grant that was meant as an exception to a deny glob.
func (l *loader) reviewDeniedByGlob() {
	if !slices.ContainsFunc(l.entries, func(e entry) bool { return e.glob != "" }) {
		return
	}
	rules := l.policy.Files.Index()
	for i := range l.entries {
		grant := &l.entries[i]
		if grant.access == deny || grant.group != "" || grant.origin.Node == nil {
			continue
		}
		if rule := rules.Match(nil, policy.Read, l.resolve(grant.path)); rule != nil && rule.Verdict == policy.Deny && rule.Pattern.Glob != "" && l.Files.Kind(grant.path) != files.Folder {
			l.ignore(policy.Shadowed, grant.origin, "This path stays denied: a deny glob wins over any other entry, however specific. Narrow the glob %s.", quote(rule.Origin.Key())).
				because(rule.Origin, "denied here").choice("Remove this entry", remove(grant.origin.Node))
		}
	}
}

// reviewExclusions finds a temporary folder that is excluded and listed as a root too.
func (l *loader) reviewExclusions() {
	table := l.config.Get(workspaceKey)
	for _, root := range table.Get("writable_roots").Elements() {
		if exclusion := table.Get("exclude_slash_tmp"); exclusion.IsTrue() && root.Text == "/tmp" {
			l.surprise(policy.Overridden, l.atKey(exclusion), "/tmp stays writable: an exclusion does not cancel an entry of writable_roots. Remove one of the two.").
				because(l.at(root), "listed here")
		}
	}
}
