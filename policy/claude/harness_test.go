package claude_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/internal/testkit"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/claude"
	"github.com/sbx-ls/sbx-ls/policy/format"
	"github.com/sbx-ls/sbx-ls/policy/format/formattest"
)

const (
	user    = "home/.claude/settings.json"
	project = "ws/.claude/settings.json"
	local   = "ws/.claude/settings.local.json"
	managed = "etc/claude-code/managed-settings.json"
)

type tree = map[string]string

// world is a machine with some settings files, loaded for its workspace.
type world struct {
	*testkit.Tree
	*format.Config
	request format.Request
	t       testing.TB
}

func load(t testing.TB, files tree, options ...func(*format.Request)) *world {
	t.Helper()
	w := &world{Tree: testkit.NewTree(t, files), t: t}
	m := format.NewMachine(append(w.Environ(), "GITHUB_TOKEN=x"))
	m.OS, m.SystemRoot = policy.Linux, w.Root
	w.request = format.Request{Machine: m, Dir: w.Workspace}
	for _, option := range options {
		option(&w.request)
	}
	w.reload()
	return w
}

func onMac(r *format.Request) { r.OS = policy.MacOS }

func (w *world) reload() {
	w.t.Helper()
	var err error
	if w.Config, err = (claude.Format{}).Load(w.request); err != nil {
		w.t.Fatal(err)
	}
}

// apply makes a remedy's edits in buffers, and loads the result.
func (w *world) apply(remedy policy.Remedy) {
	w.t.Helper()
	for _, edit := range remedy.Edits {
		edited := formattest.Edited(w.t, w.Config, syntax.JSON, edit)
		w.request.Machine = w.request.With(w.request.Files.With(edit.Path, edited))
	}
	w.reload()
}

// expect checks lines of the form "verdict op target", where op is read or write for the file
// tools, sh-read or sh-write for commands, connect or run.
func (w *world) expect(lines ...string) {
	w.t.Helper()
	for _, line := range lines {
		parts := strings.SplitN(w.Expand(line), " ", 3)
		if got := w.decide(parts[1], parts[2]); got.Verdict.String() != parts[0] {
			w.t.Errorf("want %s, got %s: %s", line, got.Verdict, got.Reason)
		}
	}
}

func (w *world) decide(op, target string) policy.Decision {
	p, disk := w.Policy, w.request.Files
	name := w.request.Locate(target, w.Workspace)
	ops := map[string]policy.Op{"read": policy.Read, "write": policy.Write}
	switch shellOp, isShell := strings.CutPrefix(op, "sh-"); {
	case op == "run":
		return p.DecideCommand([]string{"sh", "-c", target}).Decision
	case op == "connect":
		return p.DecideHost(target, 443)
	case isShell:
		return p.Decide(disk, ops[shellOp], name)
	}
	return p.DecideTool(disk, ops[op], name)
}

func (w *world) remarks() (messages []string) {
	for _, ignored := range w.Policy.Ignored {
		messages = append(messages, ignored.Message)
	}
	return messages
}

// rules spells a permissions object from lines of the form "list rule" or "mode name", and adds other members to the file.
func rules(others string, lines ...string) string {
	byList := map[string][]string{}
	mode := ""
	for _, line := range lines {
		list, rule, _ := strings.Cut(line, " ")
		byList[list] = append(byList[list], strconv.Quote(rule))
		if list == "mode" {
			mode = `,"defaultMode":"` + rule + `"`
		}
	}
	if others != "" {
		others = "," + others
	}
	list := func(name string) string { return `"` + name + `":[` + strings.Join(byList[name], ",") + "]" }
	return `{"permissions":{` + list("allow") + "," + list("ask") + "," + list("deny") + mode + "}" + others + "}"
}

const sandboxOn = `"sandbox":{"enabled":true}`
