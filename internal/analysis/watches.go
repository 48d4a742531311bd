package analysis

import (
	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// Watch is a set of files that an editor should report changes to.
type Watch struct {
	// Dir is where Glob starts, or "" for every workspace folder.
	Dir, Glob string
}

// Watches covers the usual places of layers. It only makes a change show sooner: whether an
// answer is still true is for Snapshot.Refresh to say.
func Watches(m *format.Machine) []Watch {
	watches := []Watch{
		{Glob: "**/.codex/*.toml"},
		{Glob: "**/.codex/rules/*.rules"},
		{Glob: "**/.claude/settings*.json"},
		{Glob: "**/*sandbox*.json"},
		{Glob: "**/*srt-settings.json"},
	}
	for _, watch := range []Watch{{m.CodexHome(), "*.toml"}, {m.ClaudeHome(), "settings*.json"}} {
		if m.Files.Kind(watch.Dir) == files.Folder {
			watches = append(watches, watch)
		}
	}
	return watches
}
