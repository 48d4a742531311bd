package seatbelt_test

import (
	"encoding/json"
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/internal/testkit"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/claude"
	"github.com/sbx-ls/sbx-ls/policy/codex"
	"github.com/sbx-ls/sbx-ls/policy/format"
	"github.com/sbx-ls/sbx-ls/policy/portable"
	"github.com/sbx-ls/sbx-ls/policy/srt"
)

type object = map[string]any

// quoted is JSON, which for strings and lists of them is TOML too.
func quoted(value any) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(encoded)
}

func (d dice) several(one func() string) []string {
	list := []string{}
	for range d.IntN(4) {
		list = append(list, one())
	}
	return list
}

func (d dice) place() string {
	return pick(d, "~", "{WS}", "{WS}", "{ROOT}", "/tmp/sbx-absent") + pick(d, "", "/"+d.name(), "/"+d.relativePath(), "/"+d.relativePath(), "/link")
}

// entry is a path or glob as srt, Claude Code and the portable format take them.
func (d dice) entry() string {
	return pick(d, d.place(), d.place(), d.relativePath(), "./"+d.name(), d.place()+"/"+d.glob(), "**/"+d.name())
}

func (d dice) codexLegacy() string {
	return fmt.Sprintf("sandbox_mode = %q\n[sandbox_workspace_write]\nwritable_roots = %s\nnetwork_access = %v\nexclude_slash_tmp = %v\n",
		pick(d, "workspace-write", "workspace-write", "workspace-write", "read-only", "danger-full-access"),
		quoted(d.several(d.place)), d.chance(2), d.chance(2))
}

func (d dice) codexProfile() string {
	table := func(key func() string) (lines string) {
		seen := map[string]bool{}
		for _, name := range append(d.several(key), d.several(key)...) {
			access := pick(d, "read", "write", "deny")
			if strings.ContainsAny(name, "*?[]") {
				access = "deny"
			}
			if !seen[name] {
				lines += quoted(name) + " = " + quoted(access) + "\n"
			}
			seen[name] = true
		}
		return lines
	}
	return fmt.Sprintf("default_permissions = \"p\"\nfeatures.network_proxy = %v\n[permissions.p]\n%s\n", d.chance(2),
		pick(d, `extends = ":workspace"`, `extends = ":read-only"`, "")) +
		fmt.Sprintf("[permissions.p.network]\nenabled = %v\nallow_local_binding = %v\n", d.chance(2), d.chance(3)) +
		"[permissions.p.filesystem]\n" + table(func() string {
		return pick(d, d.place(), d.place(), d.place()+"/"+d.glob(), ":minimal", ":root", ":tmpdir")
	}) +
		"[permissions.p.filesystem.\":workspace_roots\"]\n" + table(func() string { return pick(d, ".", d.relativePath(), d.glob()) })
}

func (d dice) runtimeSettings() object {
	return object{
		"filesystem": object{
			"allowWrite": append(d.several(d.entry), "."), "denyWrite": d.several(d.entry),
			"allowRead": d.several(d.entry), "denyRead": d.several(d.entry),
		},
		"network": object{"allowedDomains": pick(d, []string{}, []string{"example.com"}), "deniedDomains": []string{}, "allowLocalBinding": d.chance(3)},
	}
}

func (d dice) claudeSettings() string {
	sandbox := d.runtimeSettings()
	sandbox["enabled"] = !d.chance(8)
	rule := func() string { return pick(d, "Read(", "Edit(") + pick(d, "", "/") + d.entry() + ")" }
	return quoted(object{"sandbox": sandbox, "permissions": object{"allow": d.several(rule), "deny": d.several(rule), "ask": d.several(rule)}})
}

func (d dice) portableSettings() string {
	return quoted(object{
		"permissions": object{"read": !d.chance(8), "write": !d.chance(4), "network": d.chance(2)},
		"sandbox":     object{"enabled": !d.chance(8), "allowedPaths": append(d.several(d.entry), "."), "deniedPaths": d.several(d.entry)},
	})
}

func TestProfilesAgreeWithRandomConfigs(t *testing.T) {
	for name, source := range map[string]struct {
		format format.Format
		file   string
		write  func(dice) string
	}{
		"codex modes":    {codex.Format{}, "home/.codex/config.toml", dice.codexLegacy},
		"codex profiles": {codex.Format{}, "home/.codex/config.toml", dice.codexProfile},
		"claude":         {claude.Format{}, "home/.claude/settings.json", dice.claudeSettings},
		"srt":            {srt.Format{}, "home/.srt-settings.json", func(d dice) string { return quoted(d.runtimeSettings()) }},
		"portable":       {portable.Format{}, "ws/sandbox.json", dice.portableSettings},
	} {
		t.Run(name, func(t *testing.T) {
			tree := testkit.NewTree(t, map[string]string{
				"ws/.git/HEAD": "", "ws/src/.env": "", "ws/a/b/k.pem": "", "ws/link": "-> ../b", "b/": "", "home/a/.git": "gitdir: ../../ws/a",
				path.Dir(source.file) + "/": "",
			})
			m := format.NewMachine(tree.Environ())
			m.OS, m.SystemRoot = policy.MacOS, tree.Root
			agree(t, func(d dice) (*policy.Policy, policy.Disk) {
				content := tree.Expand(source.write(d))
				snapshot := m.Files.With(tree.Path(source.file), content)
				config, err := source.format.Load(format.Request{Machine: m.With(snapshot), Dir: tree.Workspace})
				if err != nil {
					t.Fatal(err)
				}
				return config.Policy, snapshot
			})
		})
	}
}
