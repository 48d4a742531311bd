package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/sbx-ls/sbx-ls/internal/testkit"
)

// These benchmarks time whole processes of the built binary, each at a size and at ten times it.

// job is a command line, and what has to be done before each run of it.
type job struct {
	name    string
	args    []string
	prepare func()
}

// atSizes times the jobs that layOut returns, in a tree of each size.
func atSizes(b *testing.B, smaller int, layOut func(tree *testkit.Tree, size int) []job) {
	testkit.Need(b, "bwrap")
	for _, size := range []int{smaller, 10 * smaller} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			tree := testkit.NewTree(b, nil)
			for _, j := range layOut(tree, size) {
				b.Run(j.name, func(b *testing.B) { j.measure(b, tree) })
			}
		})
	}
}

func (j job) measure(b *testing.B, tree *testkit.Tree) {
	binary, peakKB := testkit.Binary(b), int64(0)
	// A child's peak starts from that of this process, so that is reset.
	debug.FreeOSMemory()
	if err := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if j.prepare != nil {
			b.StopTimer()
			j.prepare()
			b.StartTimer()
		}
		var complaint strings.Builder
		command := exec.Command(binary, j.args...)
		command.Dir, command.Env, command.Stderr = tree.Workspace, tree.Environ(), &complaint
		err := command.Run()
		// An answer may be no. A refusal says why, and would make the figure meaningless.
		if code := command.ProcessState.ExitCode(); err != nil && (strings.Contains(complaint.String(), "sbx-ls:") || code != exitNo && code != exitUncertain) {
			b.Fatal(err, complaint.String())
		}
		peakKB = max(peakKB, command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N), "ms/op")
	b.ReportMetric(float64(peakKB>>10), "peak-MB")
}

func sbxJob(name, line string, more ...string) job {
	return job{name: name, args: slices.Concat(strings.Fields(line), more)}
}

func (j job) after(prepare func()) job {
	j.prepare = prepare
	return j
}

func commitAll(tree *testkit.Tree, root string) {
	tree.Git("init", root)
	tree.Git("add", "-A", root)
	tree.Git("-c", "gc.auto=0", "-c", "maintenance.auto=false", "commit", "-m", "Start")
	tree.Git("repack", "-ad")
}

// BenchmarkScaleConfig counts entries. Diff sees a tenth of them or more replaced.
func BenchmarkScaleConfig(b *testing.B) {
	for _, config := range testkit.LargeConfigs() {
		b.Run(config.Name, func(b *testing.B) {
			atSizes(b, 500, func(tree *testkit.Tree, size int) []job {
				file, content := tree.Path(config.File), config.Text(0, size)
				tree.Write(file, config.Text(size/10, size))
				commitAll(tree, tree.Root)
				tree.Write(file, content)
				return []job{
					sbxJob("check", "check", file),
					sbxJob("explain", "explain"),
					sbxJob("can", "can write src/d1/s1.key"),
					sbxJob("diff", "diff"),
					sbxJob("sbpl", "sbpl"),
					sbxJob("audit", "audit"),
					sbxJob("harden", "harden --dry-run --config", file),
					sbxJob("fix", "check --fix", file).after(func() { tree.Write(file, content) }),
				}
			})
		})
	}
}

// BenchmarkScaleProfile counts the rules of a Seatbelt profile.
func BenchmarkScaleProfile(b *testing.B) {
	atSizes(b, 500, func(tree *testkit.Tree, size int) []job {
		tree.Write("ws/a.sb", "(version 1) (deny default)\n"+testkit.Numbered("(allow file-read* (subpath \"/d#\"))\n", size))
		return []job{sbxJob("check", "check a.sb"), sbxJob("eval", "sbpl eval a.sb file-read-data /d0/a")}
	})
}

const hidesSecrets = `default_permissions = "p"
[permissions.p]
extends = ":workspace"
filesystem.":workspace_roots" = { "**/.env" = "deny", "**/.env.*" = "deny", "**/*.key" = "deny", "**/*.pem" = "deny" }
`

func writeFiles(tree *testkit.Tree, count int, content func(i int) string) {
	for i := range count {
		tree.Write(fmt.Sprintf("ws/p%d/m%d/f%d.%s", i/2000, i/20, i, []string{"go", "json"}[i%2]), content(i))
	}
}

// BenchmarkScaleTree counts the files of the workspace, which four deny globs search.
func BenchmarkScaleTree(b *testing.B) {
	atSizes(b, 20_000, func(tree *testkit.Tree, size int) []job {
		tree.Write(userConfig, hidesSecrets)
		tree.Write("ws/p0/.claude/settings.json", "{}")
		writeFiles(tree, size, func(int) string { return "" })
		return []job{sbxJob("check", "check"), sbxJob("explain", "explain"), sbxJob("audit", "audit"), sbxJob("run", "run true")}
	})
}

// BenchmarkScaleMasks counts the files that a run hides, each in a folder of its own.
func BenchmarkScaleMasks(b *testing.B) {
	atSizes(b, 100, func(tree *testkit.Tree, size int) []job {
		tree.Write(userConfig, hidesSecrets)
		for i := range size {
			tree.Write(fmt.Sprintf("ws/d%d/.env", i), "")
		}
		return []job{sbxJob("run", "run true"), sbxJob("hardened", "run --harden true")}
	})
}

// BenchmarkScaleOutput counts the megabytes of build log that a command prints.
func BenchmarkScaleOutput(b *testing.B) {
	atSizes(b, 100, func(tree *testkit.Tree, size int) []job {
		tree.Write(userConfig, "")
		return []job{sbxJob("run", "run sh -c", testkit.PrintLog(size)), sbxJob("hardened", "run --harden sh -c", testkit.PrintLog(size))}
	})
}

// BenchmarkScaleFork counts the files of a repository, of which the command changes one in twenty.
func BenchmarkScaleFork(b *testing.B) {
	atSizes(b, 2000, func(tree *testkit.Tree, size int) []job {
		tree.Write(userConfig, "sandbox_mode = 'workspace-write'")
		writeFiles(tree, size, func(i int) string { return testkit.Numbered(fmt.Sprintf("func f%d_#() { g(#) }\n", i), 40) })
		commitAll(tree, tree.Workspace)
		run := sbxJob("run", "run --fork sh -c", "for f in */*/*[02468]0.go; do echo more >>$f; done")
		drop := func() { tree.Sbx("fork", "drop") }
		return []job{
			run.after(drop),
			sbxJob("promote", "fork promote --yes").after(func() { drop(); tree.Sbx(run.args...) }),
		}
	})
}
