package claude

import (
	"slices"
	"strings"
	"sync"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/policy"
)

// MaxExceptions bounds the ! rules of one list that are applied. Rules before any further one are Unknown.
const MaxExceptions = 256

var lists = [...]policy.Verdict{policy.Allow, policy.Ask, policy.Deny}

func (c *config) ruleList(l *layer, list policy.Verdict) []*syntax.Node {
	return c.get(l, "permissions", list.String()).Elements()
}

// readRules parses the permission rules of all layers, and keeps those that Claude Code consults.
func (c *config) readRules() {
	total, paths := 0, 0
	for _, l := range c.layers {
		for _, list := range lists {
			for _, node := range c.ruleList(l, list) {
				total++
				if strings.HasPrefix(node.Text, toolRead) || strings.HasPrefix(node.Text, toolEdit) {
					paths++
				}
			}
		}
	}
	c.rules, c.bashRules = make([]rule, 0, total), sync.OnceValue(c.indexBashRules)
	c.policy.Paths = make([]policy.PathUse, 0, paths+8)
	specs := make([]pathSpec, paths)
	for _, l := range c.layers {
		for _, list := range lists {
			specs = c.readList(l, list, specs)
		}
	}
	for i := range c.rules {
		r := &c.rules[i]
		c.counts[r.kind]++
		if r.list != policy.Allow {
			c.blockers = append(c.blockers, r)
		}
	}
	c.reportArgumentless()
	c.reportPipelines()
}

// flawClass is what policy.MaxRemarks counts by.
type flawClass struct {
	kind policy.IgnoredKind
	mild bool
}

// readList takes the paths of its rules from specs, and returns what is left of it.
func (c *config) readList(l *layer, list policy.Verdict, specs []pathSpec) []pathSpec {
	first, exceptions := len(c.rules), 0
	anchors, flaws := anchorReview{config: c}, map[flawClass]int{}
	for _, node := range c.ruleList(l, list) {
		if node.Kind != syntax.String {
			continue
		}
		r, found := parseRule(node.Text, list)
		r.setting = (setting{l, node})
		if found != nil {
			class := flawClass{found.kind, found.mild}
			if flaws[class]++; flaws[class] <= policy.MaxRemarks {
				c.reportFlaw(&r, found)
			}
			if !found.live {
				continue
			}
		}
		if r.kind == pathRule {
			usable := c.anchorPath(&r, &specs[0])
			specs = specs[1:]
			if !usable && !c.reportUnusable(&r) {
				continue
			}
			if r.path.negated {
				exceptions++
				c.applyException(&r, c.rules[first:], exceptions)
				continue
			}
			c.usePath(&r, !anchors.misses(&r))
		}
		c.rules = append(c.rules, r)
	}
	anchors.finish()
	return specs
}

func (c *config) reportFlaw(r *rule, found *flaw) {
	message, remedy := found.message, policy.Remedy{}
	switch {
	case found.fixed != "":
		advice := " Write " + quote(found.fixed) + "."
		if c.lists(r.Parent, found.fixed) {
			advice = " Remove it: " + quote(found.fixed) + " is listed too."
		}
		message, remedy = message+advice, c.rewrite(r.setting, found.fixed)
		remedy.Choice = found.choice
	case len(found.parts) > 1:
		remedy = policy.Edit("Write one rule for each alternative", r.layer.Path,
			syntax.Replace{Node: r.Node, Value: found.parts[0]}, syntax.Append{Path: r.Path(), Values: syntax.Values(found.parts[1:])})
	default:
		remedy = r.removal().AsChoice()
	}
	c.ignore(found.kind, r.at(), message, remedy).Mild = found.mild
}

// reportUnusable reports whether the rule still guards its literal path.
func (c *config) reportUnusable(r *rule) bool {
	effect := "it guards only the path spelled exactly so"
	if r.list == policy.Allow {
		effect = "it allows nothing"
	}
	c.ignore(policy.MalformedRule, r.at(), "The path has an unclosed `[` or ends in a backslash, so it is no pattern and "+effect+". Close the bracket, or escape it as `\\[`.")
	return r.list != policy.Allow
}

