package seatbelt_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os/exec"
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/internal/testkit"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/seatbelt"
	"github.com/sbx-ls/sbx-ls/seatbelt/sbpl"
)

// These tests run the real sandbox-exec, on their own files and loopback listeners.

// exitCompileError is what sandbox-exec returns for a profile that does not compile.
const exitCompileError = 65

// status runs a command under a profile, and returns its exit code and output.
func status(t *testing.T, profile *seatbelt.Profile, dir string, command ...string) (int, string) {
	t.Helper()
	argv := profile.Argv(command)
	process := exec.Command(testkit.Need(t, argv[0]), argv[1:]...)
	process.Dir = dir
	output, err := process.CombinedOutput()
	if exit := (*exec.ExitError)(nil); err != nil && !errors.As(err, &exit) {
		t.Fatal(err)
	}
	return process.ProcessState.ExitCode(), string(output)
}

// expectScripts runs shell scripts, and checks that the sandbox is what stops those that must fail.
func expectScripts(t *testing.T, profile *seatbelt.Profile, dir string, scripts map[string]bool, args ...string) {
	t.Helper()
	for script, allowed := range scripts {
		code, output := status(t, profile, dir, append([]string{"/bin/sh", "-c", script, "sh"}, args...)...)
		if allowed != (code == 0) || !allowed && !strings.Contains(output, "Operation not permitted") {
			t.Errorf("%s %q: want allowed=%v, got exit %d: %s", script, args, allowed, code, output)
		}
	}
}

func TestKernelEnforcesFileRules(t *testing.T) {
	tree := testkit.NewTree(t, map[string]string{
		"ws/.git/config": "", "ws/a/keep": "", "ws/hidden": "", "ws/api/.env": "", "ws/plain": "", "home/key": "",
	})
	ws := tree.Workspace
	p := readingAll(allow(policy.Write, ws), deny(policy.Write, ws+"/.git", ""), deny(policy.Write, ws+"/.codex", ""),
		deny(policy.Write, ws+"/a/keep", ""), deny(policy.Write, ws+"/missing/keep", ""), deny(policy.Read, ws+"/hidden", ""),
		deny(policy.ReadWrite, ws, "**/.env"), deny(policy.Read, tree.Home, ""))
	expectScripts(t, generate(t, p, nil).Profile, ws, map[string]bool{
		"echo > new": true, "cat plain .git/config >/dev/null": true, "mkdir d && mv d e && rmdir e": true,
		"echo > .git/config": false, "mkdir .codex": false, "echo > ../outside": false, "cat ../home/key": false,
		"cat api/.env": false, "echo > .env": false, "mv api moved": false, "mv a b": false, "mv hidden shown": false,
		"ln -s a missing": false, "ln hidden linked": false, "ln -s ../home/key key && cat key": false,
	})
}

func TestKernelStartsProgramsWithRestrictedReads(t *testing.T) {
	tree := testkit.NewTree(t, map[string]string{"ws/a": "", "home/key": ""})
	p := &policy.Policy{Agent: policy.Portable, OS: policy.MacOS}
	for _, root := range []string{"/bin", "/usr", "/System", tree.Workspace} {
		p.Files = append(p.Files, allow(policy.Read, root))
	}
	expectScripts(t, generate(t, p, nil).Profile, tree.Workspace, map[string]bool{"cat a": true, "cat ../home/key": false, "ls ..": false})
}

func TestKernelMatchesAwkwardNames(t *testing.T) {
	for _, name := range []string{`q"q`, `b\s`, "n\nl", "(x)+$^|", "[id]{a,b}", "日本語", "a=b c"} {
		tree := testkit.NewTree(t, map[string]string{"ws/" + name + "/k.pem": "", "ws/" + name + "/k.txt": ""})
		root := tree.Workspace + "/" + name
		p := readingAll(allow(policy.Write, root), deny(policy.Read, root, "[j-l].p?m"))
		expectScripts(t, generate(t, p, nil).Profile, tree.Workspace,
			map[string]bool{`echo > "$1/k.txt"`: true, `cat "$1/k.pem"`: false, `echo > "$1"x`: false}, root)
	}
}

func TestKernelEnforcesPorts(t *testing.T) {
	var ports [2]int
	for i := range ports {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { listener.Close() })
		ports[i] = listener.Addr().(*net.TCPAddr).Port
	}
	for mode, reachable := range map[policy.NetworkMode][2]bool{
		policy.NetworkOff: {false, false}, policy.NetworkFiltered: {true, false}, policy.NetworkOpen: {true, true},
	} {
		p := readingAll()
		p.Network.Mode = mode
		profile, err := seatbelt.Generate(p, seatbelt.Options{ProxyPort: ports[0]})
		if err != nil {
			t.Fatal(err)
		}
		for i, port := range ports {
			expectScripts(t, profile, "/", map[string]bool{fmt.Sprintf("/bin/bash -c 'exec 3<>/dev/tcp/127.0.0.1/%d'", port): reachable[i]})
		}
	}
}

func TestKernelCompilesGeneratedProfiles(t *testing.T) {
	policies := []*policy.Policy{manyDenials(1500)}
	for seed := range uint64(100) {
		policies = append(policies, dice{rand.New(rand.NewPCG(seed, 0))}.rules())
	}
	for _, p := range policies {
		profile := generate(t, p, emptyDisk{}).Profile
		if code, output := status(t, profile, "/", "/usr/bin/true"); code == exitCompileError {
			t.Fatalf("%s\n%s", output, profile.Annotated)
		}
	}
}

func TestKernelAgreesWithTheEvaluator(t *testing.T) {
	tree := testkit.NewTree(t, map[string]string{"ws/k.pem": ""})
	file := tree.Workspace + "/k.pem"
	for _, rules := range []string{
		`(deny file-read* (literal (param "F")))`,
		`(deny file-read* (literal (param "F"))) (allow file-read* (subpath "/"))`,
		`(deny file-read-data (literal (param "F"))) (allow file-read* (literal (param "F")))`,
		`(allow file-read-data (literal (param "F"))) (deny file-read* (literal (param "F")))`,
		`(deny file-read* (regex #"/ws/(k|j)\.pem$"))`,
		`(deny file-read* (regex #"/ws/(?:k|j)\.pem$"))`,
		`(deny file-read* (regex #"(?i)^/"))`,
		`(deny file-read* (subpath "/var/tmp"))`,
		`(deny file-read* (subpath (param "UNSET")))`,
		`(deny network* (remote ip "127.0.0.1:1"))`,
		`(with-filter (vnode-type REGULAR-FILE) (deny file-read* (prefix (param "F"))))`,
	} {
		profile := &seatbelt.Profile{Text: "(version 1) (allow default) " + rules, Params: []seatbelt.Param{{Name: "F", Value: file}}}
		compiled := sbpl.Compile(&sbpl.File{Text: profile.Text}, sbpl.Options{Params: profile.ParamValues()})
		want := evaluated{profile, compiled, t}.verdict("file-read-data", file, "REGULAR-FILE")
		code, output := status(t, profile, "/", "/bin/cat", file)
		if got := map[int]sbpl.Verdict{0: sbpl.Allow, 1: sbpl.Deny, exitCompileError: sbpl.Invalid}[code]; got != want {
			t.Errorf("%s: the evaluator says %s, and cat exits %d: %s", rules, want, code, output)
		}
	}
}
