package main

import (
	"bufio"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/internal/testkit"
	"github.com/sbx-ls/sbx-ls/lsp/lsptest"
)

// editorOf starts the binary as an editor would.
func editorOf(t *testing.T, tree *testkit.Tree, args ...string) (*lsptest.Editor, *exec.Cmd) {
	server := exec.Command(testkit.Binary(t), args...)
	server.Dir, server.Env = tree.Workspace, tree.Environ()
	in, _ := server.StdinPipe()
	out, _ := server.StdoutPipe()
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { in.Close(); _ = server.Wait() })
	editor := lsptest.New(t, out, in)
	editor.Initialize(lsptest.M{"capabilities": lsptest.M{}, "rootUri": lsptest.URI(tree.Workspace)})
	return editor, server
}

func TestServeExitsAsLSPAsks(t *testing.T) {
	for want, shutDown := range []bool{true, false} {
		editor, server := editorOf(t, testkit.NewTree(t, nil), "serve", "--stdio")
		if shutDown {
			editor.Call("shutdown", nil)
		}
		editor.Notify("exit", nil)
		_ = server.Wait()
		if server.ProcessState.ExitCode() != want {
			t.Errorf("with shutdown %v: %v", shutDown, server.ProcessState)
		}
	}
}

func TestRemoteNeedsAToken(t *testing.T) {
	tree := testkit.NewTree(t, map[string]string{"ws/blank": " \n"})
	for _, args := range []string{"serve --listen 127.0.0.1:0", "serve --listen 127.0.0.1:0 --token-file blank", "serve --token-file blank"} {
		if result := tree.Sbx(strings.Fields(args)...); result.Code != exitFailure || !strings.Contains(result.Stderr, "token") {
			t.Errorf("%s: %+v", args, result)
		}
	}
}

func TestRunsCannotReadTheToken(t *testing.T) {
	if runtime.GOOS == "linux" {
		testkit.Need(t, "bwrap")
	}
	// Redaction would hide a whole token from this test, so the command counts instead.
	const token, probe = "letmein", `cat ~/token; env; echo "found $({ cat ~/token; env; } | grep -c letmei[n])"`
	tree := testkit.NewTree(t, map[string]string{"home/token": token + "\r\n", "home/.codex/config.toml": "sandbox_mode = \"workspace-write\"\nshell_environment_policy.ignore_default_excludes = true\n"})
	backend := exec.Command(testkit.Binary(t), "serve", "--listen", "127.0.0.1:0", "--token-file", tree.Path("home/token"))
	backend.Env = append(tree.Environ(), "SBX_LS_TOKEN="+token)
	log, _ := backend.StderrPipe()
	if err := backend.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = backend.Process.Kill(); _ = backend.Wait() })
	line, _ := bufio.NewReader(log).ReadString('\n')
	address, listening := strings.CutPrefix(strings.TrimSpace(line), "sbx-ls: listening on ")
	if !listening {
		t.Fatal(line)
	}

	editor, _ := editorOf(t, tree, "connect", address, "--token-file", tree.Path("home/token"))
	remote := editor.Execute("run", lsptest.M{"uri": lsptest.URI(tree.Workspace), "command": []string{"sh", "-c", probe}})
	for _, output := range []string{string(remote), tree.Sbx("run", "--", "sh", "-c", probe).Stdout} {
		if !strings.Contains(output, "found 0") {
			t.Error(output)
		}
	}
}
