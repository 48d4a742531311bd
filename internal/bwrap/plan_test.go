package bwrap

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/testkit"
	"github.com/sbx-ls/sbx-ls/policy"
)

// chrooted shows a tree as the whole disk, so that a plan names no path of this machine.
type chrooted struct {
	root string
	*files.Snapshot
}

func (c chrooted) host(name string) string       { return strings.TrimSuffix(c.root+name, "/") }
func (c chrooted) Kind(name string) files.Kind   { return c.Snapshot.Kind(c.host(name)) }
func (c chrooted) Scan(dir string) []files.Entry { return c.Snapshot.Scan(c.host(dir)) }

func (c chrooted) Resolve(name string) string {
	relative, _ := files.Below(c.Snapshot.Resolve(c.host(name)), c.root)
	return "/" + relative
}

func (c chrooted) Links(name string) (links []string) {
	for _, link := range c.Snapshot.Links(c.host(name)) {
		links = append(links, strings.TrimPrefix(link, c.root))
	}
	return links
}

func TestPlan(t *testing.T) {
	disk := chrooted{testkit.NewTree(t, map[string]string{
		"dev/kvm": "", "dev/null": "", "proc/": "", "usr/bin/sh": "", "bin": "-> usr/bin", "opt/tool": "-> ../usr/bin",
		"home/.ssh/id": "", "home/.ssh/known_hosts": "", "home/src/app/main.go": "", "home/.state/consent": "",
		"ws/.git/config": "", "ws/a/b/.git/config": "", "ws/.env": "", "ws/a/.env": "", "ws/pointer": "",
		"ws/a/id.key": "-> ../../home/.ssh/id", "ws/a/app": "-> ../../home/src/app", "ws/a/up": "-> ..", "home/src/app/back": "-> ../../../ws/a",
		"ws/first": "-> a/second", "ws/a/second": "-> b",
	}).Root, files.NewSnapshot()}
	readAll, writeWorkspace := grant(policy.Read, "/"), grant(policy.ReadWrite, "/ws")
	linked, ours := grant(policy.Read, "/usr/bin"), deny(policy.Write, "/home/.state")
	linked.Link, ours.Origin = "/opt/tool", policy.Ours
	chained := deny(policy.Write, "/ws/a/b")
	chained.Link = "/ws/first"
	for _, c := range []struct {
		name    string
		rules   policy.FileRules
		network policy.NetworkMode
		sealed  bool
		want    string
	}{
		{name: "read-only", rules: policy.FileRules{readAll, deny(policy.Write, "/ws/.git"), grant(policy.Read, "/usr"), deny(policy.Read, "/missing")},
			want: "read-only /; dev /dev; proc /proc"},
		{name: "protected paths and their parents", rules: policy.FileRules{readAll, writeWorkspace, deny(policy.Write, "/ws/.git"), deny(policy.Write, "/ws/a/b/.git")},
			want: "read-only /; dev /dev; proc /proc; pin /ws/a/b; pin /ws/a; writable /ws; read-only /ws/.git; read-only /ws/a/b/.git"},
		{name: "missing paths", rules: policy.FileRules{readAll, writeWorkspace, deny(policy.Write, "/ws/x/y"), deny(policy.ReadWrite, "/ws/z"), grant(policy.ReadWrite, "/gone")},
			want: "placeholder /ws/x; placeholder /ws/x/y; placeholder /ws/z; read-only /; dev /dev; proc /proc; pin /ws/x; writable /ws; read-only /ws/x/y; hide-folder /ws/z"},
		{name: "a file in the way", rules: policy.FileRules{readAll, writeWorkspace, deny(policy.Write, "/ws/pointer/hooks"), deny(policy.Write, "/ws/pointer/config")},
			want: "read-only /; dev /dev; proc /proc; writable /ws; writable /ws/pointer"},
		{name: "a chain of links", rules: policy.FileRules{readAll, writeWorkspace, chained},
			want: "read-only /; dev /dev; proc /proc; pin /ws/a; writable /ws; read-only /ws/a/b; pin-link /ws/a/second; pin-link /ws/first"},
		{name: "globs", rules: policy.FileRules{readAll, writeWorkspace, denyGlob("/ws", "**/.env")},
			want: "read-only /; dev /dev; proc /proc; pin /ws/a; writable /ws; hide-file /ws/.env; hide-file /ws/a/.env"},
		{name: "a glob that matches a link", rules: policy.FileRules{readAll, {Ops: policy.Read, Pattern: policy.Pattern{Base: "/ws", Glob: "**/*.key"}}},
			want: "read-only /; dev /dev; hide-file /home/.ssh/id; proc /proc"},
		{name: "a glob that goes on in a linked folder", rules: policy.FileRules{readAll, {Ops: policy.Read, Pattern: policy.Pattern{Base: "/ws", Glob: "**/*.go"}}},
			want: "read-only /; dev /dev; hide-file /home/src/app/main.go; proc /proc"},
		{name: "a glob over a whole folder is one mount", rules: policy.FileRules{readAll, {Ops: policy.Read, Pattern: policy.Pattern{Base: "/home/.ssh", Glob: "**"}}},
			want: "read-only /; dev /dev; hide-folder /home/.ssh; proc /proc"},
		{name: "grants inside a hidden folder", rules: policy.FileRules{readAll, deny(policy.Read, "/home"), grant(policy.Read, "/home/.ssh/known_hosts"), grant(policy.ReadWrite, "/home/src/app")},
			want: "read-only /; dev /dev; passage /home; read-only /home/.ssh/known_hosts; writable /home/src/app; seal /home; proc /proc"},
		{name: "restricted reads", rules: policy.FileRules{linked, grant(policy.ReadWrite, "/dev/null"), grant(policy.ReadWrite, "/dev/kvm")},
			want: "dev /dev; device /dev/kvm; symlink /opt/tool /usr/bin; proc /proc; read-only /usr/bin; folder /ws; symlink /bin /usr/bin; seal /"},
		{name: "a grant that opens no device", rules: policy.FileRules{readAll, grant(policy.ReadWrite, "/dev/kvm")}, sealed: true,
			want: "read-only /; dev /dev; writable /dev/kvm; proc /proc"},
		{name: "a hidden workspace can be entered", rules: policy.FileRules{readAll, deny(policy.Read, "/ws"), deny(policy.Read, "/proc")},
			want: "read-only /; dev /dev; hide-folder /proc; passage /ws; seal /ws"},
		{name: "full access", rules: policy.FileRules{grant(policy.ReadWrite, "/"), ours}, network: policy.NetworkOpen,
			want: "writable /; device /dev; writable /home; read-only /home/.state; proc /proc"},
	} {
		t.Run(c.name, func(t *testing.T) {
			plan, err := NewPlan(context.Background(), &policy.Policy{Workspace: "/ws", Files: c.rules, Network: policy.Network{Mode: c.network}, SealsDevices: c.sealed}, disk)
			if err != nil {
				t.Fatal(err)
			}
			if got := strings.ReplaceAll(strings.TrimSpace(plan.String()), "\n", "; "); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

// crowded is a disk on which /ws holds more files than a glob may match.
type crowded struct{}

func (crowded) Resolve(name string) string { return name }
func (crowded) Links(string) []string      { return nil }
func (crowded) Kind(string) files.Kind     { return files.Folder }

func (crowded) Scan(string) (entries []files.Entry) {
	for i := range policy.MaxGlobMatches + 1 {
		entries = append(entries, files.Entry{Name: fmt.Sprint(i, ".key"), Kind: files.Regular})
	}
	return entries
}

func TestPlanRefusesTooManyMatchesAndStopsWhenCancelled(t *testing.T) {
	p := &policy.Policy{Workspace: "/ws", Files: policy.FileRules{grant(policy.Read, "/"), denyGlob("/ws", "*.key")}}
	if _, err := NewPlan(context.Background(), p, crowded{}); !errors.Is(err, policy.ErrTooManyMatches) || !strings.Contains(err.Error(), "/ws/*.key") {
		t.Errorf("got %v", err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	if _, err := NewPlan(ctx, p, crowded{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
