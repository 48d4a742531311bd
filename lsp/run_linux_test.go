package lsp_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"go.lsp.dev/protocol"

	"github.com/sbx-ls/sbx-ls/internal/testkit"
	"github.com/sbx-ls/sbx-ls/lsp/lsptest"
)

type runResult struct {
	ExitCode int
	Output   string
	Denials  []struct{ Op, Target string }
	Offers   []action
}

func sandboxed(t testing.TB, files map[string]string, changes ...func(params, capabilities M)) *session {
	t.Helper()
	testkit.Need(t, "bwrap")
	testkit.Need(t, "strace")
	return start(t, files, changes...)
}

func shell(uri, line string) M { return M{"uri": uri, "command": []string{"sh", "-c", line}} }

func (s *session) run(uri, line string) runResult {
	s.T.Helper()
	return lsptest.As[runResult](s.T, s.Execute("run", shell(uri, line)))
}

func TestRunIsConfinedStreamedAndRedacted(t *testing.T) {
	s := sandboxed(t, map[string]string{userConfig: "sandbox_mode = \"read-only\"\n", "ws/.git/config": ""}, withOptions(M{"os": "macos"}))
	uri := s.open(userConfig)
	s.Replace(uri, "read-only", "workspace-write")
	result := s.run(uri, `echo ok > made; printf 'key %s \377\n' `+plantedSecret+`; echo no > .git/config || exit 7`)
	equal(t, result.ExitCode, 7)
	equal(t, s.tree.Read("ws/made")+s.tree.Read("ws/.git/config"), "ok\n")
	testkit.Contains(t, result.Output, "key [redacted] \uFFFD\n", "Read-only")
	equal(t, fmt.Sprint(result.Denials), "[{write "+s.tree.Path("ws/.git/config")+"}]")
	s.said("window/logMessage", "key [redacted]")
	s.said("$/progress", `"begin"`)
	s.said("$/progress", "exit code 7")
}

func TestHugeOutputIsCut(t *testing.T) {
	s := sandboxed(t, map[string]string{userConfig: workspaceWrite})
	result := s.run(s.uri(userConfig), "yes 語語 | head -c 20000000; echo last")
	testkit.Contains(t, result.Output[:40], "bytes left out")
	equal(t, len(result.Output) < 1<<20+100 && strings.HasSuffix(result.Output, "last\n"), true)
}

func TestRunActions(t *testing.T) {
	testkit.Need(t, "make")
	s := sandboxed(t, map[string]string{
		userConfig:    workspaceWrite + "# $ echo from cursor\n# echo from selection\n",
		"ws/Makefile": "test:\n\t@echo from make; exit 3\n",
	})
	uri := s.open(userConfig)
	cursor := s.Find(uri, "cursor").Start
	for title, selected := range map[string]lsptest.Range{"cursor": {Start: cursor, End: cursor}, "selection": s.Find(uri, "# echo from selection\n"), "make": {}} {
		s.perform(s.action(uri, selected, title))
		testkit.Contains(t, s.said("window/showMessage", title), "exit code")
		testkit.Contains(t, s.tree.Read(s.shown()), "\nfrom "+title+"\n", "exit code")
	}
	s.action(uri, s.Find(uri, "$"), "echo from cursor")
	for _, offered := range s.actions(uri, s.Find(uri, "sandbox_mode")) {
		equal(t, strings.Contains(offered.Title, "sandbox_mode"), false)
	}
}

func TestATypedCommandInAClientWithATerminal(t *testing.T) {
	s := sandboxed(t, map[string]string{userConfig: workspaceWrite}, announcing("prompt", "terminal"))
	typed := s.action(s.open(userConfig), lsptest.Range{}, "Run a command")
	s.perform(typed)
	equal(t, len(s.Take("sbx-ls/runStarted")), 0)

	s.On("sbx-ls/prompt", func(lsptest.Message) any { return "printf 'a\\033[1mb'; exit 4" })
	s.perform(typed)
	s.Await("sbx-ls/runStarted", nil)
	testkit.Contains(t, s.Await("sbx-ls/runEnded", nil).Body, `"exitCode":4`)
	var output string
	for _, chunk := range s.Take("sbx-ls/output") {
		output += lsptest.As[struct{ Text string }](t, chunk).Text
	}
	equal(t, output, "a\x1b[1mb\nsbx-ls: exit code 4\n")
}

func TestATypedCommandInAPlainClient(t *testing.T) {
	s := sandboxed(t, map[string]string{userConfig: workspaceWrite})
	s.On("window/showMessageRequest", func(m lsptest.Message) any {
		if strings.Contains(string(m.Body), "touch whole") {
			return M{"title": "Use it"}
		}
		return M{"title": "Keep typing"}
	})
	id := s.Send(lsptest.ExecuteCommand, lsptest.Command("runTyped", M{"uri": s.uri(userConfig)}))
	form := s.shown()
	s.tree.Write(form, "touch who"+s.tree.Read(form))
	s.said("window/showMessageRequest", "touch who")
	s.tree.Write(form, "touch whole\n")
	equal(t, s.Response(id).Err, nil)
	made, _ := filepath.Glob(s.tree.Path("ws/who*"))
	equal(t, fmt.Sprint(made), "["+s.tree.Path("ws/whole")+"]")
}

