package testkit

import (
	"errors"
	"os/exec"
	"strings"
	"sync"
	"testing"
)

// The go command keeps what `go tool` builds in its cache, so there is nothing to clean up.
var buildBinary = sync.OnceValues(func() ([]byte, error) {
	build := exec.Command("go", "tool", "-n", "sbx-ls")
	build.Env = append(build.Environ(), "CGO_ENABLED=0")
	return build.CombinedOutput()
})

// Binary returns the path of sbx-ls as built from this checkout.
func Binary(t testing.TB) string {
	t.Helper()
	output, err := buildBinary()
	if err != nil {
		t.Fatalf("building sbx-ls: %v\n%s", err, output)
	}
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	return lines[len(lines)-1]
}

// Result is what a command printed, and how it ended.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Run runs a program in the tree's workspace, as the user who lives there.
func (tree *Tree) Run(stdin, program string, args ...string) Result {
	tree.t.Helper()
	command := exec.Command(program)
	for _, arg := range args {
		command.Args = append(command.Args, tree.Expand(arg))
	}
	var stdout, stderr strings.Builder
	command.Dir, command.Env = tree.Workspace, tree.Environ()
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := command.Run(); !errors.As(err, new(*exec.ExitError)) {
		must(tree.t, err)
	}
	return Result{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// Sbx runs the built sbx-ls in the tree's workspace.
func (tree *Tree) Sbx(args ...string) Result {
	tree.t.Helper()
	return tree.Run("", Binary(tree.t), args...)
}

// Git runs git in the tree's workspace, and fails the test if git does.
func (tree *Tree) Git(args ...string) string {
	tree.t.Helper()
	identity := []string{"-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "init.defaultBranch=main"}
	result := tree.Run("", Need(tree.t, "git"), append(identity, args...)...)
	if result.Code != 0 {
		tree.t.Fatalf("git %v: %s", args, result.Stderr)
	}
	return result.Stdout
}
