package remote_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/internal/testkit"
	"github.com/sbx-ls/sbx-ls/lsp/lsptest"
	"github.com/sbx-ls/sbx-ls/lsp/remote"
)

const disconnected = "remote backend disconnected"

// rig is an editor that reaches a backend through a bridge and a cable, with the user's config open.
type rig struct {
	*lsptest.Editor
	*cable
	tree  *testkit.Tree
	uri   string
	ended <-chan error
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	address, tree := startBackend(t, token, nil)
	r := &rig{cable: newCable(t, address), tree: tree, uri: lsptest.URI(tree.Path(userConfig))}
	r.Editor, r.ended = bridged(t, remote.Target{Address: r.address, Token: token})
	r.Initialize(M{"capabilities": M{
		"general":      M{"positionEncodings": []string{"utf-8"}},
		"window":       M{"workDoneProgress": true},
		"workspace":    M{"didChangeWatchedFiles": M{"dynamicRegistration": true}},
		"experimental": M{"sbx-ls": M{"terminal": true}},
	}})
	r.Notify("workspace/didChangeWorkspaceFolders", M{"event": M{"added": []M{{"uri": lsptest.URI(tree.Workspace), "name": "ws"}}, "removed": []M{}}})
	r.Open(r.uri, workspaceWrite)
	r.Await("client/registerCapability", nil)
	return r
}

func (r *rig) startRun(t *testing.T, line string) int64 {
	if runtime.GOOS != "linux" {
		t.Skip("the run needs bubblewrap")
	}
	testkit.Need(t, "bwrap")
	return r.Send(lsptest.ExecuteCommand, lsptest.Command("run", M{"uri": r.uri, "show": true, "command": []string{"sh", "-c", line}}))
}

func TestAHoverIsRetriedOnTheRestoredSession(t *testing.T) {
	r := newRig(t)
	r.Notify("workspace/didChangeConfiguration", M{"settings": M{"sbx-ls": M{"os": "macos"}}})
	r.Splice(r.uri, 0, 0, "tui = { theme = \"😀\", x = 1 }\n")
	r.Replace(r.uri, ", x = 1", "")
	r.Replace(r.uri, "workspace-write", "read-only")
	closed := lsptest.URI(r.tree.Path("ws/.codex/config.toml"))
	r.Open(closed, "")
	r.Notify("textDocument/didClose", lsptest.Document(closed))

	r.cutAt("textDocument/hover", 1)
	testkit.Contains(t, r.Ask("hover", r.uri, "sandbox_mode"), "read-only")
	testkit.Contains(t, r.Execute("posture", M{"uri": r.uri}), `"posture":"read-only · net off"`)
	testkit.Contains(t, r.Execute("posture", M{"uri": r.uri}), r.tree.Workspace+`","os":"macos"`)
	if auths, reopened, registered := r.count(`"auth"`), r.count(closed), len(r.Take("client/registerCapability")); auths != 2 || reopened != 2 || registered != 0 {
		t.Errorf("%d auths, %d messages on the closed file, %d further registrations", auths, reopened, registered)
	}
}

func TestARequestIsRetriedOnlyOnce(t *testing.T) {
	r := newRig(t)
	r.cutAt("textDocument/hover", 2)
	failsWith(t, r.Response(r.Send("textDocument/hover", r.At(r.uri, 1))).Err, disconnected)
	testkit.Contains(t, r.Ask("hover", r.uri, "sandbox_mode"), "workspace-write")
}

func TestAWriteIsNotRepeated(t *testing.T) {
	r := newRig(t)
	r.cutAt("fileWrite", 1)
	testkit.Contains(t, r.Refusal("fileWrite", M{"scope": "workspace", "kind": "agents", "content": "x"}), disconnected)
	testkit.Contains(t, r.Execute("fileRead", M{"scope": "workspace", "kind": "agents"}), `"exists":false`)
}

func TestARunIsNotRepeated(t *testing.T) {
	r := newRig(t)
	id := r.startRun(t, "echo once >> log; echo started; sleep 100")
	r.Await("sbx-ls/output", func(m lsptest.Message) bool { return strings.Contains(string(m.Body), "started") })
	r.cut()
	failsWith(t, r.Response(id).Err, disconnected)
	r.Await("sbx-ls/runEnded", nil)
	r.Await("$/progress", func(m lsptest.Message) bool { return strings.Contains(string(m.Body), `"end"`) })
	testkit.Contains(t, r.Response(r.startRun(t, "cat log")).Body, `"output":"once\n"`)
	if sent := r.count("sleep 100"); sent != 1 {
		t.Errorf("the run was sent %d times", sent)
	}
}

func TestALateYesAnswersNoOtherQuestion(t *testing.T) {
	r := newRig(t)
	r.Replace(r.uri, "workspace-write", "danger-full-access")
	r.On("window/showMessageRequest", func(lsptest.Message) any { return lsptest.Later{} })
	first := r.startRun(t, "true")
	old := r.Await("window/showMessageRequest", nil)
	r.cut()
	failsWith(t, r.Response(first).Err, disconnected)

	second := r.startRun(t, "true")
	current := r.Await("window/showMessageRequest", nil)
	r.Reply(old.ID, M{"title": "Run"})
	r.Reply(current.ID, nil)
	failsWith(t, r.Response(second).Err, "not run")
}

func TestALongOutage(t *testing.T) {
	r := newRig(t)
	backend := r.backend
	r.lead("")
	failsWith(t, r.Response(r.Send("textDocument/hover", r.At(r.uri, 1))).Err, disconnected)
	testkit.Contains(t, r.Await("window/showMessage", nil).Body, "keeps trying")
	r.Replace(r.uri, "workspace-write", "read-only")
	r.lead(backend)
	testkit.Contains(t, r.Ask("hover", r.uri, "sandbox_mode"), "read-only")
}

func TestANewTokenEndsTheBridge(t *testing.T) {
	r := newRig(t)
	other, _ := startBackend(t, "rotated", nil)
	r.lead(other)
	failsWith(t, <-r.ended, "invalid token")
}