func TestARunWithNoWorkspaceAsksForAFolder(t *testing.T) {
	s := sandboxed(t, map[string]string{userConfig: workspaceWrite}, announcing("prompt"), func(params, _ M) { params["workspaceFolders"] = nil })
	argument := shell(s.uri(userConfig), "echo here > made")
	testkit.Contains(t, s.Refusal("run", argument), "no workspace")
	s.On("sbx-ls/prompt", func(lsptest.Message) any { return s.tree.Workspace })
	argument["show"] = true
	s.Execute("run", argument)
	equal(t, s.tree.Read("ws/made"), "here\n")
}

func TestARepositorysSandboxNeedsConsent(t *testing.T) {
	s := sandboxed(t, map[string]string{
		projectConfig: workspaceWrite + "sandbox_workspace_write.writable_roots = [\"{ROOT}/[x](command:evil)\"]\n", "[x](command:evil)/": "",
	})
	uri := s.open(projectConfig)
	testkit.Contains(t, s.Refusal("run", shell(uri, "echo x > made")), "not run")
	testkit.Contains(t, s.said("window/showMessageRequest", "repository"), "[x] (command:evil)", "echo x > made")
	equal(t, s.tree.Read("ws/made"), "")
	s.answer("Run")
	equal(t, s.run(uri, "true").ExitCode, 0)
	s.answer("")
	equal(t, s.run(uri, "true").ExitCode, 0)
}

// sleepers counts this machine's processes that sleep for a telling number of seconds.
func sleepers(seconds string) (count int) {
	lines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, name := range lines {
		if line, _ := os.ReadFile(name); string(line) == "sleep\x00"+seconds+"\x00" {
			count++
		}
	}
	return count
}

func TestCancellingKillsTheWholeTree(t *testing.T) {
	for name, cancel := range map[string]func(s *session, id int64){
		"the request": func(s *session, id int64) {
			s.Notify("$/cancelRequest", M{"id": id})
			equal(s.T, codeOf(s.Response(id).Err), protocol.CodeRequestCancelled)
		},
		"the progress": func(s *session, id int64) {
			s.Notify("window/workDoneProgress/cancel", lsptest.As[M](s.T, s.Await("window/workDoneProgress/create", nil).Body))
			testkit.Contains(s.T, s.Response(id).Body, `"exitCode":130`)
		},
		"by leaving": func(s *session, _ int64) {
			s.Raw.Close()
			equal(s.T, <-s.ended, nil)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := sandboxed(t, map[string]string{userConfig: workspaceWrite})
			uri, seconds := s.open(userConfig), fmt.Sprint("100.", os.Getpid())
			id := s.Send(lsptest.ExecuteCommand, lsptest.Command("run", shell(uri, "setsid sleep "+seconds+" & sleep "+seconds+"; true")))
			eventually(t, "both children run", func() bool { return sleepers(seconds) == 2 })
			testkit.Contains(t, s.Ask("hover", uri, "sandbox_mode"), "Network")
			cancel(s, id)
			eventually(t, "no child is left", func() bool { return sleepers(seconds) == 0 })
		})
	}
}

func TestADenialsGrantIsOfferedAsAnEdit(t *testing.T) {
	const line = "echo x > ~/vault/note"
	for name, accept := range map[string]func(s *session, uri string, result runResult){
		"in the result":  func(s *session, _ string, result runResult) { s.perform(result.Offers[0]) },
		"as a quick fix": func(s *session, uri string, _ runResult) { s.perform(s.action(uri, lsptest.Range{}, "vault")) },
		"as a question": func(s *session, uri string, _ runResult) {
			s.answer("Apply")
			argument := shell(uri, line)
			argument["show"] = true
			s.Execute("run", argument)
			s.Await("workspace/applyEdit", nil)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := sandboxed(t, map[string]string{userConfig: workspaceWrite, "home/vault/": ""}, announcing("terminal"))
			uri := s.open(userConfig)
			blocked := s.run(uri, line)
			if blocked.ExitCode == 0 || len(blocked.Offers) == 0 {
				t.Fatalf("%+v", blocked)
			}
			accept(s, uri, blocked)
			equal(t, len(s.actions(uri, lsptest.Range{}, "quickfix")), 0)
			equal(t, s.run(uri, line).ExitCode, 0)
		})
	}
}

// It is for the race detector.
func TestEditsRequestsAndRunsAtOnce(t *testing.T) {
	s := sandboxed(t, map[string]string{userConfig: workspaceWrite + trustsProject + "# \n", projectConfig: "model_reasoning_efort = \"low\"\n"})
	user, project := s.open(userConfig), s.open(projectConfig)
	s.Execute("show", M{"uri": project, "view": "explain"})
	var all sync.WaitGroup
	ids := make(chan int64, 1000)
	for _, request := range []func() int64{
		func() int64 { return s.Send(lsptest.ExecuteCommand, lsptest.Command("run", shell(project, "echo hi"))) },
		func() int64 { return s.Send(lsptest.ExecuteCommand, lsptest.Command("explain", M{"uri": project})) },
		func() int64 { return s.Send("textDocument/codeAction", lsptest.Document(project)) },
		func() int64 { return s.Send("textDocument/hover", s.At(user, 1)) },
	} {
		all.Go(func() {
			for i := range 8 {
				id := request()
				ids <- id
				if i%2 == 0 {
					s.Notify("$/cancelRequest", M{"id": id})
				}
			}
		})
	}
	for range 200 {
		s.Replace(user, "# ", "# x")
	}
	all.Wait()
	close(ids)
	for id := range ids {
		if err := s.Response(id).Err; err != nil && codeOf(err) != protocol.CodeRequestCancelled {
			t.Error(err)
		}
	}
	s.Replace(user, `"trusted"`, `"untrusted"`)
	s.pushed(project, "unknown-key", "untrusted")
}
