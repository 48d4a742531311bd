package lsp_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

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

// TestTyping types each sample a character at a time. SBX_LS_SAMPLES names another folder of
// samples, laid out like testdata/typing, and SBX_LS_KEYSTROKES has longer ones typed in that many bursts.
func TestTyping(t *testing.T) {
	dir := os.Getenv("SBX_LS_SAMPLES")
	if dir == "" {
		dir = "testdata/typing"
	}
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
			typeOut(s, s.uri(samplePlaces[kind]), string(content))
		})
	}
}

func typeOut(s *session, uri, content string) {
	s.Open(uri, "")
	burst := 1
	if most, err := strconv.Atoi(os.Getenv("SBX_LS_KEYSTROKES")); err == nil {
		burst += len(content) / most
	}
	for end := 0; end < len(content); {
		offset := end
		for end = min(offset+burst, len(content)); end < len(content) && !utf8.RuneStart(content[end]); {
			end++
		}
		s.Splice(uri, offset, offset, content[offset:end])
		requests := []int64{
			s.Send("textDocument/completion", s.At(uri, end)),
			s.Send("textDocument/hover", s.At(uri, offset)),
			s.Send("textDocument/diagnostic", lsptest.Document(uri)),
		}
		if content[end-1] == '\n' && end < 2000 || end == len(content) {
			everywhere := M{"textDocument": M{"uri": uri}, "range": s.Find(uri, content[:end])}
			for _, method := range []string{"documentSymbol", "documentLink", "codeLens", "codeAction"} {
				requests = append(requests, s.Send("textDocument/"+method, everywhere))
			}
		}
		for _, id := range requests {
			response := s.Response(id)
			checkRanges(s, content[:end], response.Body)
			if response.Err != nil || s.T.Failed() {
				s.T.Fatalf("after %q: %v", content[max(0, end-200):end], response.Err)
			}
		}
	}
}

// checkRanges fails the test for a range outside the text. Edits of other files are left out.
func checkRanges(s *session, text string, body json.RawMessage) {
	seen := map[string]bool{}
	for _, part := range strings.Split(string(body), `"range":`)[1:] {
		spelled := part[:strings.Index(part, "}}")+2]
		if !seen[spelled] && !strings.Contains(string(body), `"kind":"create"`) {
			seen[spelled] = true
			s.Offsets(text, lsptest.As[lsptest.Range](s.T, []byte(spelled)))
		}
	}
}
