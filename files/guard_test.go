//go:build unix

package files_test

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/sbx-ls/sbx-ls/files"
)

// yard is a workspace, a Codex home that does not exist yet, and a folder outside both.
type yard struct {
	files.Guard
	t       *testing.T
	outside string
}

func newYard(t *testing.T) yard {
	top := t.TempDir()
	y := yard{files.Guard{Workspace: top + "/work", CodexHome: top + "/home/.codex"}, t, top + "/outside"}
	y.must(errors.Join(os.Mkdir(y.Workspace, 0o755), os.Mkdir(y.outside, 0o755)))
	return y
}

func (y yard) must(err error) {
	y.t.Helper()
	if err != nil {
		y.t.Fatal(err)
	}
}

func (y yard) link(name, target string) {
	y.must(errors.Join(os.MkdirAll(path.Dir(name), 0o755), os.Symlink(target, name)))
}

func (y yard) holds(name, want string) {
	y.t.Helper()
	if got, err := os.ReadFile(name); err != nil || string(got) != want {
		y.t.Errorf("%s holds %.40q (%v), want %.40q", name, got, err, want)
	}
}

func (y yard) hasEntries(dir string, want int) {
	y.t.Helper()
	if got := files.Scan(dir); len(got) != want {
		y.t.Errorf("%s holds %v, want %d entries", dir, got, want)
	}
}

func (y yard) hasMode(name string, want fs.FileMode) {
	y.t.Helper()
	if info, err := os.Stat(name); err != nil || info.Mode().Perm() != want {
		y.t.Errorf("%s: %v, %v, want mode %v", name, info, err, want)
	}
}

func (y yard) refuses(scope files.Scope, kind files.GuardKind, want error) {
	y.t.Helper()
	_, readErr := y.Read(scope, kind)
	if writeErr := y.Write(scope, kind, "x", ""); !errors.Is(readErr, want) || !errors.Is(writeErr, want) {
		y.t.Errorf("read: %v; write: %v; want %v", readErr, writeErr, want)
	}
}

func TestGuardCreatesTheGlobalRootOnlyToWrite(t *testing.T) {
	y := newYard(t)
	got, err := y.Read(files.GlobalScope, files.ConfigKind)
	if err != nil || got.Exists {
		t.Fatalf("got %+v, %v", got, err)
	}
	y.hasEntries(path.Dir(y.CodexHome), 0)
	y.must(y.Write(files.GlobalScope, files.ConfigKind, "a = 1\r\n", got.Digest))
	y.holds(y.CodexHome+"/config.toml", "a = 1\r\n")
	y.hasMode(y.CodexHome+"/config.toml", 0o600)
	if err := y.Write(files.GlobalScope, files.ConfigKind, "b = 2", got.Digest); !errors.Is(err, files.ErrStale) {
		t.Errorf("a second creation gave %v", err)
	}
	y.holds(y.CodexHome+"/config.toml", "a = 1\r\n")
	y.hasEntries(y.CodexHome, 1)
}

func TestGuardRefusals(t *testing.T) {
	y := newYard(t)
	agents := y.Workspace + "/AGENTS.md"
	y.refuses(files.WorkspaceScope, files.ConfigKind, files.ErrWorkspaceConfig)
	for _, create := range []func() error{
		func() error { return syscall.Mkfifo(agents, 0o644) },
		func() error { return os.Mkdir(agents, 0o755) },
		func() error { return os.Symlink("AGENTS.md", agents) },
	} {
		y.must(create())
		y.refuses(files.WorkspaceScope, files.AgentsKind, files.ErrNotRegular)
		y.must(os.Remove(agents))
	}
	y.must(os.WriteFile(agents, []byte("caf\xe9"), 0o644))
	if _, err := y.Read(files.WorkspaceScope, files.AgentsKind); !errors.Is(err, files.ErrNotUTF8) {
		t.Errorf("Latin-1 gave %v", err)
	}
	if err := y.Write("../x", files.AgentsKind, "", ""); err == nil {
		t.Error("an unknown scope was accepted")
	}
	for _, y.Workspace = range []string{y.Workspace + "/missing", ""} {
		y.refuses(files.WorkspaceScope, files.AgentsKind, files.ErrNoRoot)
	}
}

func TestGuardNamesTheTargetOfALinkThatLeaves(t *testing.T) {
	y := newYard(t)
	y.must(os.WriteFile(y.outside+"/present", []byte("kept"), 0o644))
	y.link(y.Workspace+"/AGENTS.md", "../outside/dangling")
	y.link(y.CodexHome+"/config.toml", y.outside+"/present")
	y.link(y.Workspace+"/sub", y.outside)
	_, readErr := y.Read(files.GlobalScope, files.ConfigKind)
	for target, err := range map[string]error{
		"/outside/dangling": y.Write(files.WorkspaceScope, files.AgentsKind, "x", ""),
		"/outside/present":  y.Write(files.GlobalScope, files.ConfigKind, "x", ""),
		"/present":          readErr,
		"/outside/a/b":      files.WriteWithin(y.Workspace, y.Workspace+"/sub/a/b", "x", ""),
		"/outside/c":        files.WriteWithin(y.Workspace, y.Workspace+"/../outside/c", "x", ""),
	} {
		if escape, ok := errors.AsType[*files.EscapeError](err); !ok || !strings.HasSuffix(escape.Target, target) || !strings.Contains(err.Error(), target) {
			t.Errorf("%s: got %v", target, err)
		}
	}
	y.holds(y.outside+"/present", "kept")
	y.hasEntries(y.outside, 1)
}

