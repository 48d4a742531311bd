// Package caches knows where build tools write outside a project.
package caches

import (
	"path"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// Cache is a folder that a build tool needs to write.
type Cache struct {
	// Tool and What name it: "Go", "build cache".
	Tool, What string
	// Variable moves the folder. Its value is Option, if there is one, followed by a path.
	Variable, Option string
	// Downloads means that it is written only when something is fetched.
	Downloads bool

	// markers are the files that show a project to use the tool.
	markers []string
	// manifest, if set, must be there too. Looking for it first spares other projects the rest.
	manifest string
	// rivals are the markers of the other tools that read a package.json. Without any, it stands for this one.
	rivals []string
	// below is the cache's name in the folder that Variable names.
	below string
	// The default folder is below home, or else below the OS's folder for caches or for data.
	inHome, inCaches, inData string
	// xdgOnMac is for a tool that keeps to ~/.cache on macOS as well.
	xdgOnMac bool
}

const nodeManifest = "package.json"

// Known lists the caches.
var Known = []Cache{
	{Tool: "Go", What: "build cache", markers: []string{"go.mod"}, Variable: "GOCACHE", inCaches: "go-build"},
	{Tool: "Go", What: "module cache", markers: []string{"go.mod"}, Variable: "GOMODCACHE", Downloads: true, inHome: "go/pkg/mod"},
	{Tool: "npm", What: "cache", markers: []string{"package-lock.json"}, Variable: "npm_config_cache", Downloads: true, inHome: ".npm",
		rivals: []string{"pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"}},
	{Tool: "pnpm", What: "store", manifest: nodeManifest, markers: []string{"pnpm-lock.yaml"}, Variable: "PNPM_HOME", Downloads: true, inData: "pnpm", below: "store"},
	{Tool: "Bun", What: "cache", manifest: nodeManifest, markers: []string{"bun.lock", "bun.lockb"}, Variable: "BUN_INSTALL_CACHE_DIR", Downloads: true, inHome: ".bun/install/cache"},
	{Tool: "uv", What: "cache", markers: []string{"uv.lock", "uv.toml"}, Variable: "UV_CACHE_DIR", inCaches: "uv", xdgOnMac: true},
	{Tool: "Cargo", What: "registry", markers: []string{"Cargo.toml"}, Variable: "CARGO_HOME", Downloads: true, inHome: ".cargo", below: "registry"},
	{Tool: "Gradle", What: "user folder", markers: []string{"gradlew", "build.gradle", "build.gradle.kts"}, Variable: "GRADLE_USER_HOME", inHome: ".gradle"},
	{Tool: "Maven", What: "repository", markers: []string{"pom.xml"}, Variable: "MAVEN_OPTS", Option: "-Dmaven.repo.local=", Downloads: true, inHome: ".m2/repository"},
}

// Dir returns where the cache is for a command that runs under a policy, before links are followed.
func (c *Cache) Dir(m *format.Machine, p *policy.Policy) string {
	command := *m
	command.Environ = p.Environment.Apply(m.Environ)
	moved := command.Getenv(c.Variable)
	if c.Option != "" {
		_, moved, _ = strings.Cut(moved, c.Option)
		moved, _, _ = strings.Cut(moved, " ")
	}
	if moved != "" {
		return path.Join(m.Locate(moved, p.Workspace), c.below)
	}
	return path.Join(c.defaultDir(&command), c.below)
}

func (c *Cache) defaultDir(m *format.Machine) string {
	switch {
	case c.Variable == "GOMODCACHE" && m.Getenv("GOPATH") != "":
		return path.Join(m.EnvDir("GOPATH", ""), "pkg/mod")
	case c.inHome != "":
		return path.Join(m.Home, c.inHome)
	case c.inData != "" && m.OS == policy.MacOS:
		return path.Join(m.EnvDir("XDG_DATA_HOME", m.Home+"/Library"), c.inData)
	case c.inData != "":
		return path.Join(m.EnvDir("XDG_DATA_HOME", m.Home+"/.local/share"), c.inData)
	case m.OS == policy.MacOS && !c.xdgOnMac:
		return path.Join(m.Home, "Library/Caches", c.inCaches)
	}
	return path.Join(m.EnvDir("XDG_CACHE_HOME", m.Home+"/.cache"), c.inCaches)
}

// UsedIn reports whether the project in dir uses the cache's tool.
func (c *Cache) UsedIn(m *format.Machine, dir string) bool {
	exists := func(name string) bool { return m.Files.Exists(path.Join(dir, name)) }
	if c.manifest != "" && !exists(c.manifest) {
		return false
	}
	return slices.ContainsFunc(c.markers, exists) || c.rivals != nil && exists(nodeManifest) && !slices.ContainsFunc(c.rivals, exists)
}
