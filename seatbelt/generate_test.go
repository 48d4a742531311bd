package seatbelt_test

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/testkit"
	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/seatbelt"
)

func allow(ops policy.Op, base string) policy.FileRule {
	return policy.FileRule{Ops: ops, Verdict: policy.Allow, Pattern: policy.Tree(base), Origin: policy.Default}
}

func deny(ops policy.Op, base, glob string) policy.FileRule {
	return policy.FileRule{Ops: ops, Verdict: policy.Deny, Pattern: policy.Pattern{Base: base, Glob: glob}, Origin: policy.BuiltIn}
}

// readingAll is a policy that reads everything, before its further rules.
func readingAll(rules ...policy.FileRule) *policy.Policy {
	return &policy.Policy{Agent: policy.Portable, OS: policy.MacOS, Home: "/Users/u", Files: append(policy.FileRules{allow(policy.Read, "/")}, rules...)}
}

func generate(t testing.TB, p *policy.Policy, disk policy.Disk) evaluated {
	t.Helper()
	profile, err := seatbelt.Generate(p, seatbelt.Options{ProxyPort: proxyPort, LogTag: "run-1", Disk: disk})
	if err != nil {
		t.Fatal(err)
	}
	return evaluate(t, profile, profile.Annotated)
}

// expect checks lines of the form "VERDICT OPERATION [TARGET] [VNODE-TYPE]".
func (e evaluated) expect(lines ...string) {
	e.t.Helper()
	for _, line := range lines {
		words := append(strings.Fields(line), "", "")
		if got := e.verdict(words[1], words[2], words[3]); string(got) != words[0] {
			e.t.Errorf("want %s, got %s", line, got)
		}
	}
}

func TestRootsAreParametersWithGuards(t *testing.T) {
	e := generate(t, readingAll(allow(policy.Write, "/w"), allow(policy.Write, "/v"), deny(policy.Write, "/w/.git", "")), emptyDisk{})
	want := []string{
		"/usr/bin/sandbox-exec", "-p", e.Text,
		"-DWRITABLE_ROOT_0=/w", "-DWRITABLE_ROOT_0_EXCLUDED_0=/w/.git", "-DWRITABLE_ROOT_1=/v", "--", "make", "-p",
	}
	if got := e.Argv([]string{"make", "-p"}); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if !strings.Contains(e.Text, `(require-not (subpath (param "WRITABLE_ROOT_0_EXCLUDED_0")))`) || strings.Contains(e.Text, ";") {
		t.Errorf("the text lacks the guard, or has comments:\n%s", e.Text)
	}
	e.expect("allow file-write-create /w/a", "deny file-write-create /w/.git", "allow file-write-data /v/.git", "deny file-write-data /x")
}

func TestNothingGrantedMeansNothingAllowed(t *testing.T) {
	generate(t, &policy.Policy{OS: policy.MacOS}, emptyDisk{}).expect(
		"deny file-read-data /a", "deny file-write-data /a", "deny network-outbound /a.sock", "deny network-outbound localhost:3128",
		"deny mach-lookup com.apple.trustd.agent", "deny lsopen", "deny appleevent-send", "deny system-fcntl 80", "deny user-preference-read a",
		"allow file-read-data /", "allow file-write-data /dev/null", "allow process-exec /bin/sh")
}

func TestAncestorsOfReadablePathsShowOnlyMetadata(t *testing.T) {
	generate(t, readingAll(deny(policy.Read, "/Users", ""), allow(policy.Read, "/Users/u/p")), emptyDisk{}).expect(
		"allow file-read-metadata /Users/u", "deny file-read-data /Users/u", "deny file-read-metadata /Users/v", "allow file-read-data /Users/u/p/a")
}

func TestRulesCannotBeDodgedByRenaming(t *testing.T) {
	generate(t, readingAll(allow(policy.Write, "/w"), allow(policy.Write, "/w/new/root"), deny(policy.Write, "/w/a/b/keep", ""),
		deny(policy.Read, "/w/hid", ""), allow(policy.Read, "/w/hid/shown"), deny(policy.Write, "/w", "**/.git/hooks")), emptyDisk{}).expect(
		"deny file-write-unlink /w DIRECTORY", "deny file-write-create /w SYMLINK", "allow file-write-create /w/new/root DIRECTORY",
		"deny file-write-unlink /w/a DIRECTORY", "deny file-write-create /w/a/b DIRECTORY", "allow file-write-unlink /w/a/other DIRECTORY",
		"deny file-write-unlink /w/hid/f REGULAR-FILE", "allow file-write-data /w/hid/f", "allow file-write-unlink /w/hid/shown/f REGULAR-FILE",
		"deny file-write-unlink /w/x/.git DIRECTORY", "deny file-write-create /w/x/.git SYMLINK", "allow file-write-unlink /w/x DIRECTORY")
}

func TestFoldersThatHoldHiddenFilesStayPut(t *testing.T) {
	tree := testkit.NewTree(t, map[string]string{"ws/api/v1/.env": "", "ws/build/": "", "ws/real/": "", "ws/link": "-> hop", "ws/hop": "-> real"})
	ws := policy.MacOS.Resolve(files.NewSnapshot(), tree.Workspace)
	linked := deny(policy.Write, ws+"/real/config", "")
	linked.Link = tree.Workspace + "/link/config"
	p := readingAll(allow(policy.Write, ws), deny(policy.ReadWrite, path.Dir(ws), "**/.env"), linked)
	generate(t, p, nil).expect("deny file-write-unlink "+ws+"/api DIRECTORY", "deny file-write-unlink "+ws+"/api/v1 DIRECTORY",
		"allow file-write-unlink "+ws+"/build DIRECTORY", "deny file-write-unlink "+ws+"/link SYMLINK", "deny file-write-unlink "+ws+"/hop SYMLINK")
	p.Agent = policy.Codex
	generate(t, p, nil).expect("deny file-write-unlink " + ws + "/build DIRECTORY")
}

