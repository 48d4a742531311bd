package analysis

import (
	"path"
	"slices"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/policy"
)

// decideShell is Policy.Decide for a path as it is spelled. On Linux a denied folder is replaced
// with an empty one, so the links in it lead nowhere, unless a grant is spelled through them.
func (s *Subject) decideShell(op policy.Op, name string) policy.Decision {
	p, disk := s.Policy, s.Request.Files
	decision := p.Decide(disk, op, name)
	if p.OS != policy.Linux || decision.Verdict != policy.Allow || policy.IsKernelPath(name) {
		return decision
	}
	for _, link := range disk.Links(name) {
		mask := p.Files.Match(disk, policy.Read, path.Join(path.Dir(link), policy.Anything))
		if mask != nil && mask.Verdict == policy.Deny && mask.Pattern.Base != "/" && !s.spelledThrough(link, policy.Allow) {
			reason := "a command may " + op.String() + " that by its own name, but not through the link " + p.Display(link) + ", whose folder is hidden"
			return policy.Decision{Verdict: policy.Deny, Reason: reason, Origin: mask.Origin}
		}
	}
	return decision
}

// replaceable returns a link or folder that a command may swap, so that a path which it cannot
// write holds content of its own, or "".
func (s *Subject) replaceable(name string) string {
	p, disk := s.Policy, s.Request.Files
	// On Linux srt 0.0.84, whose sandbox Claude Code shares, pins folders but not links, and
	// Codex 0.177.4 does not pin folders. Seatbelt profiles, and our own mounts, pin both.
	looseLinks := p.OS == policy.Linux && (p.Agent == policy.Srt || p.Agent == policy.Claude)
	for _, link := range disk.Links(name) {
		if (looseLinks || !s.spelledThrough(link, policy.Deny)) && s.mayCreateIn(path.Dir(link)) {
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

// spelledThrough reports whether a rule that may have the verdict is spelled through a link.
func (s *Subject) spelledThrough(link string, verdict policy.Verdict) bool {
	return slices.ContainsFunc(s.Policy.Files, func(rule policy.FileRule) bool {
		return (rule.Verdict == verdict || rule.Verdict == policy.Unknown) && rule.Link != "" && slices.Contains(s.Request.Files.Links(rule.Link), link)
	})
}

func (s *Subject) mayCreateIn(folder string) bool {
	return s.Policy.Decide(s.Request.Files, policy.Write, path.Join(folder, policy.Anything)).Verdict == policy.Allow
}
