package bwrap

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/testkit"
	"github.com/sbx-ls/sbx-ls/policy"
)

// callVariable makes the test binary try one system call, and print the error.
const callVariable = "SBX_TEST_CALL"

func TestMain(m *testing.M) {
	if name := os.Getenv(callVariable); name != "" {
		fmt.Print(tryCall(name))
		os.Exit(0)
	}
	os.Exit(m.Run())
}

func tryCall(name string) (err error) {
	raw := func(number, a, b uintptr) error {
		if _, _, errno := unix.Syscall(number, a, b, 0); errno != 0 {
			return errno
		}
		return nil
	}
	switch name {
	case "inet":
		_, err = unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0)
	case "unix":
		_, err = unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	case "vsock":
		_, err = unix.Socket(unix.AF_VSOCK, unix.SOCK_STREAM, 0)
	case "stream pair":
		_, err = unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	case "datagram pair":
		_, err = unix.Socketpair(unix.AF_UNIX, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	case "io_uring":
		err = raw(unix.SYS_IO_URING_SETUP, 1, 0)
	case "TIOCSTI":
		// Standard input is no terminal, so without the filter this gives ENOTTY and types nothing.
		err = raw(unix.SYS_IOCTL, 0, unix.TIOCSTI|1<<32)
	case "user namespace":
		err = unix.Unshare(unix.CLONE_NEWUSER)
	}
	return err
}

func TestSystemCalls(t *testing.T) {
	const allowed, forbidden, absent = "<nil>", "operation not permitted", "function not implemented"
	self, _ := os.Executable()
	for _, c := range []struct {
		network policy.Network
		calls   map[string]string
	}{
		{policy.Network{}, map[string]string{
			"inet": forbidden, "unix": forbidden, "vsock": forbidden, "stream pair": allowed, "datagram pair": forbidden,
			"io_uring": absent, "TIOCSTI": forbidden, "user namespace": forbidden,
		}},
		{policy.Network{Mode: policy.NetworkFiltered}, map[string]string{"inet": allowed, "unix": forbidden, "vsock": forbidden}},
		{policy.Network{LocalBinding: true, AllUnixSockets: true}, map[string]string{"inet": allowed, "unix": allowed, "datagram pair": allowed}},
		{policy.Network{Mode: policy.NetworkOpen}, map[string]string{"inet": allowed, "unix": allowed, "vsock": forbidden, "io_uring": absent, "TIOCSTI": forbidden}},
	} {
		tree := testkit.NewTree(t, nil)
		p := workspacePolicy(tree)
		p.Network = c.network
		for call, want := range c.calls {
			run := command(t, tree, p, "")
			run.Argv, run.Env = []string{self}, []string{callVariable + "=" + call}
			if got, _ := execute(t, run); got != want {
				t.Errorf("%s with %+v: got %q, want %q", call, c.network, got, want)
			}
		}
	}
}

func TestForeignArchitectureIsKilled(t *testing.T) {
	tree := testkit.NewTree(t, map[string]string{"ws/main.go": "package main\nfunc main() {}"})
	build := exec.Command("go", "build", "-o", tree.Path("ws/foreign"), tree.Path("ws/main.go"))
	build.Env = append(os.Environ(), "GOARCH=386", "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	if exec.Command(tree.Path("ws/foreign")).Run() != nil {
		t.Skip("this machine runs no 32-bit x86 program")
	}
	if _, code := execute(t, command(t, tree, workspacePolicy(tree), "ulimit -c 0; exec ./foreign")); code != 128+int(syscall.SIGSYS) {
		t.Errorf("exit code %d", code)
	}
}

func TestProtectedPathsStayInPlace(t *testing.T) {
	withBothMounters(t, func(t *testing.T, adapt func(Command) Command) {
		for _, root := range []string{"{WS}", "/"} {
			tree := testkit.NewTree(t, map[string]string{"ws/a/b/.git/config": "kept", "ws/a/b/.env": "secret", "ws/file": "", "ws/other/": ""})
			p := workspacePolicy(tree, grant(policy.ReadWrite, tree.Path(root)), deny(policy.Write, tree.Path("ws/a/b/.git")), denyGlob(tree.Workspace, "**/.env"))
			output, _ := execute(t, adapt(command(t, tree, p, `exec 2>&-
				for f in a a/b a/b/.git a/b/.env; do mv $f $f.moved && echo "moved $f"; done
				chmod 644 a/b/.env; cat a/b/.env; ln a/b/.env copy; ln a/b/.git/config link; cat copy link
				cat /proc/1/root$PWD/a/b/.env /proc/1/task/*/root$PWD/a/b/.env; umount a/b/.env && echo unmounted
				grep -v '00000000$' /proc/self/status | grep ^Cap
				ln file a/b/hard && mv other a/b/ && echo "one file system"`)))
			if output != "one file system\n" {
				t.Errorf("with %s writable:\n%s", root, output)
			}
		}
	})
}