func TestGuardWritesThroughAllowedLinksAndKeepsModes(t *testing.T) {
	y := newYard(t)
	y.link(y.CodexHome+"/AGENTS.md", y.outside+"/notes.md")
	y.link(y.Workspace+"/AGENTS.md", y.Workspace+"/CLAUDE.md")
	for scope, target := range map[files.Scope]string{files.GlobalScope: y.outside + "/notes.md", files.WorkspaceScope: y.Workspace + "/CLAUDE.md"} {
		y.must(errors.Join(os.WriteFile(target, []byte("old"), 0o600), os.Chmod(target, 0o664)))
		got, err := y.Read(scope, files.AgentsKind)
		y.must(errors.Join(err, y.Write(scope, files.AgentsKind, got.Content+" and new", got.Digest)))
		y.holds(target, "old and new")
		y.hasMode(target, 0o664)
	}
}

func TestAReadOnlyFileIsNotReplaced(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("root may write any file")
	}
	y := newYard(t)
	y.must(os.WriteFile(y.Workspace+"/AGENTS.md", []byte("kept"), 0o444))
	if err := y.Write(files.WorkspaceScope, files.AgentsKind, "x", ""); !errors.Is(err, fs.ErrPermission) {
		t.Errorf("got %v", err)
	}
	y.holds(y.Workspace+"/AGENTS.md", "kept")
	y.hasEntries(y.Workspace, 1)
}

func TestGuardHoldsWhileALinkIsSwapped(t *testing.T) {
	y := newYard(t)
	y.must(errors.Join(os.WriteFile(y.outside+"/file", []byte("outside"), 0o644), os.Mkdir(y.Workspace+"/real", 0o755)))
	y.link(y.Workspace+"/link", "../outside")
	done := make(chan struct{})
	var swapper sync.WaitGroup
	swapper.Go(func() {
		for {
			for _, name := range []string{"/real", "/link"} {
				_ = os.Rename(y.Workspace+name, y.Workspace+"/sub")
				time.Sleep(10 * time.Microsecond)
				_ = os.Rename(y.Workspace+"/sub", y.Workspace+name)
			}
			select {
			case <-done:
				return
			default:
			}
		}
	})
	y.link(y.Workspace+"/AGENTS.md", "sub/file")
	for range 300 {
		if got, _ := y.Read(files.WorkspaceScope, files.AgentsKind); got.Content == "outside" {
			t.Error("read the file outside")
		} else if got.Digest != "" {
			_ = y.Write(files.WorkspaceScope, files.AgentsKind, "inside", "")
		}
	}
	close(done)
	swapper.Wait()
	y.holds(y.outside+"/file", "outside")
	y.hasEntries(y.outside, 1)
}

func TestConcurrentWritersLoseNoUpdate(t *testing.T) {
	y := newYard(t)
	const writers, each = 6, 8
	var group sync.WaitGroup
	for range writers {
		group.Go(func() {
			for done := 0; done < each; {
				got, _ := y.Read(files.WorkspaceScope, files.AgentsKind)
				n, _ := strconv.Atoi(got.Content)
				if err := y.Write(files.WorkspaceScope, files.AgentsKind, strconv.Itoa(n+1), got.Digest); err == nil {
					done++
				} else if !errors.Is(err, files.ErrStale) {
					t.Error(err)
					return
				}
			}
		})
	}
	group.Wait()
	y.holds(y.Workspace+"/AGENTS.md", strconv.Itoa(writers*each))
}

func TestAKilledWriterLeavesAWholeFile(t *testing.T) {
	const variable, size = "SBX_LS_TEST_WRITE_FOREVER", 1 << 20
	if root := os.Getenv(variable); root != "" {
		for i := range 1000 {
			_ = files.WriteWithin(root, root+"/file", strings.Repeat(strconv.Itoa(i%10), size), "")
			_, _ = os.Stdout.WriteString(".")
		}
		return
	}
	y := newYard(t)
	for round := range 5 {
		writer := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		writer.Env = append(os.Environ(), variable+"="+y.Workspace)
		progress, err := writer.StdoutPipe()
		y.must(errors.Join(err, writer.Start()))
		_, err = progress.Read(make([]byte, 1))
		time.Sleep(time.Duration(round) * time.Millisecond)
		y.must(errors.Join(err, writer.Process.Kill()))
		_ = writer.Wait()
		got, err := files.ReadWithin(y.Workspace, y.Workspace+"/file")
		y.must(err)
		y.holds(y.Workspace+"/file", strings.Repeat(got.Content[:1], size))
	}
	y.must(files.WriteWithin(y.Workspace, y.Workspace+"/file", "last", ""))
	y.hasEntries(y.Workspace, 1)
}
