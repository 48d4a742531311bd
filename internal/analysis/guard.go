package analysis

import (
	"cmp"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// Guard returns guarded access to the files of the selected workspace and of Codex's home.
func Guard(m *format.Machine, selection Selection) files.Guard {
	return files.Guard{Workspace: cmp.Or(selection.Dir, selection.Cwd), CodexHome: m.CodexHome()}
}
