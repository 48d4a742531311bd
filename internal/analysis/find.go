package analysis

import (
	"context"
	"fmt"
	"path"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// Find returns the files that the paths name, and the configs below those that are folders.
func Find(ctx context.Context, m *format.Machine, paths []string) ([]string, error) {
	var found []string
	for _, name := range paths {
		switch kind := m.Files.Kind(name); {
		case kind == files.Missing:
			return nil, fmt.Errorf("%s does not exist", files.Native(name))
		case kind != files.Folder || isOurs(m, name):
			found = append(found, name)
		default:
			found = findBelow(ctx, m, name, found)
		}
	}
	return found, ctx.Err()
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
		case entry.Kind == files.Folder && entry.Name != ".git" && entry.Name != "node_modules":
			found = findBelow(ctx, m, name, found)
		}
	}
	return found
}
