package claude

import (
	"slices"

	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

const (
	modeDefault     = "default"
	modeAcceptEdits = "acceptEdits"
	modePlan        = "plan"
	modeAuto        = "auto"
	modeDontAsk     = "dontAsk"
	modeBypass      = "bypassPermissions"
	modeDelegate    = "delegate"
)

// mode is what happens to the calls that no rule settles.
type mode struct {
	policy.Setting
	// noPrompts is the setting that turns every prompt into a refusal, or nil.
	noPrompts *policy.Origin
}

// outcome is a verdict, and a clause that explains it.
type outcome struct {
	verdict policy.Verdict
	why     string
	origin  policy.Origin
}

func (c *config) chooseMode() {
	m := &c.mode
	switch c.access {
	case format.ReadOnly:
		m.Setting = policy.Setting{Value: modeDefault, Origin: c.access.Origin()}
	case format.Current:
		m.Setting = policy.Setting{Value: modeAcceptEdits, Origin: c.access.Origin()}
	case format.FullAccess:
		m.Setting = policy.Setting{Value: modeBypass, Origin: c.access.Origin()}
	default:
		m.Setting = c.configuredMode()
		if s := c.anyTrue("permissions", "denyInsteadOfPrompting"); s.exists() {
			m.noPrompts = new(s.at())
		}
	}
	if m.Value == modeDontAsk {
		m.noPrompts = &m.Origin
	}
	c.policy.Mode = m.Setting
	order := []string{modePlan, modeDontAsk, modeDefault, modeDelegate, modeAcceptEdits, modeAuto, modeBypass}
	c.policy.Approval = policy.Approval{Setting: m.Setting, Leniency: slices.Index(order, m.Value)}
}

func (c *config) configuredMode() policy.Setting {
	s := c.top("permissions", "defaultMode")
	name := s.AsString()
	known := catalogue().Find("permissions", "defaultMode").Value(name)
	if known == nil {
		return policy.Setting{Value: modeDefault, Origin: policy.Default}
	}
	if ban := c.modeBan(name); ban.exists() {
		found := c.ignore(policy.Overridden, s.at(), "The mode "+quote(name)+" is turned off by "+quote(ban.Key)+
			", so Claude Code starts in the default mode. Remove one of the two.", s.removal().AsChoice())
		blame(found, ban, "turned off here")
		return policy.Setting{Value: modeDefault, Origin: ban.at()}
	}
	return policy.Setting{Value: known.Name, Origin: s.at()}
}

// modeBan returns the setting that puts a mode out of reach.
func (c *config) modeBan(name string) setting {
	disables := func(s setting) bool { return s.Text == "disable" }
	switch name {
	case modeBypass:
		return c.find(disables, "permissions", "disableBypassPermissionsMode")
	case modeAuto:
		if ban := c.find(disables, "disableAutoMode"); ban.exists() {
			return ban
		}
		return c.find(disables, "permissions", "disableAutoMode")
	}
	return setting{}
}

// prompt is the outcome of a call that needs an answer.
func (m mode) prompt(why string, origin policy.Origin) outcome {
	if m.noPrompts != nil {
		return outcome{policy.Deny, why + ", and prompts are turned into refusals", origin}
	}
	return outcome{policy.Ask, why, origin}
}

// unmatched is the outcome of a call that no rule matches and that is not free in every mode.
func (m mode) unmatched() outcome {
	switch m.Value {
	case modeBypass:
		return outcome{policy.Allow, "bypassPermissions passes whatever no rule stops", m.Origin}
	case modeAuto:
		return outcome{policy.Unknown, "no rule matches, so the auto mode's classifier decides", m.Origin}
	case modeDelegate:
		return outcome{policy.Unknown, "no rule matches, and the delegate mode is not documented", m.Origin}
	}
	if m.noPrompts != nil {
		return m.prompt("no rule allows it", *m.noPrompts)
	}
	return m.prompt("no rule allows it", m.Origin)
}
