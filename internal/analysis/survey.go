package analysis

import (
	"context"
	"path"

	"github.com/sbx-ls/sbx-ls/files"
)

// MaxSurveyed is how many entries of a workspace a preview looks at, nearest the top first.
const MaxSurveyed = 50_000

// maxListed is how many files a preview lists under one heading.
const maxListed = 300

// isBulk reports whether a folder is one that tools fill, which walks do not enter.
func isBulk(name string) bool { return name == ".git" || name == "node_modules" }

// survey visits what is below dir, level by level, and enters the folders for which visit says so.
func survey(ctx context.Context, dir string, visit func(name string, kind files.Kind) (enter bool)) {
	seen := 0
	for queue := []string{dir}; len(queue) > 0 && seen < MaxSurveyed && ctx.Err() == nil; queue = queue[1:] {
		for _, entry := range files.Scan(queue[0]) {
			seen++
			if name := path.Join(queue[0], entry.Name); visit(name, entry.Kind) && entry.Kind == files.Folder && !isBulk(entry.Name) {
				queue = append(queue, name)
			}
		}
	}
}
