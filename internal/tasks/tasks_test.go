package tasks_test

import (
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/internal/tasks"
	"github.com/sbx-ls/sbx-ls/internal/testkit"
)

func TestFind(t *testing.T) {
	type files = map[string]string
	const scripts = `{"scripts": {"build": "x", "lint": "y", "test": "z"}}`
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"nothing":            {files{"ws/sub/go.mod": ""}, ""},
		"make":               {files{"ws/Makefile": "all build: x\r\n\ttest: y\r\n"}, "make build"},
		"make's non-targets": {files{"ws/Makefile": "test := 1\n# build: x\n.PHONY: test\n"}, ""},
		"just":               {files{"ws/justfile": "test:\n  x\n"}, "just test"},
		"npm":                {files{"ws/package.json": scripts}, "npm run test; npm run build"},
		"yarn":               {files{"ws/package.json": scripts, "ws/yarn.lock": ""}, "yarn run test; yarn run build"},
		"a broken manifest":  {files{"ws/package.json": "{"}, ""},
		"pytest":             {files{"ws/conftest.py": ""}, "python3 -m pytest"},
		"uv":                 {files{"ws/pyproject.toml": "[tool.pytest]", "ws/uv.lock": ""}, "uv run pytest"},
		"no pytest":          {files{"ws/pyproject.toml": "", "ws/uv.lock": ""}, ""},
		"gradle's wrapper":   {files{"ws/build.gradle.kts": "", "ws/gradlew": ""}, "./gradlew test; ./gradlew build"},
		"two tools":          {files{"ws/pom.xml": "", "ws/Cargo.toml": ""}, "cargo test; cargo build; mvn test; mvn package"},
	} {
		var lines []string
		for _, task := range tasks.Find(testkit.NewTree(t, c.files).Workspace) {
			lines = append(lines, strings.Join(task.Command, " "))
		}
		if got := strings.Join(lines, "; "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
