package preview

import (
	"strings"

	"github.com/sbx-ls/sbx-ls/policy"
)

// Secret is a credential file that the agent can read.
type Secret struct {
	Path string
	// What completes "it holds ...".
	What string
	// Readers is who can read it, if not both the file tools and shell commands.
	Readers string
	Origin  policy.Origin
}

// Posture is the policy in a few words, as for a status bar: "workspace-write · net off".
func Posture(p *policy.Policy) string {
	if fault := p.Blocker(); fault != nil && fault.Kind == policy.CannotStart {
		return "sandbox cannot start"
	} else if fault != nil {
		return "config does not load"
	}
	return p.Mode.Value + " · net " + p.Network.Mode.String()
}

// Summary is the policy in one line, as for a code lens.
func Summary(p *policy.Policy) string {
	parts := []string{Posture(p)}
	if p.Blocker() != nil {
		return parts[0]
	}
	switch {
	case p.Files.Unrestricted(policy.Write):
		parts = append(parts, "commands write everywhere")
	case p.Files.Unrestricted(policy.Read):
		parts = append(parts, "commands read everything")
	}
	if p.Approval.Value != "" && !strings.Contains(p.Mode.Value, p.Approval.Value) {
		parts = append(parts, "approval "+p.Approval.Value)
	}
	return strings.Join(parts, " · ")
}

func (b *builder) title() string {
	agent := b.policy.Agent.Title()
	if b.policy.Agent == policy.Portable {
		agent = "Portable sandbox"
	}
	return agent + " on " + b.policy.OS.Title() + ", in " + b.policy.Display(b.policy.Workspace)
}

func (b *builder) alerts() (rows []Row) {
	for _, fault := range b.policy.Faults {
		label := [...]string{policy.Malformed: "Does not load", policy.Refused: "Does not load", policy.CannotStart: "Cannot start", policy.RulesLost: "Rules lost"}[fault.Kind]
		text := sentence(fault.Message)
		if b.brief {
			return append(rows, row(label, words("this is only what the files declare."), fault.Origin))
		}
		rows = append(rows, row(label, text, fault.Origin))
	}
	if rows != nil {
		rows = append(rows, row("", words("What follows is only what the files declare.")))
	}
	for _, layer := range b.layers {
		if layer.Assumed {
			text := literal(b.policy.Display(layer.Path)).then(" is shown as if it applied, but ")
			rows = append(rows, row("Not in force", append(text, sentence(layer.Off)...).then(".")))
		}
	}
	if b.policy.OS == policy.Windows {
		rows = append(rows, row("Not verified", words("How the agent enforces this on Windows is not known.")))
	}
	return rows
}

func (b *builder) secrets(secrets []Secret) (rows []Row) {
	for _, found := range secrets {
		text := literal(b.policy.Describe(policy.Tree(found.Path))).alarming().then(": " + found.What)
		if found.Readers != "" {
			text = text.then(" (" + found.Readers + ")")
		}
		rows = append(rows, row("", text, found.Origin))
	}
	return rows
}

// ours lists our own exceptions apart from the agent's rules, so that nobody counts on them elsewhere.
func (b *builder) ours(enforced *policy.Policy) []Row {
	unwritable, hidden := &list{label: "Cannot write"}, &list{label: "Cannot read"}
	for _, rule := range enforced.Files {
		into := unwritable
		if rule.Ops&policy.Read != 0 {
			into = hidden
		}
		if rule.Origin == policy.Ours {
			into.add(literal(b.policy.Describe(rule.Pattern)).then(": "+rule.Why), rule.Origin)
		}
	}
	for _, step := range enforced.Environment {
		if step.Origin == policy.Ours {
			hidden.add(append(words("the variable "), literals(step.Names, ", ")...), step.Origin)
		}
	}
	return b.rows(unwritable, hidden)
}

func (b *builder) sources() (rows []Row) {
	for _, layer := range b.layers {
		text := literal(b.policy.Display(layer.Path))
		if layer.Off != "" {
			text = append(text.then(": not in force, as "), sentence(layer.Off)...)
		}
		rows = append(rows, row(string(layer.Role), text))
	}
	if rows == nil {
		return []Row{row("", words("none, so these are the agent's defaults"))}
	}
	return rows
}

func (b *builder) notes() (rows []Row) {
	for _, note := range b.policy.Notes {
		rows = append(rows, row("", sentence(note.Text), note.Origin))
	}
	return rows
}
