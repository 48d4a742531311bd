package claude

import (
	"slices"
	"strconv"

	"github.com/sbx-ls/sbx-ls/internal/secret"
	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/policy"
)

// ignore records a setting that does not do what it says. The result is valid until the next call.
func (c *config) ignore(kind policy.IgnoredKind, origin policy.Origin, message string, remedies ...policy.Remedy) *policy.Ignored {
	p := c.policy
	p.Ignored = append(p.Ignored, policy.Ignored{Kind: kind, Remark: policy.Remark{Origin: origin, Message: message, Remedies: remedies}})
	return &p.Ignored[len(p.Ignored)-1]
}

// blame names the other setting involved. One that is not in the repository makes the remark local.
func blame(found *policy.Ignored, cause setting, note string) {
	found.Cause, found.CauseNote = cause.at(), note
	found.Local = found.Local || cause.layer.File != found.Origin.File && !cause.layer.inRepo()
}

func (c *config) note(origin policy.Origin, sentence string) {
	c.policy.Notes = append(c.policy.Notes, policy.Note{Text: sentence, Origin: origin})
}

// noteAtRun is for where a run is stricter than Claude Code.
func (c *config) noteAtRun(origin policy.Origin, sentence string) {
	c.policy.Notes = append(c.policy.Notes, policy.Note{Text: sentence, Origin: origin, AtRun: true})
}

// longestQuote is the most characters of a user's text that a message repeats.
const longestQuote = 80

// shown makes a user's text fit for a message.
func shown(value string) string {
	value = text.Printable(secret.Redact(value))
	if len(value) > longestQuote {
		if runes := []rune(value); len(runes) > longestQuote {
			return string(runes[:longestQuote]) + "…"
		}
	}
	return value
}

func quote(value string) string { return "`" + shown(value) + "`" }

// andMore ends the one message that stands for several alike.
func andMore(count int, what string) string {
	if count == 0 {
		return ""
	}
	return " The same holds for " + strconv.Itoa(count) + " more " + what + "."
}

func (s setting) removal() policy.Remedy {
	return s.at().Removal()
}

// rewrite returns the remedy that gives an element other text, or removes it if its array has that already.
func (c *config) rewrite(s setting, fixed string) policy.Remedy {
	if c.lists(s.Parent, fixed) {
		return policy.Edit("Remove it, as "+quote(fixed)+" is listed too", s.layer.Path, syntax.Remove{Node: s.Node})
	}
	return policy.Edit("Write "+quote(fixed), s.layer.Path, syntax.Replace{Node: s.Node, Value: fixed})
}

// scansBeforeIndex is about as many scans of an array as indexing it costs.
const scansBeforeIndex = 16

// lists reports whether an array holds a string.
func (c *config) lists(array *syntax.Node, value string) bool {
	if c.scans++; c.scans <= scansBeforeIndex {
		return slices.ContainsFunc(array.Children, func(element *syntax.Node) bool { return element.Text == value })
	}
	if c.listed == nil {
		c.listed = map[*syntax.Node]map[string]bool{}
	}
	if c.listed[array] == nil {
		c.listed[array] = make(map[string]bool, len(array.Children))
		for _, element := range array.Elements() {
			c.listed[array][element.Text] = true
		}
	}
	return c.listed[array][value]
}