func TestThousandsOfMasks(t *testing.T) {
	needHelperMounts(t)
	tree := testkit.NewTree(t, nil)
	for i := range 3500 {
		tree.Write(fmt.Sprintf("ws/%d/%d.key", i%500, i), "secret\n")
	}
	tree.Write("ws/0/plain", "plain\n")
	c := command(t, tree, workspacePolicy(tree, denyGlob(tree.Workspace, "**/*.key")), "cat */* 2>/dev/null; ls /proc/self/fd | wc -l")
	if output, _ := execute(t, c); output != "plain\n4\n" {
		t.Errorf("got %.200q", output)
	}
}

func BenchmarkMasks(b *testing.B) {
	for _, count := range []int{0, 10, 100, 1000, 8000} {
		tree := testkit.NewTree(b, nil)
		for i := range count {
			tree.Write(fmt.Sprintf("ws/%d/.env", i), "")
		}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				execute(b, command(b, tree, workspacePolicy(tree, denyGlob(tree.Workspace, "**/.env")), ":"))
			}
		})
	}
}

func TestCommandSeesOnlyWhatItIsGiven(t *testing.T) {
	withBothMounters(t, func(t *testing.T, adapt func(Command) Command) {
		tree := testkit.NewTree(t, map[string]string{"ws/not-executable": ""})
		t.Setenv("OURS_ONLY", "leaked")
		inherited, err := unix.Open(tree.Home, unix.O_RDONLY, 0)
		if err != nil {
			t.Fatal(err)
		}
		defer unix.Close(inherited)
		c := adapt(command(t, tree, workspacePolicy(tree), `echo "$GIVEN$OURS_ONLY" "$PWD"; ls /proc/self/fd | xargs; exit 3`))
		c.Env = append(c.Env, "GIVEN=a \n--b")
		if output, code := execute(t, c); output != "a \n--b "+tree.Workspace+"\n0 1 2 3\n" || code != 3 {
			t.Errorf("got %q, exit code %d", output, code)
		}
		for program, want := range map[string]int{"no-such-program": 127, "./missing": 127, "./not-executable": 126} {
			c.Argv = []string{program}
			if output, code := execute(t, c); code != want || !strings.Contains(output, program) {
				t.Errorf("%s: got %q, exit code %d", program, output, code)
			}
		}
		c.Env = []string{"A=\x00--bind\x00/\x00/"}
		if _, err := Start(c); err == nil || !strings.Contains(err.Error(), "NUL") {
			t.Errorf("got %v", err)
		}
	})
}

func TestManyArguments(t *testing.T) {
	tree := testkit.NewTree(t, nil)
	c := command(t, tree, workspacePolicy(tree), `echo $#`)
	c.Argv = append(c.Argv, strings.Fields(strings.Repeat("x ", 10001))...)
	if output, _ := execute(t, c); output != "10000\n" {
		t.Errorf("got %q", output)
	}
}

func TestFailureToConfineIsNotTheCommands(t *testing.T) {
	for said, remedy := range map[string]string{
		"loopback: Failed RTM_NEWADDR: Operation not permitted":  "apparmor_parser",
		"Creating new namespace failed: Operation not permitted": "max_user_namespaces",
		"Unknown option --perms":                                 "0.5 or newer",
	} {
		tree := testkit.NewTree(t, map[string]string{"bwrap": "#!/bin/sh\necho 'bwrap: " + said + "' >&2; exit 1"})
		c := command(t, tree, workspacePolicy(tree, deny(policy.Write, tree.Path("ws/.git"))), "")
		c.Program = tree.Path("bwrap")
		if err := os.Chmod(c.Program, 0o755); err != nil {
			t.Fatal(err)
		}
		process, err := Start(c)
		if err == nil {
			_, err = process.Wait()
		}
		if err == nil || !strings.Contains(err.Error(), said) || !strings.Contains(err.Error(), remedy) {
			t.Errorf("got %v", err)
		}
		if left := files.Scan(tree.Workspace); len(left) > 0 {
			t.Errorf("left %v", left)
		}
	}
}

// TestAsOrdinaryUser repeats the package's tests without root, for whom bubblewrap works differently.
func TestAsOrdinaryUser(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("the other tests already run as one")
	}
	tree := testkit.NewTree(t, nil)
	self, _ := os.Executable()
	if result := tree.Run("", "sh", "-c", `chmod 755 {ROOT} && cp "$0" {ROOT}/test`, self); result.Code != 0 {
		t.Fatal(result.Stderr)
	}
	again := exec.Command(tree.Path("test"), "-test.skip=Foreign|Thousands", "-seeds=10")
	again.Dir, again.SysProcAttr = tree.Root, &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	if output, err := again.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}
