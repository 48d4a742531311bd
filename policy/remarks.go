package policy

import (
	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/internal/text"
)

// Remark is what a format learnt about a setting while lowering it. Lint rules report it as it is.
type Remark struct {
	Origin Origin
	// Message says what is wrong, what the agent will do and what to write. It holds no secret.
	Message string
	// Cause is the other setting involved, if any, and CauseNote says what it does: "overridden here".
	Cause     Origin
	CauseNote string
	// Local means that it depends on this machine: its disk, OS, trust entries, or a user layer.
	Local    bool
	Remedies []Remedy
}

// MaxRemarks is how many remarks of one kind and weight are ever shown for a file. A format need record no more.
const MaxRemarks = 20_000

// Remedy is one way to settle a remark. Whether it widens the policy is found by trying it.
type Remedy struct {
	// Title is imperative, as in an editor's menu.
	Title string
	Edits []FileEdit
	// Choice marks a remedy that is not the one right edit, so it is never applied unasked.
	Choice bool
	// Caveat is what the user must be told of a hardening, beyond what it changes here.
	Caveat string
}

// FileEdit changes one file, which need not exist yet, by meaning or else by bytes.
type FileEdit struct {
	Path    string
	Changes []syntax.Change
	Text    []text.Edit
}

// Edit returns the remedy that makes changes to one file.
func Edit(title, path string, changes ...syntax.Change) Remedy {
	return Remedy{Title: title, Edits: []FileEdit{{Path: path, Changes: changes}}}
}

// AsChoice returns the remedy marked as a Choice.
func (r Remedy) AsChoice() Remedy {
	r.Choice = true
	return r
}

// FaultKind is how far a Fault reaches.
type FaultKind uint8

// The kinds of Fault.
const (
	// Malformed is a refusal for a file's syntax, types or keys. Its layer holds the details.
	Malformed FaultKind = iota
	// Refused is any other refusal to load: a rule across fields, an undefined name.
	Refused
	// CannotStart is a config that loads, but under which no command starts.
	CannotStart
	// RulesLost is a broken command rules file: the sandbox stands, but the rules do not apply.
	RulesLost
)

// Fault is a reason why the agent does not work with its files.
type Fault struct {
	Kind FaultKind
	Remark
	// Unread means that we could not read the file in full, so what it declares is not known.
	Unread bool
}

// IgnoredKind is why a setting does not do what it says.
type IgnoredKind uint8

// The kinds of Ignored.
const (
	// Overridden loses to another setting in a way that its author would not expect. A higher
	// layer simply setting the same key is a deliberate choice, and is not recorded.
	Overridden IgnoredKind = iota
	// Inert needs another setting, or another OS, to have any effect.
	Inert
	// WrongLayer may not be set in this file, or the agent never reads this file.
	WrongLayer
	// Untrusted is a project file that is not trusted, or a trust entry that cannot match.
	Untrusted
	// MalformedRule is skipped because the agent cannot parse it.
	MalformedRule
	// NeverMatches is well-formed, but matches nothing, or not what it appears to.
	NeverMatches
	// Unexpanded holds a variable or a ~ that the agent takes as plain text.
	Unexpanded
	// Shadowed always loses to a broader rule.
	Shadowed
	// Protected is a grant that a built-in protection defeats.
	Protected
)

// Ignored is a setting that loads and does not do what it says.
type Ignored struct {
	Kind IgnoredKind
	Remark
	// Mild is for a working setting whose effect its author may not expect.
	Mild bool
	// Live is for a setting that does have an effect, though not the one meant, so it is not greyed out.
	Live bool
}

// PathRole is what a config says about a path.
type PathRole uint8

// The roles of a PathUse.
const (
	Mentions PathRole = iota
	GrantsRead
	GrantsWrite
	DeniesRead
	DeniesWrite
)

// PathUse is one path as a file spells it and as the agent understands it.
type PathUse struct {
	Spelled string
	// Meant is where the agent takes it to be, before links are followed. For a glob it is the
	// folder that the wildcards start in.
	Meant string
	// Glob means that the agent treats the wildcards in Spelled as such.
	Glob bool
	Role PathRole
	// InKey means that the path is the key of Origin.Node, and not in its value.
	InKey  bool
	Origin Origin
}

// Rewrite returns the remedy that gives the origin's node another string, which is no secret.
func (o Origin) Rewrite(value string) Remedy {
	return Edit("Change to "+value, o.Path(), syntax.Replace{Node: o.Node, Value: value})
}

// Removal returns the remedy that deletes the origin's node.
func (o Origin) Removal() Remedy {
	return Edit("Remove this entry", o.Path(), syntax.Remove{Node: o.Node})
}

// ShadowedHost is the remark on an allowed host that a deny covers whole, where a deny always wins.
func ShadowedHost(allow, deny HostRule) Remark {
	remark := Remark{
		Origin: allow.Origin, Cause: deny.Origin, CauseNote: "denied here",
		Message: "This entry has no effect: `" + deny.String() + "` is denied, and a deny always wins. Narrow or remove the deny.",
	}
	if allow.Origin.Node != nil {
		remark.Remedies = []Remedy{allow.Origin.Removal().AsChoice()}
	}
	return remark
}
