package lsp

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/analysis"
	"github.com/sbx-ls/sbx-ls/policy"
)

const commandPrefix = "sbx-ls."

// command is one name of workspace/executeCommand. docs/language-server.md has their contracts,
// and package remote lists those that may be repeated.
type command struct {
	name string
	// acts means that it runs a program or writes a file, which a restricted client forbids.
	acts    bool
	execute func(*invocation) (any, error)
}

func commands() []command {
	return []command{
		reads("explain", lengthy("Working out the permissions", (*invocation).explain)),
		reads("sbpl", lengthy("Making the Seatbelt profile", (*invocation).sbpl)),
		reads("can", (*invocation).can),
		reads("posture", (*invocation).posture),
		reads("files", lengthy("Looking through the workspace", (*invocation).files)),
		reads("tasks", (*invocation).tasks),
		reads("show", (*invocation).show),
		reads("fixAll", (*invocation).fixAll),
		reads("fileRead", (*invocation).fileRead),
		reads("fileLocate", (*invocation).fileLocate),
		acts("diff", lengthy("Comparing permissions", (*invocation).diff)),
		acts("run", (*invocation).run),
		acts("runTyped", (*invocation).runTyped),
		acts("prepareGrant", (*invocation).prepareGrant),
		acts("fileWrite", (*invocation).fileWrite),
		acts("summarize", (*invocation).summarize),
		acts("trust", (*invocation).trust),
		acts("harden", (*invocation).harden),
		acts("audit", (*invocation).audit),
		acts("addRoot", (*invocation).addRoot),
	}
}

func reads[R any](name string, execute func(*invocation) (R, error)) command {
	return command{name: name, execute: func(c *invocation) (any, error) { return execute(c) }}
}

func acts[R any](name string, execute func(*invocation) (R, error)) command {
	acting := reads(name, execute)
	acting.acts = true
	return acting
}

// done is the result of a command that has nothing to say.
type done struct{}

func commandNames() (names []string) {
	for _, known := range commands() {
		names = append(names, commandPrefix+known.name)
	}
	return names
}

// argument is the one object that commands take. Each reads the fields that it needs.
type argument struct {
	URI string `json:"uri,omitzero"`
	choice
	Workspace string `json:"workspace,omitzero"`

	Format string `json:"format,omitzero"`
	View   string `json:"view,omitzero"`
	Rev    string `json:"rev,omitzero"`
	Op     string `json:"op,omitzero"`
	Target string `json:"target,omitzero"`

	Command []string `json:"command,omitzero"`
	Harden  bool     `json:"harden,omitzero"`
	Show    bool     `json:"show,omitzero"`
	Grant   string   `json:"grant,omitzero"`

	Scope    files.Scope     `json:"scope,omitzero"`
	Kind     files.GuardKind `json:"kind,omitzero"`
	Content  *string         `json:"content,omitzero"`
	IfDigest string          `json:"ifDigest,omitzero"`
	Path     string          `json:"path,omitzero"`
}

// command is how a lens or an action has the client call us with the argument.
func (a argument) command(title, name string) protocol.Command {
	return protocol.Command{Title: title, Command: commandPrefix + name, Arguments: []protocol.LSPAny{encode(a)}}
}

// invocation is one call of a command.
type invocation struct {
	*server
	argument
	ctx  context.Context
	view *view
	// progressToken is the one that came with the request, if any.
	progressToken protocol.ProgressToken
}

func (s *server) executeCommand(ctx context.Context, v *view, params *protocol.ExecuteCommandParams) (any, error) {
	index := slices.Index(commandNames(), params.Command)
	if index < 0 {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "unknown command %q", params.Command)
	}
	if len(params.Arguments) != 1 {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "%s takes one object as its argument", params.Command)
	}
	given, err := decode[argument](params.Arguments[0])
	if err != nil {
		return nil, err
	}
	chosen, v := commands()[index], s.settled(v)
	if chosen.acts && v.settings.Restricted {
		return nil, errRestricted
	}
	return chosen.execute(&invocation{s, *given, ctx, v, params.WorkDoneToken})
}

// absolute reads a file URI or an absolute path.
func (c *invocation) absolute(field, given string) (string, error) {
	native := c.localPath(given)
	if !filepath.IsAbs(native) {
		return "", jsonrpc2.Errorf(jsonrpc2.InvalidParams, "%s must be a file URI or an absolute path, not %q", field, given)
	}
	return files.FromNative(native), nil
}

// target returns the file or folder of the argument's uri, and the settings with the argument
// laid over them.
func (c *invocation) target() (name string, selection analysis.Selection, err error) {
	if selection, err = c.over(c.view.settings.choice).selection(); err != nil {
		return "", selection, err
	}
	if c.Workspace != "" {
		if selection.Dir, err = c.absolute("workspace", c.Workspace); err != nil {
			return "", selection, err
		}
	}
	name, err = c.absolute("uri", c.URI)
	return name, selection, err
}

// subjects loads the policy of the argument's file, or each that is in force in its folder.
func (c *invocation) subjects() ([]*analysis.Subject, error) {
	name, selection, err := c.target()
	if err != nil {
		return nil, err
	}
	if c.view.machine.Files.Kind(name) == files.Folder {
		selection.Cwd = name
		if selection.Agent != "" && selection.Agent != policy.Codex {
			selection.Profile = ""
		}
		return analysis.Select(c.view.machine, selection)
	}
	var file *analysis.File
	if c.choice == (choice{}) && c.Workspace == "" {
		file, err = c.view.file(name)
	} else {
		file, err = c.view.open(name, selection)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", files.Native(name), err)
	}
	return []*analysis.Subject{file.Subject}, nil
}

// subject is subjects for a question that needs a single policy.
func (c *invocation) subject() (*analysis.Subject, error) {
	subjects, err := c.subjects()
	if err != nil {
		return nil, err
	}
	if len(subjects) > 1 {
		return nil, fmt.Errorf("several agents are configured here: choose one of %v with the setting `agent`", subjects[0].ConfiguredAgents())
	}
	return subjects[0], nil
}
