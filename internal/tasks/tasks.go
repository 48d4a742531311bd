// Package tasks finds a project's own test and build commands, without running anything.
package tasks

import (
	"path"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/syntax"
)

// Task is one of a project's own commands.
type Task struct {
	Title   string   `json:"title"`
	Command []string `json:"command"`
}

// Find returns the test and build commands that the files at the top of dir imply.
func Find(dir string) []Task {
	// The config's own snapshot would check each of these files again on every keystroke.
	f := &finder{disk: files.NewSnapshot(), dir: dir, tasks: []Task{}}
	f.recipes("make", "GNUmakefile", "Makefile", "makefile")
	f.recipes("just", "justfile", "Justfile", ".justfile")
	f.scripts()
	f.python()
	f.ifAny([]string{"go.mod", "go.work"}, "go test ./...", "go build ./...")
	f.ifAny([]string{"Cargo.toml"}, "cargo test", "cargo build")
	f.ifAny([]string{"Package.swift"}, "swift test", "swift build")
	gradle, maven := f.wrapped("gradle", "gradlew"), f.wrapped("mvn", "mvnw")
	f.ifAny([]string{"build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"}, gradle+" test", gradle+" build")
	f.ifAny([]string{"pom.xml"}, maven+" test", maven+" package")
	return f.tasks
}

type finder struct {
	disk  *files.Snapshot
	dir   string
	tasks []Task
}

var taskNames = [...]string{"test", "build"}

func (f *finder) add(lines ...string) {
	for _, line := range lines {
		f.tasks = append(f.tasks, Task{line, strings.Fields(line)})
	}
}

func (f *finder) has(name string) bool { return f.disk.Exists(path.Join(f.dir, name)) }

// read returns the text of the first of the files that can be read.
func (f *finder) read(names ...string) string {
	for _, name := range names {
		if file, err := f.disk.Read(path.Join(f.dir, name)); err == nil {
			return file.Text
		}
	}
	return ""
}

func (f *finder) ifAny(markers []string, lines ...string) {
	if slices.ContainsFunc(markers, f.has) {
		f.add(lines...)
	}
}

func (f *finder) wrapped(program, wrapper string) string {
	if f.has(wrapper) {
		return "./" + wrapper
	}
	return program
}

func (f *finder) recipes(program string, names ...string) {
	var targets []string
	for line := range strings.Lines(f.read(names...)) {
		if before, after, ok := strings.Cut(line, ":"); ok && !strings.HasPrefix(after, "=") && !strings.ContainsAny(before, "\t#=") && line[0] != ' ' {
			targets = append(targets, strings.Fields(before)...)
		}
	}
	for _, name := range taskNames {
		if slices.Contains(targets, name) {
			f.add(program + " " + name)
		}
	}
}

func (f *finder) scripts() {
	scripts := syntax.Parse(syntax.JSON, f.read("package.json")).Root.Get("scripts")
	manager := "npm"
	switch {
	case f.has("pnpm-lock.yaml"):
		manager = "pnpm"
	case f.has("yarn.lock"):
		manager = "yarn"
	case f.has("bun.lock") || f.has("bun.lockb"):
		manager = "bun"
	}
	for _, name := range taskNames {
		if scripts.Get(name) != nil {
			f.add(manager + " run " + name)
		}
	}
}

func (f *finder) python() {
	switch {
	case !f.has("pytest.ini") && !f.has("conftest.py") && !strings.Contains(f.read("pyproject.toml"), "pytest"):
	case f.has("uv.lock"):
		f.add("uv run pytest")
	case f.has("poetry.lock"):
		f.add("poetry run pytest")
	default:
		f.add("python3 -m pytest")
	}
}
