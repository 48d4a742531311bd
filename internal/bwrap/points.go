package bwrap

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/policy"
)

// point is a path at which access may differ from that of its folder.
type point struct {
	path string
	// target is set for a symbolic link on the way to a rule's path.
	target string
	// guards means that this rule is a denial.
	guards bool
}

// survey is what the rules come to on one disk.
type survey struct {
	policy *policy.Policy
	disk   Disk
	points []point
	// linkTargets hide what the links lead to that a glob hides.
	linkTargets policy.FileRules
}

// turningPoints returns every path that the rules name, with globs expanded, in tree order. It
// also returns the rules to enforce.
func turningPoints(ctx context.Context, p *policy.Policy, disk Disk) ([]point, policy.FileRules, error) {
	s := &survey{policy: p, disk: disk, points: []point{{path: "/dev"}, {path: "/proc"}, {path: p.Workspace}}}
	for i := range p.Files {
		if err := s.addRule(ctx, i); err != nil {
			return nil, nil, err
		}
	}
	// A link is judged at its target, so a rule that names the link itself decides nothing.
	points := slices.DeleteFunc(s.points, func(pt point) bool {
		return pt.path == "/" || pt.target == "" && (disk.Resolve(pt.path) != pt.path || disk.Kind(pt.path) == files.Link)
	})
	seen := make(map[point]bool, len(points))
	points = slices.DeleteFunc(points, func(pt point) bool { repeated := seen[pt]; seen[pt] = true; return repeated })
	slices.SortFunc(points, func(a, b point) int { return inTreeOrder(a.path, b.path) })
	return points, slices.Concat(p.Files, s.linkTargets), nil
}

func (s *survey) addRule(ctx context.Context, index int) error {
	p, rule := s.policy, &s.policy.Files[index]
	if rule.Link != "" {
		s.addLinks(rule, rule.Link)
	}
	for _, pattern := range append([]policy.Pattern{rule.Pattern}, rule.Except...) {
		s.points = append(s.points, point{path: pattern.Base})
		if pattern.Glob == "" {
			continue
		}
		matches, err := pattern.Expand(ctx, prune(s.disk, p.Files[:index], rule))
		if err != nil {
			return fmt.Errorf("cannot expand %s (%s): %w", p.Display(pattern.String()), p.Where(rule.Origin), err)
		}
		for _, match := range matches {
			s.points = append(s.points, point{path: match})
			s.hideLinkTarget(rule, match)
		}
	}
	return nil
}

// hideLinkTarget does as srt 0.0.84 does. Formats cover the links in a glob's own folder; finding
// deeper ones takes this walk.
func (s *survey) hideLinkTarget(rule *policy.FileRule, match string) {
	if rule.Verdict == policy.Allow || rule.Ops&policy.Read == 0 || path.Dir(match) == rule.Pattern.Base {
		return
	}
	target := s.disk.Resolve(match)
	if target != match && s.disk.Kind(target) != files.Missing && !files.Within(s.policy.Workspace, target) &&
		s.policy.Files.Match(s.disk, policy.Read, match) == rule {
		s.points = append(s.points, point{path: target})
		s.addLinks(rule, match)
		s.linkTargets = append(s.linkTargets, policy.FileRule{Ops: policy.ReadWrite, Pattern: policy.Tree(target)})
	}
}

// addLinks adds the symbolic links that a look-up of name passes for the sake of a rule.
func (s *survey) addLinks(rule *policy.FileRule, name string) {
	for _, link := range s.disk.Links(name) {
		s.points = append(s.points, point{link, s.disk.Resolve(link), rule.Verdict != policy.Allow})
	}
}

// prunedDisk keeps a glob out of the folders where it can change nothing.
type prunedDisk struct {
	policy.Disk
	relevant []policy.Pattern
}

// prune limits a denial to the places that an earlier rule grants.
func prune(disk policy.Disk, earlier policy.FileRules, rule *policy.FileRule) policy.Disk {
	if rule.Verdict == policy.Allow {
		return disk
	}
	pruned := prunedDisk{Disk: disk}
	for _, grant := range earlier {
		if grant.Verdict == policy.Allow && grant.Ops&rule.Ops != 0 {
			pruned.relevant = append(pruned.relevant, grant.Pattern)
		}
	}
	return pruned
}

func (d prunedDisk) Scan(dir string) []files.Entry {
	if !slices.ContainsFunc(d.relevant, policy.Tree(dir).Overlaps) {
		return nil
	}
	return d.Disk.Scan(dir)
}

// scannedDisk lists each folder once, however many globs pass through it, and never the kernel's own.
type scannedDisk struct {
	Disk
	listed map[string][]files.Entry
}

func newScannedDisk(disk Disk) scannedDisk {
	return scannedDisk{disk, map[string][]files.Entry{"/proc": nil, "/sys": nil, "/dev": nil}}
}

func (d scannedDisk) Scan(dir string) []files.Entry {
	entries, ok := d.listed[dir]
	if !ok {
		entries = d.Disk.Scan(dir)
		d.listed[dir] = entries
	}
	return entries
}
