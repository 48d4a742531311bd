package claude

import (
	"path"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
	"github.com/sbx-ls/sbx-ls/schema"
)

// screenScopes drops, and reports, every value that Claude Code does not read where it stands.
func (c *config) screenScopes() {
	for _, l := range c.layers {
		c.screenKeys(l, catalogue(), l.Root())
		if l.inRepo() {
			c.screenRepoValues(l)
		}
		if l.managed() {
			c.screenPrograms(l)
		}
		for _, problem := range l.Problems {
			if l.managed() && (problem.Kind == schema.WrongType || problem.Kind == schema.BadValue) {
				c.drop(setting{l, problem.Value})
			}
		}
	}
	c.applyLocks()
}

func (c *config) screenKeys(l *layer, entry *schema.Node, table *syntax.Node) {
	for _, member := range table.Members() {
		key, s := entry.Key(member.Key), setting{l, member}
		switch {
		case key.Has("managed") && !l.managed():
			c.dropKey(s, "is read only from managed settings", "An administrator can set it in "+managedDir(c.Machine)+"/"+managedName+".")
		case key.Has("nonrepo") && l.inRepo():
			c.dropKey(s, "is not read from project or local settings", "Move it to your user settings, "+c.userFile()+".")
		case key.Has("unshared") && l.Role == format.Project:
			c.dropKey(s, "is not read from a project's shared settings", "Move it to "+localName+" or to "+c.userFile()+".")
		case key.Has("global"):
			c.ignore(policy.WrongLayer, s.atKey(), quote(member.Key)+" is documented as a key of ~/.claude.json, so it may have no effect here. Set it with /config.").Mild = true
		case key.Has(schema.TagSandbox):
			c.screenKeys(l, key, member)
		}
	}
}

func (c *config) screenPrograms(l *layer) {
	for _, key := range [...]string{"bwrapPath", "socatPath"} {
		if s := c.get(l, "sandbox", key); s.Is(syntax.String) && !path.IsAbs(s.Text) {
			c.ignore(policy.MalformedRule, s.at(), "Claude Code drops a relative "+quote(key)+", and looks for the program on the PATH. Write an absolute path.")
		}
	}
}

func (c *config) userFile() string { return c.Abbreviate(userPath(c.Machine)) }

func (c *config) dropKey(s setting, fact, advice string) {
	c.drop(s)
	if !s.IsFalse() || s.Key == "useAutoModeDuringPlan" || strings.HasPrefix(s.Key, "sync") {
		message := quote(strings.Join(s.Path(), ".")) + " " + fact + ", so Claude Code ignores it here. " + advice
		c.ignore(policy.WrongLayer, s.atKey(), message, s.removal().AsChoice())
	}
}

// screenRepoValues drops the values that a repository may not choose, under keys that it may set.
func (c *config) screenRepoValues(l *layer) {
	if s := c.get(l, "permissions", "defaultMode"); s.exists() && (s.Text == modeAuto || s.Text == modeBypass) {
		since := "2.1.257"
		if s.Text == modeAuto {
			since = "2.1.142"
		}
		c.drop(s)
		c.ignore(policy.WrongLayer, s.at(), "Since "+since+" Claude Code ignores the mode "+quote(s.Text)+
			" in project and local settings. Set it in your user settings, "+c.userFile()+", or pass --permission-mode.",
			policy.Edit(`Write "acceptEdits"`, l.Path, syntax.Replace{Node: s.Node, Value: modeAcceptEdits}).AsChoice(), s.removal().AsChoice())
	}
	for _, list := range [...]string{"files", "envVars"} {
		for _, entry := range c.get(l, "sandbox", "credentials", list).Elements() {
			if mode := entry.Get("mode"); mode != nil && mode.Text == "mask" {
				c.drop(setting{l, entry})
				c.ignore(policy.WrongLayer, l.At(mode), "Claude Code ignores a `mask` entry in project and local settings, so commands see the real secret. "+
					"Write \"deny\", or move the entry to your user settings.",
					policy.Edit(`Write "deny"`, l.Path, syntax.Replace{Node: mode, Value: "deny"}).AsChoice())
			}
		}
	}
}
