// Package format is the contract between the agents' formats and everything above them, and the
// parts of loading that they share. A new agent is one package that implements Format.
package format

import (
	"fmt"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/policy"
)

// Format reads one agent's files. Its methods touch the disk only through Machine.Files, never
// run a program, and run on every keystroke.
type Format interface {
	Agent() policy.Agent
	// Recognize reports whether a file is this format's, by its place and, where the name is
	// ambiguous, its content. It must turn down other names without touching the disk.
	Recognize(m *Machine, path string) (Place, bool)
	// Configured reports whether the agent has any file that applies in a folder.
	Configured(m *Machine, dir string) bool
	// Load merges the layers and lowers them. Trouble with the files goes into Policy.Faults;
	// an error means that the request itself is wrong, such as a flag that the format lacks.
	Load(r Request) (*Config, error)
}

// Place is where a recognised file stands.
type Place struct {
	// Project is the folder that the file configures, or "" for one that applies everywhere.
	Project string
}

// Request chooses a policy.
type Request struct {
	*Machine
	// Dir is the resolved folder that the agent starts in, or policy.NoWorkspace.
	Dir string
	// Focus is a recognised file that is being checked or previewed. It becomes a layer even if
	// the agent would not apply it (another copy, an untrusted project, an unselected profile),
	// and is then marked Assumed.
	Focus string
	// Config is the file that --config names. It is in force, whatever its name, and stands in
	// for the user's file unless it is recognised as some other kind.
	Config  string
	Profile string
	// Overrides are the key=value arguments of -c.
	Overrides []string
	Access    AccessMode
}

// AccessMode overrides what the files say about the sandbox and approvals.
type AccessMode string

// The access modes. With none, the config decides.
const (
	ReadOnly   AccessMode = "read-only"
	Current    AccessMode = "current"
	FullAccess AccessMode = "full-access"
)

// ParseAccessMode accepts the exact names and "", so that a misspelling never grants anything.
func ParseAccessMode(name string) (AccessMode, error) {
	switch mode := AccessMode(name); mode {
	case "", ReadOnly, Current, FullAccess:
		return mode, nil
	}
	return "", fmt.Errorf("unknown access mode %q: use read-only, current or full-access", name)
}

// Config is a policy with the files that it came from.
type Config struct {
	Policy *policy.Policy
	// Layers are the files that exist, lowest first, whether or not they are applied.
	Layers []*Layer
	// Assistant is the format's help with these very files. It may implement any of Completer,
	// TextCompleter, Describer, Referencer, Granter, Hardener and Latent.
	Assistant any
}

// Layer returns the layer of a file, or nil. For Request.Focus and Request.Config it is never
// nil, and its Path is spelled as they are.
func (c *Config) Layer(path string) *Layer {
	for _, layer := range c.Layers {
		if layer.Path == path {
			return layer
		}
	}
	return nil
}

// Suggestion is a completion that no catalogue can list.
type Suggestion struct {
	// Text is the whole decoded key or string.
	Text   string
	Detail string
	// Partial means that the user will go on typing inside the string.
	Partial bool
}

// Completer adds to the catalogue's completions: profile names, or the inside of a rule.
type Completer interface {
	// Complete is given the keys above the cursor, whether a key is being typed there rather
	// than a value, and the decoded text typed so far.
	Complete(layer *Layer, keys []string, onKey bool, typed string) []Suggestion
}

// TextCompleter completes in a file that is neither TOML nor JSON.
type TextCompleter interface {
	// CompleteText returns suggestions that each replace span, as they are.
	CompleteText(layer *Layer, offset int) (span text.Span, suggestions []Suggestion)
}

// Describer adds to the catalogue's hover.
type Describer interface {
	// Describe says what the key or value at offset does here. Node is nil in a file that is
	// neither TOML nor JSON. A zero Description adds nothing.
	Describe(layer *Layer, node *syntax.Node, offset int) Description
}

// Description is a hover's own part.
type Description struct {
	// Markdown holds users' text only through package markdown, and no secret.
	Markdown string
	// Covers, if set, has the hover list the existing files that the pattern covers.
	Covers *policy.Pattern
	// Span is what is described, if that is not the node.
	Span text.Span
}

// Referencer knows the names that a config defines, such as permission profiles.
type Referencer interface {
	// References returns where the name at node is defined and where it is used, in all layers.
	References(layer *Layer, node *syntax.Node) (definitions, uses []policy.Origin)
}

// Need is an access that a blocked command wanted.
type Need struct {
	// Op applies to each of Paths, which are resolved. If there are none, the need is Host.
	Op    policy.Op
	Paths []string
	// Host is "" if all that is known is that the command wanted the network.
	Host string
	Port int
	// Env are variables to set for commands, such as the place of a private cache.
	Env map[string]string
}

// Grant is the narrowest change that meets a Need.
type Grant struct {
	// Remedy edits the right layer, in the config's own syntax.
	Remedy policy.Remedy
	// Overrides are -c arguments with the same effect for one run, if the agent has them.
	Overrides []string
	// WhyNot may say, as a clause, why there is no grant and what the user can do instead.
	WhyNot string
}

// Granter writes grants. The caller chooses what is safe to ask for, and checks the outcome.
type Granter interface {
	Grant(need Need) (Grant, bool)
}

// Boundary is what hardening keeps from commands.
type Boundary struct {
	// HomePaths are literal and relative to home. WorkspaceGlobs are relative to the workspace.
	HomePaths, WorkspaceGlobs []string
	// EnvNames may hold *.
	EnvNames []string
	// Blocked and Asked are the leading words of commands.
	Blocked, Asked [][]string
}

// Hardener writes a Boundary into a config, in keys that the agent really honours there.
type Hardener interface {
	// Harden returns false if there is nothing to add.
	Harden(layer *Layer, boundary Boundary) (policy.Remedy, bool)
}

// Latent is for formats with settings that lie dormant until something else selects them. A fix
// counts as widening if it widens in any scenario.
type Latent interface {
	// Scenarios returns sets of Request.Overrides that each bring some such settings to life.
	Scenarios() [][]string
}
