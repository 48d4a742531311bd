package bwrap

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/policy"
)

// point is a path at which access may differ from that of its folder.
type point struct {
	path string
	// target is set for a symbolic link on the way to something granted.
	target string
}

// turningPoints returns every path that the rules name, with globs expanded, in tree order.
func turningPoints(ctx context.Context, p *policy.Policy, disk policy.Disk) ([]point, error) {
	points := []point{{path: "/dev"}, {path: "/proc"}, {path: p.Workspace}}
	for i, rule := range p.Files {
		if rule.Link != "" && rule.Verdict == policy.Allow {
			points = append(points, linksOnTheWay(disk, rule.Link)...)
		}
		for _, pattern := range append([]policy.Pattern{rule.Pattern}, rule.Except...) {
			points = append(points, point{path: pattern.Base})
			if pattern.Glob == "" {
				continue
			}
			matches, err := pattern.Expand(ctx, prune(disk, p.Files[:i], rule))
			if err != nil {
				return nil, fmt.Errorf("cannot expand %s (%s): %w", p.Display(pattern.String()), p.Where(rule.Origin), err)
			}
			for _, match := range matches {
				points = append(points, point{path: match})
			}
		}
	}
	// A link is judged at its target, so a rule that names the link itself decides nothing.
	points = slices.DeleteFunc(points, func(pt point) bool {
		return pt.path == "/" || pt.target == "" && (disk.Resolve(pt.path) != pt.path || disk.Kind(pt.path) == files.Link)
	})
	slices.SortFunc(points, func(a, b point) int { return inTreeOrder(a.path, b.path) })
	return slices.Compact(points), nil
}

// linksOnTheWay returns the symbolic links that a look-up of name passes.
func linksOnTheWay(disk policy.Disk, name string) (links []point) {
	at := "/"
	for part := range strings.SplitSeq(name, "/") {
		spelled := path.Join(at, part)
		if at = disk.Resolve(spelled); at != spelled {
			links = append(links, point{spelled, at})
		}
	}
	return links
}

// prunedDisk keeps a glob out of the folders where it can change nothing.
type prunedDisk struct {
	policy.Disk
	relevant []policy.Pattern
}

// prune limits a denial to the places that an earlier rule grants.
func prune(disk policy.Disk, earlier policy.FileRules, rule policy.FileRule) policy.Disk {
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
	policy.Disk
	listed map[string][]files.Entry
}

func newScannedDisk(disk policy.Disk) scannedDisk {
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
