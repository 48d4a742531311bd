package bwrap

import (
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/testkit"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/shell"
)

var seeds = flag.Int("seeds", 40, "how many random policies to run")

// world is a random tree, with the paths that rules and probes choose from.
type world struct {
	*testkit.Tree
	random                  *rand.Rand
	folders, files, missing []string
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{Tree: testkit.NewTree(t, nil), random: rand.New(rand.NewPCG(seed, 0))}
	w.folders = []string{w.Home, w.Workspace}
	for range 8 {
		dir := pick(w.random, w.folders...) + "/" + pick(w.random, "a", "a-b", "é é", ".git", "--x")
		w.Write(dir+"/", "")
		if !slices.Contains(w.folders, dir) {
			w.folders = append(w.folders, dir)
		}
	}
	for _, dir := range w.folders {
		for _, name := range []string{"f.key", "g\n.txt"} {
			w.Write(dir+"/"+name, "content\n")
			w.files = append(w.files, dir+"/"+name)
		}
		w.missing = append(w.missing, dir+"/new", dir+"/x/y/z")
	}
	return w
}

// policy grants only what exists, and never a write without a read: mounts cannot do either.
func (w *world) policy() *policy.Policy {
	p := &policy.Policy{OS: policy.Linux, Home: w.Home, Workspace: w.Workspace}
	switch w.random.IntN(4) {
	case 0:
		for _, dir := range []string{"/usr", "/bin", "/lib", "/lib64"} {
			p.Files = append(p.Files, grant(policy.Read, files.NewSnapshot().Resolve(dir)))
		}
	case 1:
		p.Files = append(p.Files, grant(policy.ReadWrite, "/"))
	default:
		p.Files = append(p.Files, grant(policy.Read, "/"), grant(policy.ReadWrite, w.Workspace))
	}
	for range 1 + w.random.IntN(7) {
		existing := pick(w.random, pick(w.random, w.folders, w.folders, w.files)...)
		rule := pick(w.random, grant(policy.Read, existing), grant(policy.ReadWrite, existing), deny(policy.Write, existing), deny(policy.ReadWrite, existing))
		switch w.random.IntN(6) {
		case 0:
			rule = deny(pick(w.random, policy.Write, policy.ReadWrite), pick(w.random, w.missing...))
		case 1:
			rule.Pattern = policy.Pattern{
				Base: pick(w.random, w.folders...), Glob: pick(w.random, "**/*.key", "*/*.txt", "**/a*", "**"), Needs: policy.NeedsFile,
			}
		case 2:
			rule.Except = []policy.Pattern{policy.Tree(pick(w.random, w.files...))}
		}
		p.Files = append(p.Files, rule)
	}
	return p
}

func listing(t *testing.T, root string) (names []string) {
	err := filepath.WalkDir(root, func(name string, _ fs.DirEntry, err error) error {
		if !files.Within(name, root+"/state") {
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return names
}

func TestRealSandboxAgreesWithDecide(t *testing.T) {
	withBothMounters(t, func(t *testing.T, adapt func(Command) Command) {
		for seed := range *seeds {
			t.Run(fmt.Sprint(seed), func(t *testing.T) { checkAgreement(t, newWorld(t, uint64(seed)), adapt) })
		}
	})
}

func checkAgreement(t *testing.T, w *world, adapt func(Command) Command) {
	p, disk := w.policy(), files.NewSnapshot()
	type probe struct {
		op      policy.Op
		name    string
		allowed bool
	}
	var probes []probe
	script := "exec 2>&-\n"
	add := func(op policy.Op, name, attempt string) {
		script += fmt.Sprintf("f=%s; (%s) && echo '<%d>'\n", shell.Quote([]string{name}), attempt, len(probes))
		probes = append(probes, probe{op, name, p.Decide(disk, op, name).Verdict == policy.Allow})
	}
	for _, name := range w.files {
		add(policy.Read, name, `read -r l <"$f"`)
		add(policy.Write, name, `echo more >>"$f"`)
	}
	for _, name := range w.missing {
		add(policy.Write, name, `{ [ -d "${f%/*}" ] || mkdir -p "${f%/*}"; } && echo new >"$f"`)
	}
	before := listing(t, w.Root)
	c := adapt(command(t, w.Tree, p, script))
	output, _ := execute(t, c)
	for i, probe := range probes {
		happened := strings.Contains(output, fmt.Sprintf("<%d>", i))
		if happened != probe.allowed {
			t.Fatalf("%s %q: allowed %v, but happened %v\n%s", probe.op, probe.name, probe.allowed, happened, c.Plan)
		}
		if probe.op == policy.Write && happened {
			if content := w.Read(probe.name); content != "new\n" && content != "content\nmore\n" {
				t.Fatalf("the write to %q was lost\n%s", probe.name, c.Plan)
			}
			before = append(before, probe.name, path.Dir(probe.name), path.Dir(path.Dir(probe.name)))
		}
	}
	for _, name := range listing(t, w.Root) {
		if !slices.Contains(before, name) {
			t.Errorf("%q was left behind\n%s", name, c.Plan)
		}
	}
}
