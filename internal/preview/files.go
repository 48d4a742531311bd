package preview

import (
	"path"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/policy"
)

// fileLists sorts the rules that matter for one operation.
type fileLists struct {
	allowed, denied, reopened, asked, unknown list
	// builtIn are the rules that no file spells, to be folded.
	builtIn [policy.Allow + 1][]*policy.FileRule
}

func (b *builder) files(rules policy.FileRules, writeLabel, readLabel string) []Row {
	index := rules.Index()
	writes, reads := b.sortRules(rules, index, policy.Write, writeLabel), b.sortRules(rules, index, policy.Read, readLabel)
	if exposed := b.exposedSecrets(index); exposed != nil && len(reads.allowed.items) > 0 {
		last := &reads.allowed.items[len(reads.allowed.items)-1]
		last.Text = append(last.Text.then(", "), append(words("including "), literals(exposed, " and ")...).alarming()...)
	}
	return append(b.fileRows(writes), b.fileRows(reads)...)
}

// exposedSecrets names the best-known places of secrets that are readable, existing or not.
func (b *builder) exposedSecrets(index *policy.RuleIndex) (exposed []string) {
	for _, place := range [...]struct{ name, probe string }{
		{"~/.ssh", path.Join(b.Resolve(path.Join(b.Home, ".ssh")), "id_ed25519")},
		{".env", path.Join(b.policy.Workspace, ".env")},
	} {
		if index.Verdict(nil, policy.Read, place.probe) == policy.Allow {
			exposed = append(exposed, place.name)
		}
	}
	return exposed
}

func (b *builder) fileRows(lists *fileLists) []Row {
	nothing := "nothing"
	if !lists.asked.empty() || !lists.unknown.empty() {
		nothing, lists.denied.label = "nothing without asking", "never"
	}
	if lists.allowed.empty() {
		lists.allowed.add(words(nothing), b.policy.Mode.Origin)
	}
	return b.rows(&lists.allowed, &lists.asked, &lists.unknown, &lists.denied, &lists.reopened)
}

func (b *builder) sortRules(rules policy.FileRules, index *policy.RuleIndex, op policy.Op, label string) *fileLists {
	lists := &fileLists{
		allowed: list{label: label}, denied: list{label: "except"}, reopened: list{label: "but again"},
		asked: list{label: "asks for"}, unknown: list{label: "not known"},
	}
	for i := range rules {
		rule := &rules[i]
		if rule.Ops&op == 0 || b.passesOver(lists, rule) {
			continue
		}
		sample := rule.Pattern.Sample()
		beneath := index.MatchAmong(i, nil, op, sample)
		changesNothing := beneath == nil && rule.Verdict == policy.Deny || beneath != nil && beneath.Verdict == rule.Verdict && beneath.Pattern.Contains(rule.Pattern)
		if winner := index.Match(nil, op, sample); changesNothing || winner != nil && overrides(winner, rule) {
			continue
		}
		b.place(lists, rule, beneath)
	}
	for verdict, builtIn := range lists.builtIn {
		b.fold(lists.of(policy.Verdict(verdict)), builtIn)
	}
	return lists
}

// passesOver reports whether a hover has no use for a rule: its list is full, or its group is named.
func (b *builder) passesOver(lists *fileLists, rule *policy.FileRule) bool {
	if rule.Group == "" {
		return rule.Origin.File != nil && b.full(lists.of(rule.Verdict))
	}
	return b.brief && slices.ContainsFunc(lists.builtIn[rule.Verdict], func(r *policy.FileRule) bool { return r.Group == rule.Group })
}

// overrides reports whether a later rule leaves nothing of an earlier one. A rule that only
// repeats the verdict is itself left out, so the earlier one has to stay.
func overrides(later, earlier *policy.FileRule) bool {
	return later.Verdict != earlier.Verdict && later.Pattern.Contains(earlier.Pattern)
}

func (l *fileLists) of(verdict policy.Verdict) *list {
	return [...]*list{policy.Deny: &l.denied, policy.Ask: &l.asked, policy.Unknown: &l.unknown, policy.Allow: &l.allowed}[verdict]
}

func (b *builder) place(lists *fileLists, rule, beneath *policy.FileRule) {
	allows := rule.Verdict == policy.Allow
	switch {
	case rule.Group != "" || !allows && rule.Origin.File == nil && rule.Pattern.Base != "/":
		lists.builtIn[rule.Verdict] = append(lists.builtIn[rule.Verdict], rule)
	case allows && beneath != nil && beneath.Verdict != policy.Allow && beneath.Pattern != policy.Tree("/"):
		lists.reopened.add(b.describeRule(rule), rule.Origin)
	default:
		lists.of(rule.Verdict).add(b.describeRule(rule), rule.Origin)
	}
}

func (b *builder) describeRule(rule *policy.FileRule) Phrase {
	pattern := rule.Pattern
	phrase := literal(b.policy.Describe(pattern))
	if pattern == policy.Tree("/") {
		phrase = words("everything")
		if rule.Verdict != policy.Allow {
			phrase = words("everything else")
		}
	}
	switch {
	case pattern.Needs == policy.NeedsNothing || files.Within(pattern.Base, policy.NoWorkspace) && pattern.Glob == "":
	case pattern.Glob != "":
		phrase = phrase.then(" (what exists at launch)")
	case !pattern.Covers(b.Files, pattern.Base):
		phrase = phrase.then(" (missing, so without effect)")
	}
	if rule.Except != nil && !b.brief {
		spared := make([]string, len(rule.Except))
		for i, exception := range rule.Except {
			spared[i] = b.policy.Describe(exception)
		}
		phrase = append(phrase.then(" but not "), literals(spared, ", ")...)
	}
	if rule.Verdict == policy.Unknown && rule.Why != "" && !b.brief {
		phrase = append(phrase.then(": "), sentence(rule.Why)...)
	}
	return phrase
}

// fold adds built-in rules in few words. A hover names a group without its members, and leaves
// out the hidden places that belong to the agent or to us.
func (b *builder) fold(into *list, rules []*policy.FileRule) {
	var groups []string
	members := map[string][]*policy.FileRule{}
	for _, rule := range rules {
		if b.brief && rule.Verdict == policy.Deny && (rule.Origin == policy.Ours || rule.Group != "" && rule.Ops == policy.ReadWrite) {
			continue
		}
		if members[rule.Group] == nil {
			groups = append(groups, rule.Group)
		}
		members[rule.Group] = append(members[rule.Group], rule)
	}
	for _, group := range groups {
		switch rules := members[group]; {
		case group == "":
			b.addEach(into, rules)
		case b.brief || strings.HasSuffix(group, policy.InEachRoot):
			into.add(sentence(group), rules[0].Origin)
		default:
			into.add(append(sentence(group+": "), literals(b.describeAll(rules), ", ")...), rules[0].Origin)
		}
	}
}

func (b *builder) addEach(into *list, rules []*policy.FileRule) {
	for _, rule := range rules {
		if !b.full(into) {
			into.add(b.describeRule(rule), rule.Origin)
		}
	}
}

func (b *builder) describeAll(rules []*policy.FileRule) []string {
	names := make([]string, len(rules))
	for i, rule := range rules {
		names[i] = b.policy.Describe(rule.Pattern)
	}
	return slices.Compact(names)
}
