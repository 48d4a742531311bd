package analysis

import (
	"path"
	"slices"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/policy"
)

// replaceable returns a link or folder that a command may swap, so that a path which it cannot
// write holds content of its own, or "".
func (s *Subject) replaceable(name string) string {
	p, disk := s.Policy, s.Request.Files
	// On Linux srt 0.0.84, whose sandbox Claude Code shares, pins folders but not links, and
	// Codex 0.177.4 does not pin folders. Seatbelt profiles, and our own mounts, pin both.
	looseLinks := p.OS == policy.Linux && (p.Agent == policy.Srt || p.Agent == policy.Claude)
	for _, link := range disk.Links(name) {
		if (looseLinks || !s.guards(link)) && s.mayCreateIn(path.Dir(link)) {
			return link
		}
	}
	if p.OS != policy.Linux || p.Agent != policy.Codex {
		return ""
	}
	for folder := range files.Parents(path.Dir(disk.Resolve(name))) {
		mounted := slices.ContainsFunc(p.Files, func(rule policy.FileRule) bool { return rule.Pattern.Base == folder && rule.Pattern.Glob == "" })
		if !mounted && disk.Kind(folder) == files.Folder && s.mayCreateIn(path.Dir(folder)) {
			return folder
		}
	}
	return ""
}

// guards reports whether a deny is spelled through a link.
func (s *Subject) guards(link string) bool {
	return slices.ContainsFunc(s.Policy.Files, func(rule policy.FileRule) bool {
		return rule.Verdict != policy.Allow && rule.Link != "" && slices.Contains(s.Request.Files.Links(rule.Link), link)
	})
}

func (s *Subject) mayCreateIn(folder string) bool {
	return s.Policy.Decide(s.Request.Files, policy.Write, path.Join(folder, policy.Anything)).Verdict == policy.Allow
}