func TestSocketsAndServices(t *testing.T) {
	p := readingAll(deny(policy.ReadWrite, "/private/tmp/s/daemon", ""))
	p.Agent = policy.Srt
	p.Network = policy.Network{
		Mode:         policy.NetworkFiltered,
		UnixSockets:  []policy.Setting{{Value: "/tmp/s"}},
		MachServices: []policy.Setting{{Value: "com.example.*"}, {Value: `a"b`}},
	}
	generate(t, p, emptyDisk{}).expect("allow network-outbound /private/tmp/s/a.sock", "deny network-outbound /private/tmp/s/daemon/a.sock",
		"deny network-outbound /private/var/run/docker.sock", "allow system-socket AF_UNIX", "deny network-bind localhost:80",
		"allow mach-lookup com.example.a", `allow mach-lookup a"b`, "deny mach-lookup com.apple.trustd.agent",
		"allow mach-lookup com.apple.SecurityServer")
	p.Network = policy.Network{Mode: policy.NetworkOpen}
	generate(t, p, emptyDisk{}).expect("allow network-outbound /private/var/run/docker.sock", "deny network-outbound /private/tmp/s/daemon/a.sock",
		"allow mach-lookup com.apple.trustd.agent", "allow network-bind 0.0.0.0:80")
}

func TestPreferencesAreReadableOnlyWithTheWholeDisk(t *testing.T) {
	hidden := deny(policy.Read, "/Users/u/Library", "")
	generate(t, readingAll(hidden), emptyDisk{}).expect("allow user-preference-read com.apple.dock")
	hidden.Origin = policy.Origin{Name: "-c"}
	generate(t, readingAll(hidden), emptyDisk{}).expect("deny user-preference-read com.apple.dock", "deny mach-lookup com.apple.cfprefsd.agent")
}

func TestFullAccessKeepsOnlyOurOwnDenials(t *testing.T) {
	token := deny(policy.ReadWrite, "/Users/u/token", "")
	token.Origin = policy.Ours
	p := readingAll(allow(policy.Write, "/"), token)
	p.Network.Mode = policy.NetworkOpen
	generate(t, p, emptyDisk{}).expect("allow lsopen", "allow file-write-data /a", "deny file-read-data /Users/u/token", "deny file-write-data /Users/u/token")
}

func TestCommentsNameTheLineAndInjectNothing(t *testing.T) {
	const attack = "\n(allow default)\r(allow network*)\u202e"
	rule := allow(policy.Write, "/Users/u/w"+attack)
	rule.Origin = policy.Origin{File: &files.File{Path: "/Users/u/c" + attack, Text: "\n\nroots"}, Span: text.Span{Start: 2}}
	e := generate(t, readingAll(rule), emptyDisk{})
	const escaped = `\n(allow default)\r(allow network*)\u202e`
	if !strings.Contains(e.Annotated, "; ~/w"+escaped+" (~/c"+escaped+":3)\n") || strings.Contains(e.Text, "/Users") {
		t.Errorf("got\n%s", e.Annotated)
	}
	e.expect("deny lsopen", "deny network-outbound example.com:443")
}

func manyDenials(count int) *policy.Policy {
	p := readingAll(allow(policy.Write, "/w"))
	for i := range count {
		p.Files = append(p.Files, deny(policy.Read, fmt.Sprintf("/Users/u/%d/%s", i, strings.Repeat("x", 100)), ""))
	}
	return p
}

func TestLargePoliciesAreSplitToCompile(t *testing.T) {
	long := "/w" + strings.Repeat("/"+strings.Repeat("a", 200), 10)
	p := manyDenials(1500)
	p.Files = append(p.Files, deny(policy.Read, long, "*.pem"))
	generate(t, p, emptyDisk{}).expect("deny file-read-data "+p.Files[1400].Pattern.Base, "deny file-read-data "+long+"/k.pem", "allow file-read-data "+long)
}

func TestRefusals(t *testing.T) {
	broken, linux := readingAll(), readingAll()
	broken.Faults = []policy.Fault{{Kind: policy.CannotStart, Remark: policy.Remark{Message: "the root is a link"}}}
	linux.OS = policy.Linux
	for cause, p := range map[string]*policy.Policy{
		"the root is a link": broken,
		"for linux":          linux,
		"NUL":                readingAll(allow(policy.Write, "/a\x00b")),
		"not absolute":       readingAll(allow(policy.Write, "a")),
		"one rule needs":     readingAll(deny(policy.Read, "/a", strings.Repeat("?", seatbelt.MaxPatternBytes))),
		"list folders":       manyDenials(5000),
	} {
		if _, err := seatbelt.Generate(p, seatbelt.Options{Disk: emptyDisk{}}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("want a refusal for %q, got %.200v", cause, err)
		}
	}
	if _, err := seatbelt.Generate(readingAll(), seatbelt.Options{LogTag: `a")) (allow default (with message "a`}); err == nil {
		t.Error("a log tag with quotes was accepted")
	}
}

func BenchmarkGenerate(b *testing.B) {
	for _, count := range []int{10, 100, 1000} {
		p := manyDenials(count)
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				if _, err := seatbelt.Generate(p, seatbelt.Options{Disk: emptyDisk{}}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
