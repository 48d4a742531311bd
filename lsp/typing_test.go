package lsp_test

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/lsp/lsptest"
)

// samplePlaces says where the samples in each folder are put to be recognised.
var samplePlaces = map[string]string{
	"codex":        userConfig,
	"requirements": "etc/codex/requirements.toml",
	"rules":        "home/.codex/rules/default.rules",
	"claude":       "ws/.claude/settings.json",
	"srt":          "home/.srt-settings.json",
	"portable":     "ws/sandbox.json",
	"seatbelt":     "ws/profile.sb",
}

// heapSlack allows for the parts of a catalogue that are read on first use, and for buffers.
const heapSlack = 1 << 20

// TestTyping types each sample a character at a time, and leaves the server no larger than opening
// it does. SBX_LS_SAMPLES names another folder of samples, laid out like testdata/typing.
func TestTyping(t *testing.T) {
	dir := cmp.Or(os.Getenv("SBX_LS_SAMPLES"), "testdata/typing")
	samples, err := filepath.Glob(filepath.Join(dir, "*", "*"))
	if err != nil || len(samples) == 0 {
		t.Fatalf("no samples in %s: %v", dir, err)
	}
	for _, sample := range samples {
		kind := filepath.Base(filepath.Dir(sample))
		t.Run(kind+"/"+filepath.Base(sample), func(t *testing.T) {
			content, err := os.ReadFile(sample)
			if err != nil {
				t.Fatal(err)
			}
			s := start(t, nil, pulling)
			typist := &typist{session: s, uri: s.uri(samplePlaces[kind]), lines: []string{""}}
			s.Open(typist.uri, string(content))
			opened := typist.liveHeap()
			s.Splice(typist.uri, 0, len(content), "")
			for _, key := range string(content) {
				typist.press(string(key))
			}
			typist.ask(typist.aboutWholeFile()...)
			typed := typist.liveHeap()
			t.Logf("%d keystrokes, %d requests; live heap %d bytes when opened, %d when typed", s.Version(typist.uri)-2, typist.requests, opened, typed)
			if typed > opened+heapSlack {
				t.Error("the heap grew")
			}
		})
	}
}

// typist appends to one buffer.
type typist struct {
	*session
	uri      string
	lines    []string
	requests int
}

func (t *typist) press(key string) {
	offset := len(t.Text(t.uri))
	if key != "\r" && key != "\n" {
		t.lines[len(t.lines)-1] += key
	} else if key == "\r" || !strings.HasSuffix(t.Text(t.uri), "\r") {
		t.lines = append(t.lines, "")
	}
	t.Splice(t.uri, offset, offset, key)
	t.ask(
		t.Send("textDocument/completion", t.At(t.uri, offset+len(key))),
		t.Send("textDocument/hover", t.At(t.uri, offset)),
		t.Send("textDocument/diagnostic", lsptest.Document(t.uri)),
	)
	if key == "\n" && offset < 2000 {
		t.ask(t.aboutWholeFile()...)
	}
}

func (t *typist) aboutWholeFile() (requests []int64) {
	everywhere := M{"textDocument": M{"uri": t.uri}, "range": t.Find(t.uri, t.Text(t.uri))}
	for _, method := range []string{"documentSymbol", "documentLink", "codeLens", "codeAction"} {
		requests = append(requests, t.Send("textDocument/"+method, everywhere))
	}
	return requests
}

func (t *typist) ask(requests ...int64) {
	t.requests += len(requests)
	for _, id := range requests {
		response := t.Response(id)
		t.checkRanges(response.Body)
		if typed := t.Text(t.uri); response.Err != nil || t.T.Failed() {
			t.T.Fatalf("after %q: %v", typed[max(0, len(typed)-200):], response.Err)
		}
	}
}

// checkRanges fails the test for a range outside the text. Edits of other files are left out.
func (t *typist) checkRanges(body json.RawMessage) {
	if strings.Contains(string(body), `"kind":"create"`) {
		return
	}
	seen := map[string]bool{}
	for _, part := range strings.Split(string(body), `"range":`)[1:] {
		if spelled := part[:strings.Index(part, "}}")+2]; !seen[spelled] {
			seen[spelled] = true
			found := lsptest.As[lsptest.Range](t.T, []byte(spelled))
			if cmp.Or(found.End.Line-found.Start.Line, found.End.Character-found.Start.Character) < 0 || found.End.Line >= len(t.lines) {
				t.T.Errorf("the range %v is not in the text", found)
				return
			}
			for _, at := range []lsptest.Position{found.Start, found.End} {
				t.Offsets(t.lines[at.Line], lsptest.Range{End: lsptest.Position{Character: at.Character}})
			}
		}
	}
}

// liveHeap is that of the whole test process, once the server has analysed the buffer.
func (t *typist) liveHeap() uint64 {
	t.pull(t.uri)
	t.Take("workspace/diagnostic/refresh")
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the first only ages what pools hold
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}
