package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/testkit"
)

// terminal is sbx-ls on a pseudo-terminal of its own.
type terminal struct {
	*exec.Cmd
	t        *testing.T
	keyboard *os.File
	screen   *bufio.Reader
}

func onTerminal(t *testing.T, tree *testkit.Tree, args ...string) *terminal {
	t.Helper()
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	number := 0
	if raw, err := keyboard.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			_ = unix.IoctlSetPointerInt(int(fd), unix.TIOCSPTLCK, 0)
			number, _ = unix.IoctlGetInt(int(fd), unix.TIOCGPTN)
		})
	}
	device, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer device.Close()
	command := exec.Command(testkit.Binary(t), args...)
	command.Dir, command.Env = tree.Workspace, append(tree.Environ(), "NO_COLOR=1")
	command.Stdin, command.Stdout, command.Stderr = device, device, device
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = command.Process.Kill(); keyboard.Close() })
	_ = keyboard.SetReadDeadline(time.Now().Add(time.Minute))
	return &terminal{command, t, keyboard, bufio.NewReader(keyboard)}
}

// after waits for text on the screen, then types. It returns what was shown meanwhile.
func (term *terminal) after(text, typed string) (shown string) {
	term.t.Helper()
	for !strings.HasSuffix(shown, text) {
		next, _, err := term.screen.ReadRune()
		if err != nil {
			term.t.Fatalf("waiting for %q: %v\n%s", text, err, shown)
		}
		shown += string(next)
	}
	_, _ = io.WriteString(term.keyboard, typed)
	return shown
}

// end waits until no process has the terminal open, so it hangs if one survives.
func (term *terminal) end(code int, phrases ...string) {
	term.t.Helper()
	shown, err := io.ReadAll(term.screen)
	if os.IsTimeout(err) {
		term.t.Fatalf("a process survives:\n%s", shown)
	}
	_ = term.Wait()
	expectRun(term.t, testkit.Result{Stdout: string(shown), Code: term.ProcessState.ExitCode()}, code, phrases...)
}

// eachLaunch runs a test for each chain of programs that may stand between us and the command.
func eachLaunch(t *testing.T, test func(t *testing.T, tree *testkit.Tree, run ...string)) {
	t.Run("plain", func(t *testing.T) { test(t, sandboxTree(t, nil), "run") })
	t.Run("traced", func(t *testing.T) { test(t, sandboxTree(t, nil), "run", "--trace") })
	t.Run("many mounts", func(t *testing.T) {
		tree := sandboxTree(t, map[string]string{userConfig: `default_permissions = "p"
[permissions.p.filesystem]
":root" = "read"
":workspace_roots" = { "." = "write", "keys/*" = "deny" }`})
		for i := range 60 {
			tree.Write(fmt.Sprint("ws/keys/", i), "")
		}
		test(t, tree, "run")
	})
}

func TestRunOnATerminal(t *testing.T) {
	eachLaunch(t, func(t *testing.T, tree *testkit.Tree, run ...string) {
		const script = `trap 'echo interrupted; exit 9' INT; [ -t 0 ] && [ -t 1 ] && echo name?; read name; echo "hello $name"; while :; do sleep 0.05; done`
		term := onTerminal(t, tree, append(run, "sh", "-c", script)...)
		term.after("name?", "you\n")
		term.after("hello you", "\x03")
		term.end(9, "interrupted")
	})
}

func TestRunPassesOnTermination(t *testing.T) {
	eachLaunch(t, func(t *testing.T, tree *testkit.Tree, run ...string) {
		term := onTerminal(t, tree, append(run, "sh", "-c", "setsid sleep 600 & sleep 0.1; echo up; wait")...)
		term.after("up", "")
		_ = term.Process.Signal(syscall.SIGTERM)
		term.end(143)
	})
}

