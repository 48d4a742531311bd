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
)

const commandPrefix = "sbx-ls."

// command is one name of workspace/executeCommand. docs/language-server.md has their contracts.
type command struct {
	name string
	// acts means that it runs a program or writes a file, which a restricted client forbids.
	acts    bool
	execute func(*invocation) (any, error)
}

func commands() []command {
	return []command{
		{"sbpl", false, (*invocation).sbpl},
		{"can", false, (*invocation).can},
	}
}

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

	Op     string `json:"op,omitzero"`
	Target string `json:"target,omitzero"`
}

// invocation is one call of a command.
type invocation struct {
	*server
	ctx  context.Context
	view *view
	argument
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
	chosen := commands()[index]
	if chosen.acts && v.settings.Restricted {
		return nil, errRestricted
	}
	return chosen.execute(&invocation{s, ctx, v, *given})
}

// absolute reads a file URI or an absolute path.
func (c *invocation) absolute(field, given string) (string, error) {
	native := c.localPath(given)
	if !filepath.IsAbs(native) {
		return "", jsonrpc2.Errorf(jsonrpc2.InvalidParams, "%s must be a file URI or an absolute path, not %q", field, given)
	}
	return files.FromNative(native), nil
}

// selection is the settings with the argument laid over them.
func (c *invocation) selection() (analysis.Selection, error) {
	selection, err := c.over(c.view.settings.choice).selection()
	if err == nil && c.Workspace != "" {
		selection.Dir, err = c.absolute("workspace", c.Workspace)
	}
	return selection, err
}

// subject loads the policy that the argument's uri stands for.
func (c *invocation) subject() (*analysis.Subject, error) {
	path, err := c.absolute("uri", c.URI)
	if err != nil {
		return nil, err
	}
	selection, err := c.selection()
	if err != nil {
		return nil, err
	}
	if c.view.machine.Files.Kind(path) == files.Folder {
		selection.Cwd = path
		return analysis.SelectOne(c.view.machine, selection)
	}
	var file *analysis.File
	if c.choice == (choice{}) && c.Workspace == "" {
		file, err = c.view.file(path)
	} else {
		file, err = c.view.open(path, selection)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", files.Native(path), err)
	}
	return file.Subject, nil
}

type textResult struct {
	Text string `json:"text"`
}

func (c *invocation) sbpl() (any, error) {
	subject, err := c.subject()
	if err != nil {
		return nil, err
	}
	profile, err := subject.SBPL()
	return textResult{profile}, err
}

func (c *invocation) can() (any, error) {
	subject, err := c.subject()
	if err != nil {
		return nil, err
	}
	target := c.Target
	if c.Op == "read" || c.Op == "write" {
		target = c.localPath(target)
	}
	answer, err := subject.Can(c.Op, target)
	if answer.Origin != nil {
		answer.Origin.File = c.clientPath(answer.Origin.File)
	}
	return answer, err
}
