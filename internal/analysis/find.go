package analysis

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// Find returns the files that the paths name, and the configs below those that are folders.
func Find(ctx context.Context, m *format.Machine, paths []string) ([]string, error) {
	var found []string
	for _, name := range paths {
		switch kind := m.Files.Kind(name); {
		case kind != files.Missing && isOurs(m, name):
			found = append(found, name)
		case kind == files.Folder:
			found = findBelow(ctx, m, name, found)
		default:
			if err := whyUnread(m, name); err != nil {
				return nil, err
			}
			found = append(found, name)
		}
	}
	return found, ctx.Err()
}

// whyUnread says why a file that the user named cannot be read, if it cannot.
func whyUnread(m *format.Machine, name string) error {
	switch _, err := m.Files.Read(name); {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s does not exist", files.Native(name))
	case err != nil:
		return fmt.Errorf("cannot read %s: %w", files.Native(name), err)
	}
	return nil
}

func isOurs(m *format.Machine, name string) bool {
	known, _ := recognize(m, name)
	return known != nil
}

func findBelow(ctx context.Context, m *format.Machine, dir string, found []string) []string {
	for _, entry := range files.Scan(dir) {
		name := path.Join(dir, entry.Name)
		switch {
		case ctx.Err() != nil:
			return found
		case isOurs(m, name):
			found = append(found, name)
		case entry.Kind == files.Folder && !isBulk(entry.Name):
			found = findBelow(ctx, m, name, found)
		case entry.Kind == files.Link && (entry.Name == ".codex" || entry.Name == ".claude") && !passesLink(m, dir):
			found = findBelow(ctx, m, name, found)
		}
	}
	return found
}

// passesLink reports whether dir is reached through an agent's folder that is a link. The walk
// enters such a link, as the agent would, but never a second one, which could make a loop.
func passesLink(m *format.Machine, dir string) bool {
	for parent := range files.Parents(dir) {
		if base := path.Base(parent); (base == ".codex" || base == ".claude") && m.Files.IsLink(parent) {
			return true
		}
	}
	return false
}
