package policy

import (
	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/internal/text"
)

// Origin is where a rule or value comes from: a range of a file, or something with a name.
type Origin struct {
	// File is nil unless the origin is in a file.
	File *files.File
	Span text.Span
	// Node is the value there, if the file is TOML or JSON.
	Node *syntax.Node
	// Name describes any other origin as a preview shows it: "default", "built in",
	// "-c sandbox_mode", "$SBX_READ".
	Name string
}

// The origins that no user wrote. Default can be changed by a setting, and BuiltIn mostly cannot.
var (
	Default = Origin{Name: "default"}
	BuiltIn = Origin{Name: "built in"}
	// Ours marks what sbx-ls adds to the agent's policy when it runs a command.
	Ours = Origin{Name: "sbx-ls"}
)

// Path returns the origin's file, or "".
func (o Origin) Path() string {
	if o.File == nil {
		return ""
	}
	return o.File.Path
}

// Line returns the origin's line, counted from one, or zero.
func (o Origin) Line() int {
	if o.File == nil {
		return 0
	}
	return o.File.Lines().Line(o.Span.Start) + 1
}

// Key returns the name of the key that the origin stands under, or "".
func (o Origin) Key() string {
	node := o.Node
	for node != nil && node.Parent.Is(syntax.Array) {
		node = node.Parent
	}
	if node == nil {
		return ""
	}
	return node.Key
}
