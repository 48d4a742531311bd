package analysis

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/preview"
	"github.com/sbx-ls/sbx-ls/internal/secret"
	"github.com/sbx-ls/sbx-ls/policy"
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

// SecretFiles returns the existing credential files of home and of the workspace.
func (s *Subject) SecretFiles(ctx context.Context) (found []preview.Secret) {
	disk := files.NewSnapshot()
	for _, place := range secret.HomePlaces() {
		switch name := path.Join(s.Request.Home, place.Path); disk.Kind(name) {
		case files.Regular:
			found = append(found, preview.Secret{Path: name, What: place.What})
		case files.Folder:
			survey(ctx, name, func(file string, kind files.Kind) bool {
				if kind != files.Folder && len(found) < maxListed && !isPublic(path.Base(file)) {
					found = append(found, preview.Secret{Path: file, What: place.What})
				}
				return path.Dir(file) == name
			})
		default:
		}
	}
	survey(ctx, s.Request.Dir, func(name string, kind files.Kind) bool {
		relative, _ := files.Below(name, s.Request.Dir)
		if place, ok := secret.InWorkspace(relative); ok && kind != files.Folder && len(found) < 2*maxListed {
			found = append(found, preview.Secret{Path: name, What: place.What})
		}
		return true
	})
	return found
}

// isPublic reports whether a file in a folder of credentials is known to hold none.
func isPublic(name string) bool {
	return strings.HasSuffix(name, ".pub") || strings.HasPrefix(name, "known_hosts") || name == "authorized_keys"
}

// ReadableSecrets returns the SecretFiles that the files do not keep from the agent.
func (s *Subject) ReadableSecrets(ctx context.Context) (readable []preview.Secret) {
	// Deciding touches each file, which the subject's own snapshot would then watch for good.
	disk := files.NewSnapshot()
	declared := *s.Policy
	declared.Faults = nil
	for _, found := range s.SecretFiles(ctx) {
		shell, tools := declared.Decide(disk, policy.Read, found.Path), declared.DecideTool(disk, policy.Read, found.Path)
		byShell, byTools := shell.Verdict >= policy.Unknown, tools.Verdict >= policy.Unknown
		switch found.Origin = shell.Origin; {
		case !byShell && !byTools:
			continue
		case !byTools:
			found.Readers = "by shell commands"
		case !byShell:
			found.Readers, found.Origin = "by the file tools", tools.Origin
		}
		readable = append(readable, found)
	}
	return readable
}

// FileAccess is what may be done with one entry of the workspace.
type FileAccess struct {
	// Path is relative to the workspace.
	Path   string `json:"path"`
	Folder bool   `json:"folder"`
	// Access is for shell commands: writable, read-only, write-only, hidden, asks or unknown.
	Access string `json:"access"`
	// Tools is the same for the agent's file tools, if they have rules of their own.
	Tools string             `json:"tools,omitzero"`
	From  preview.OriginData `json:"from"`
}

// WorkspaceAccess lists the top of the workspace, and what differs from its folder further down.
func (s *Subject) WorkspaceAccess(ctx context.Context) []FileAccess {
	listed := []FileAccess{}
	disk := files.NewSnapshot()
	declared := *s.Policy
	declared.Faults = nil
	folders := map[string]FileAccess{}
	survey(ctx, s.Request.Dir, func(name string, kind files.Kind) bool {
		entry := FileAccess{Folder: kind == files.Folder}
		entry.Path, _ = files.Below(name, s.Request.Dir)
		var origin policy.Origin
		entry.Access, origin = accessWord(disk, name, declared.Decide)
		if declared.Tools != nil {
			entry.Tools, _ = accessWord(disk, name, declared.DecideTool)
		}
		if parent := folders[path.Dir(name)]; (parent.Access != entry.Access || parent.Tools != entry.Tools) && len(listed) < maxListed {
			entry.From = preview.DescribeOrigin(s.Policy, origin)
			listed = append(listed, entry)
		}
		if entry.Folder {
			folders[name] = entry
		}
		return len(listed) < maxListed
	})
	slices.SortFunc(listed, func(a, b FileAccess) int {
		return slices.Compare(strings.Split(a.Path, "/"), strings.Split(b.Path, "/"))
	})
	return listed
}

func accessWord(disk policy.Disk, name string, decide func(policy.Disk, policy.Op, string) policy.Decision) (string, policy.Origin) {
	read, write := decide(disk, policy.Read, name), decide(disk, policy.Write, name)
	switch {
	case read.Verdict == policy.Deny && write.Verdict == policy.Allow:
		return "write-only", read.Origin
	case read.Verdict == policy.Deny:
		return "hidden", read.Origin
	case read.Verdict == policy.Ask:
		return "asks", read.Origin
	case read.Verdict == policy.Unknown:
		return "unknown", read.Origin
	}
	return [...]string{policy.Deny: "read-only", policy.Ask: "asks", policy.Unknown: "unknown", policy.Allow: "writable"}[write.Verdict], write.Origin
}