func (c *config) applyException(negation *rule, earlier []rule, count int) {
	if count > MaxExceptions+1 {
		return
	}
	matters := false
	for i := range earlier {
		switch r := &earlier[i]; {
		case r.path == nil || r.tool != negation.tool:
		case count > MaxExceptions:
			r.path.doubt, matters = "its list has more ! rules than sbx-ls follows", true
		case r.path.exempt(negation.path):
			matters = true
		}
	}
	if !matters {
		c.ignore(policy.NeverMatches, negation.at(), "This `!` rule exempts nothing. It acts only on earlier "+negation.tool+
			" rules of the same list with a relative path, and cannot reopen anything inside a folder that is blocked whole. Move it below the rule that it narrows, or narrow that rule.",
			negation.removal().AsChoice())
	}
}

// usePath hands a rule's path to the checks that all formats share.
func (c *config) usePath(r *rule, asMeant bool) {
	use := policy.PathUse{Spelled: r.spec, Meant: r.path.Base, Glob: true, Origin: r.at()}
	switch {
	case !asMeant:
	case r.list == policy.Allow && r.tool == toolEdit:
		use.Role = policy.GrantsWrite
	case r.list == policy.Allow:
		use.Role = policy.GrantsRead
	case r.tool == toolEdit:
		use.Role = policy.DeniesWrite
	default:
		use.Role = policy.DeniesRead
	}
	c.policy.Paths = append(c.policy.Paths, use)
}

// reportArgumentless finds deny and ask rules that lack the wildcard which their command always needs.
func (c *config) reportArgumentless() {
	for _, r := range c.blockers {
		if r.kind != commandRule || !needsArguments(r.spec) || c.commandRule(r.list, r.spec+" "+policy.Anything) != nil ||
			c.commandRule(policy.Deny, r.spec+" "+policy.Anything) != nil {
			continue
		}
		fixed := toolBash + "(" + r.spec + " *)"
		found := c.ignore(policy.NeverMatches, r.at(), "Without a `*` this matches exactly "+quote(r.spec)+", and not the same command with further arguments. Write "+
			quote(fixed)+".", c.rewrite(r.setting, fixed))
		found.Mild, found.Live = strings.HasPrefix(r.spec, "git "), true
	}
}

func needsArguments(command string) bool {
	switch command {
	case "rm", "rm -r", "rm -rf", "rm -fr", "sudo", "curl", "wget", "ssh", "scp", "rsync", "nc", "dd", "chmod", "chown", "kill",
		"docker", "kubectl", "terraform", "aws", "gcloud", "gh", "npm", "git", "git push", "git push -f", "git push --force",
		"git push --force-with-lease", "git reset --hard", "git commit --no-verify", "git commit -n":
		return true
	}
	return false
}

// reportPipelines finds the deny and ask rules that span several commands, unless another rule stops
// one of those anyway. It is mild, as users report that the whole line is matched too.
func (c *config) reportPipelines() {
	searches := 0
	for _, r := range c.blockers {
		if r.kind != commandRule || !joinsCommands(r.spec) || !strings.Contains(r.spec, "*") || strings.Contains(r.Text, ":* ") {
			continue
		}
		parts := strings.FieldsFunc(r.spec, func(c rune) bool { return c == '|' || c == '&' || c == ';' })
		if searches++; searches > maxAlike || !slices.ContainsFunc(parts, func(part string) bool { return c.stops(r.list, part) }) {
			c.ignore(policy.NeverMatches, r.at(), spansCommands).Mild = true
		}
	}
}

// stops reports whether a rule at least as strict as list matches the commands of a pattern.
func (c *config) stops(list policy.Verdict, pattern string) bool {
	command := squeeze(strings.ReplaceAll(pattern, "*", " "+policy.Anything+" "))
	return c.commandRule(policy.Deny, command) != nil || c.commandRule(list, command) != nil
}
