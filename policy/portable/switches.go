package portable

import (
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

func (c *config) readSwitches() {
	c.read, c.write, c.network = c.permission("read"), c.permission("write"), c.permission("network")
	c.enabled = c.toggle(true, "sandbox", "enabled")
	if c.Access != "" {
		force := func(t *toggle, on bool) { t.on, t.origin = on, c.Access.Origin() }
		force(&c.read, true)
		force(&c.write, c.Access != format.ReadOnly)
		force(&c.network, c.Access != format.ReadOnly)
		force(&c.enabled, c.Access == format.Current || c.Access == format.ReadOnly && c.enabled.on)
	}
	switch {
	case !c.enabled.on:
		c.p.Mode = policy.Setting{Value: "no path limits", Origin: c.enabled.origin}
	case c.write.on:
		c.p.Mode = policy.Setting{Value: "read-write", Origin: c.write.origin}
	case c.read.on:
		c.p.Mode = policy.Setting{Value: "read-only", Origin: c.read.origin}
	default:
		c.p.Mode = policy.Setting{Value: "no file access", Origin: c.read.origin}
	}
}

func (c *config) toggle(absent bool, keys ...string) toggle {
	t := toggle{absent, strings.Join(keys, "."), policy.Default}
	if s := c.top(keys...); s.Is(syntax.Bool) {
		t.on, t.origin = s.IsTrue(), s.at()
	}
	return t
}

// permission reads a switch, which its SBX_ variable overrides. A value that is neither true nor
// false is refused, so that a misspelling never leaves an access on.
func (c *config) permission(key string) toggle {
	t, variable := c.toggle(false, "permissions", key), "SBX_"+strings.ToUpper(key)
	switch origin := (policy.Origin{Name: "$" + variable}); strings.ToLower(c.Getenv(variable)) {
	case "":
	case "true", "1", "yes", "on":
		t.on, t.origin = true, origin
	case "false", "0", "no", "off":
		t.on, t.origin = false, origin
	default:
		t.on, t.origin = false, origin
		c.refuse(policy.Remark{Origin: origin, Local: true, Message: origin.Name + " must be true or false."})
	}
	return t
}

// remarkSwitchedOff reports the lists that a switch makes void. Turning a switch off from above,
// in the local file, a variable or a flag, is a deliberate choice.
func (c *config) remarkSwitchedOff(key string, cause toggle, kind policy.IgnoredKind, message string) {
	for _, list := range c.lists(key) {
		if len(list.Children) == 0 || cause.origin != policy.Default && cause.origin.File != list.layer.File && cause.origin.File != c.layers[0].File {
			continue
		}
		turnOn := policy.Edit("Set "+cause.name+" to true", list.layer.Path, syntax.Set{Path: strings.Split(cause.name, "."), Value: true})
		ignored := c.ignore(kind, list.at(), message, turnOn.AsChoice())
		if cause.origin.File != nil {
			ignored.Cause, ignored.CauseNote = cause.origin, "turned off here"
		}
	}
}