func TestNothingSurvivesAKilledRun(t *testing.T) {
	eachLaunch(t, func(t *testing.T, tree *testkit.Tree, run ...string) {
		before := len(files.Scan(tree.Workspace))
		// A pipe, unlike a terminal, stays open for as long as any process holds it.
		output, outputEnd, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		defer output.Close()
		command := exec.Command(testkit.Binary(t), append(run, "sh", "-c", "setsid sleep 600 & sleep 0.1; echo up; wait")...)
		command.Dir, command.Env, command.Stdout = tree.Workspace, tree.Environ(), outputEnd
		if err := errors.Join(command.Start(), outputEnd.Close(), output.SetReadDeadline(time.Now().Add(time.Minute))); err != nil {
			t.Fatal(err)
		}
		_, _ = output.Read(make([]byte, 3))
		_, _ = command.Process.Kill(), command.Wait()
		if _, err := io.ReadAll(output); err != nil {
			t.Fatal("a process survives")
		}
		if len(files.Scan(tree.Workspace)) == before {
			t.Fatal("the run had no placeholders")
		}
		expectRun(t, tree.Sbx("run", "-C", "{TMP}", "true"), 0)
		if left := files.Scan(tree.Workspace); len(left) != before {
			t.Errorf("left %v", left)
		}
	})
}

func TestNothingSurvivesAKillWhileTheSandboxComesUp(t *testing.T) {
	tree := sandboxTree(t, nil)
	output, outputEnd, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer output.Close()
	for delay := range 60 {
		command := exec.Command(testkit.Binary(t), "run", "sleep", "600")
		command.Dir, command.Env, command.Stdout = tree.Workspace, tree.Environ(), outputEnd
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Duration(delay) * 200 * time.Microsecond)
		_, _ = command.Process.Kill(), command.Wait()
	}
	_, _ = outputEnd.Close(), output.SetReadDeadline(time.Now().Add(20*time.Second))
	if _, err := io.ReadAll(output); err != nil {
		t.Error("a process survives")
	}
}

func TestARepositoryDoesNotChooseItsSandbox(t *testing.T) {
	const config = `{"permissions": {"read": true, "write": true}, "sandbox": {"allowedPaths": [".", "~/notes"]}}`
	tree := sandboxTree(t, map[string]string{"ws/sandbox.json": config, "home/notes/": ""})
	run := []string{"run", "--agent", "portable", "true"}
	expectRun(t, tree.Sbx(run...), 125, "~/notes", "--yes")
	expectRun(t, tree.Sbx("run", "--yes", "--agent", "portable", "true"), 0)

	term := onTerminal(t, tree, run...)
	term.after("[y/N] ", "\n")
	term.end(125)
	term = onTerminal(t, tree, run...)
	if shown := term.after("[y/N] ", "y\n"); !strings.Contains(shown, "write ~/notes") {
		t.Errorf("the grant is not shown:\n%s", shown)
	}
	term.end(0)

	tree.Write("ws/sandbox.json", "\n"+config)
	expectRun(t, tree.Sbx(run...), 0)
	if info, err := os.Stat(tree.Path("home/.local/state/sbx-ls/consents")); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("consents are not private: %v", err)
	}
	tree.Write("ws/sandbox.json", strings.Replace(config, "~/notes", "~", 1))
	expectRun(t, tree.Sbx(run...), 125, "came with the repository")
}

func TestNoConfinementIsAskedAboutEveryTime(t *testing.T) {
	tree := sandboxTree(t, nil)
	for range 2 {
		term := onTerminal(t, tree, "run", "--access-mode", "full-access", "true")
		term.after("[y/N] ", "yes\n")
		term.end(0)
	}
}

func TestAConsentOfVersion1StillHolds(t *testing.T) {
	const state = "home/.local/state/sbx-ls/"
	tree := sandboxTree(t, map[string]string{"ws/sandbox.json": `{"permissions": {"read": true}, "sandbox": {"allowedPaths": ["."]}}`})
	run := []string{"run", "--agent", "portable", "true"}
	expectRun(t, tree.Sbx(run...), 125)
	_, digest, _ := strings.Cut(tree.Read(state+"receipts.jsonl"), `"policyDigest":"`)
	tree.Write(state+"consents/"+digest[:64]+".json", `{"version":1,"agent":"portable","workspace":"{WS}"}`+"\n")
	expectRun(t, tree.Sbx(run...), 0)
}
