package analysis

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

// Tasks returns the test and build commands that the files at the top of the workspace imply.
func (s *Subject) Tasks() []Task {
	// The subject's own snapshot would check each of these files again on every keystroke.
	p := &taskFinder{disk: files.NewSnapshot(), dir: s.Request.Dir, tasks: []Task{}}
	p.recipes("make", "GNUmakefile", "Makefile", "makefile")
	p.recipes("just", "justfile", "Justfile", ".justfile")
	p.scripts()
	p.python()
	p.ifAny([]string{"go.mod", "go.work"}, "go test ./...", "go build ./...")
	p.ifAny([]string{"Cargo.toml"}, "cargo test", "cargo build")
	p.ifAny([]string{"Package.swift"}, "swift test", "swift build")
	gradle, maven := p.wrapped("gradle", "gradlew"), p.wrapped("mvn", "mvnw")
	p.ifAny([]string{"build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"}, gradle+" test", gradle+" build")
	p.ifAny([]string{"pom.xml"}, maven+" test", maven+" package")
	return p.tasks
}

type taskFinder struct {
	disk  *files.Snapshot
	dir   string
	tasks []Task
}

var taskNames = [...]string{"test", "build"}

func (p *taskFinder) add(lines ...string) {
	for _, line := range lines {
		p.tasks = append(p.tasks, Task{line, strings.Fields(line)})
	}
}

func (p *taskFinder) has(name string) bool { return p.disk.Exists(path.Join(p.dir, name)) }

// read returns the text of the first of the files that can be read.
func (p *taskFinder) read(names ...string) string {
	for _, name := range names {
		if file, err := p.disk.Read(path.Join(p.dir, name)); err == nil {
			return file.Text
		}
	}
	return ""
}

func (p *taskFinder) ifAny(markers []string, lines ...string) {
	if slices.ContainsFunc(markers, p.has) {
		p.add(lines...)
	}
}

func (p *taskFinder) wrapped(program, wrapper string) string {
	if p.has(wrapper) {
		return "./" + wrapper
	}
	return program
}

func (p *taskFinder) recipes(program string, names ...string) {
	var targets []string
	for line := range strings.Lines(p.read(names...)) {
		if before, after, ok := strings.Cut(line, ":"); ok && !strings.HasPrefix(after, "=") && !strings.ContainsAny(before, "\t#=") && line[0] != ' ' {
			targets = append(targets, strings.Fields(before)...)
		}
	}
	for _, name := range taskNames {
		if slices.Contains(targets, name) {
			p.add(program + " " + name)
		}
	}
}

func (p *taskFinder) scripts() {
	scripts := syntax.Parse(syntax.JSON, p.read("package.json")).Root.Get("scripts")
	manager := "npm"
	switch {
	case p.has("pnpm-lock.yaml"):
		manager = "pnpm"
	case p.has("yarn.lock"):
		manager = "yarn"
	case p.has("bun.lock") || p.has("bun.lockb"):
		manager = "bun"
	}
	for _, name := range taskNames {
		if scripts.Get(name) != nil {
			p.add(manager + " run " + name)
		}
	}
}

func (p *taskFinder) python() {
	switch {
	case !p.has("pytest.ini") && !p.has("conftest.py") && !strings.Contains(p.read("pyproject.toml"), "pytest"):
	case p.has("uv.lock"):
		p.add("uv run pytest")
	case p.has("poetry.lock"):
		p.add("poetry run pytest")
	default:
		p.add("python3 -m pytest")
	}
}
