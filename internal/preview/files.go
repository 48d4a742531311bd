package preview

import (
	"path"
	"slices"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/policy"
)

// fileLists sorts the rules that matter for one operation.
type fileLists struct {
	allowed, denied, reopened, asked, unknown list
	// roots are the allowed folders, and builtIn the rules that no file spells, to be folded.
	roots   []string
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
	if len(lists.allowed.items) == 0 {
		lists.allowed.add(words("nothing"), b.policy.Mode.Origin)
		if len(lists.asked.items)+len(lists.unknown.items) > 0 {
			lists.allowed.items[0].Text = words("nothing without asking")
		}
	}
	if len(lists.asked.items)+len(lists.unknown.items) > 0 {
		lists.denied.label = "never"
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
		if rule.Ops&op == 0 || rule.Origin.File != nil && b.full(lists.of(rule.Verdict)) {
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
		b.fold(lists.of(policy.Verdict(verdict)), builtIn, lists.roots)
	}
	return lists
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
		return
	case allows && beneath != nil && beneath.Verdict != policy.Allow && beneath.Pattern != policy.Tree("/"):
		lists.reopened.add(b.describeRule(rule), rule.Origin)
	default:
		lists.of(rule.Verdict).add(b.describeRule(rule), rule.Origin)
	}
	if allows {
		lists.roots = append(lists.roots, rule.Pattern.Base)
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

// fold adds built-in rules in few words: a group by its name, and names that every root has once.
func (b *builder) fold(into *list, rules []*policy.FileRule, roots []string) {
	var groups, inEach []string
	var singles []*policy.FileRule
	for _, rule := range rules {
		name := path.Base(rule.Pattern.Base)
		switch {
		case rule.Group == "" && len(roots) > 1 && inEveryRoot(rules, roots, name):
			if !slices.Contains(inEach, name) {
				inEach = append(inEach, name)
			}
		case rule.Group == "" || !b.brief:
			singles = append(singles, rule)
		case !slices.Contains(groups, rule.Group):
			groups = append(groups, rule.Group)
			into.add(words(rule.Group), rule.Origin)
		}
	}
	if inEach != nil {
		into.add(literals(inEach, ", ").then(" in each"), policy.BuiltIn)
	}
	b.addSingles(into, singles)
}

// addSingles lists built-in rules, with neighbours of one origin and group on one row.
func (b *builder) addSingles(into *list, rules []*policy.FileRule) {
	for i, rule := range rules {
		switch {
		case b.full(into):
		case !b.brief && i > 0 && rules[i-1].Origin == rule.Origin && rules[i-1].Group == rule.Group:
			last := &into.items[len(into.items)-1]
			last.Text = append(last.Text.then(", "), b.describeBuiltIn(rule)...)
		case rule.Group != "":
			into.add(append(words(rule.Group+": "), b.describeBuiltIn(rule)...), rule.Origin)
		default:
			into.add(b.describeBuiltIn(rule), rule.Origin)
		}
	}
}

func (b *builder) describeBuiltIn(rule *policy.FileRule) Phrase {
	return literal(b.policy.Describe(rule.Pattern))
}

func inEveryRoot(rules []*policy.FileRule, roots []string, name string) bool {
	protected := 0
	for _, rule := range rules {
		if base := rule.Pattern.Base; rule.Pattern.Glob == "" && path.Base(base) == name {
			protected++
		}
	}
	return protected == len(roots)
}
