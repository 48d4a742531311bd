package wire

import (
	"github.com/go-json-experiment/json/jsontext"
)

// DidOpen is the parameters of textDocument/didOpen. Package protocol's own type respells the
// URI, which some editors compare as text.
type DidOpen struct {
	TextDocument struct {
		URI        string `json:"uri"`
		LanguageID string `json:"languageId"`
		Version    int32  `json:"version"`
		Text       string `json:"text"`
	} `json:"textDocument"`
}

// Cancel is the parameters of $/cancelRequest, or of window/workDoneProgress/cancel.
type Cancel struct {
	ID    jsontext.Value `json:"id,omitzero"`
	Token jsontext.Value `json:"token,omitzero"`
}

// The notifications that present a run in a client's terminal.
const (
	MethodRunStarted = "sbx-ls/runStarted"
	MethodRunOutput  = "sbx-ls/output"
	MethodRunEnded   = "sbx-ls/runEnded"
)

// ExitCancelled is the exit code shown for a run that was stopped, as a shell gives for Ctrl+C.
const ExitCancelled = 130

// RunEvent is the parameters of those notifications.
type RunEvent struct {
	Token    string `json:"token"`
	Title    string `json:"title,omitzero"`
	Text     string `json:"text,omitzero"`
	ExitCode *int   `json:"exitCode,omitzero"`
}
