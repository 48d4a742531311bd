// Package caches knows where build tools write outside a project.
package caches

import (
	"path"
	"slices"

	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// Cache is a folder that a build tool needs to write.
type Cache struct {
	// Tool and What name it: "Go", "build cache".
	Tool, What string
	// Markers are the files that show a project to use the tool.
	Markers []string
	// Variable moves the folder.
	Variable string
	// Downloads means that it is written only when something is fetched.
	Downloads bool

	// The default place is below home, or else below the OS's folder for caches.
	inHome, inCaches string
	// rivals are the lock files of other tools that share the last of the Markers.
	rivals []string
	// xdgOnMac is for a tool that keeps to ~/.cache on macOS as well.
	xdgOnMac bool
}

// Known lists the caches.
func Known() []Cache {
	return []Cache{
		{Tool: "Go", What: "build cache", Markers: []string{"go.mod"}, Variable: "GOCACHE", inCaches: "go-build"},
		{Tool: "Go", What: "module cache", Markers: []string{"go.mod"}, Variable: "GOMODCACHE", Downloads: true, inHome: "go/pkg/mod"},
		{Tool: "npm", What: "cache", Markers: []string{"package-lock.json", "package.json"}, Variable: "npm_config_cache", Downloads: true, inHome: ".npm",
			rivals: []string{"pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"}},
		{Tool: "uv", What: "cache", Markers: []string{"uv.lock", "uv.toml"}, Variable: "UV_CACHE_DIR", inCaches: "uv", xdgOnMac: true},
		{Tool: "Cargo", What: "registry", Markers: []string{"Cargo.toml"}, Variable: "CARGO_HOME", Downloads: true, inHome: ".cargo/registry"},
		{Tool: "Gradle", What: "user folder", Markers: []string{"gradlew", "build.gradle", "build.gradle.kts"}, Variable: "GRADLE_USER_HOME", inHome: ".gradle"},
	}
}

// Dir returns where the cache is for a command that runs under a policy, before links are followed.
func (c Cache) Dir(m *format.Machine, p *policy.Policy) string {
	command := *m
	command.Environ = p.Environment.Apply(m.Environ)
	if moved := command.Getenv(c.Variable); moved != "" {
		if c.Variable == "CARGO_HOME" {
			moved += "/registry"
		}
		return m.Locate(moved, p.Workspace)
	}
	switch {
	case c.Variable == "GOMODCACHE" && command.Getenv("GOPATH") != "":
		return path.Join(command.EnvDir("GOPATH", ""), "pkg/mod")
	case c.inHome != "":
		return path.Join(m.Home, c.inHome)
	case m.OS == policy.MacOS && !c.xdgOnMac:
		return path.Join(m.Home, "Library/Caches", c.inCaches)
	}
	return path.Join(command.EnvDir("XDG_CACHE_HOME", path.Join(m.Home, ".cache")), c.inCaches)
}

// UsedIn reports whether the project in dir uses the cache's tool.
func (c Cache) UsedIn(m *format.Machine, dir string) bool {
	exists := func(name string) bool { return m.Files.Exists(path.Join(dir, name)) }
	found := slices.IndexFunc(c.Markers, exists)
	return found >= 0 && (found < len(c.Markers)-1 || !slices.ContainsFunc(c.rivals, exists))
}
