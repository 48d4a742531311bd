package lsptest

import (
	"encoding/json"
	"net/url"
	"os"
	"slices"
	"strings"
	"unicode/utf16"
)

// Position is LSP's.
type Position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

// Range is LSP's.
type Range struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// TextEdit is LSP's.
type TextEdit struct {
	Range   Range
	NewText string
}

// WorkspaceEdit is LSP's.
type WorkspaceEdit struct {
	Changes         map[string][]TextEdit
	DocumentChanges []struct {
		Kind, URI    string
		TextDocument struct {
			URI     string
			Version *int
		}
		Edits []TextEdit
	}
}

type buffer struct {
	text    string
	version int
}

// URI is the file URI of a path.
func URI(path string) string { return (&url.URL{Scheme: "file", Path: path}).String() }

// Path is the inverse of URI.
func Path(uri string) string {
	parsed, _ := url.Parse(uri)
	return parsed.Path
}

// Document is the parameters of a request about a whole file.
func Document(uri string) M { return M{"textDocument": M{"uri": uri}} }

// Open opens a buffer.
func (e *Editor) Open(uri, text string) {
	e.mu.Lock()
	e.buffers[uri] = &buffer{text, 1}
	e.mu.Unlock()
	e.Notify("textDocument/didOpen", M{"textDocument": M{"uri": uri, "languageId": "toml", "version": 1, "text": text}})
}

// Text returns an open buffer's text.
func (e *Editor) Text(uri string) string {
	text, _ := e.state(uri)
	return text
}

// Version returns an open buffer's version, or zero.
func (e *Editor) Version(uri string) int {
	_, version := e.state(uri)
	return version
}

func (e *Editor) state(uri string) (string, int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if open := e.buffers[uri]; open != nil {
		return open.text, open.version
	}
	return "", 0
}

// Splice replaces the bytes from start to end of a buffer, as an incremental change.
func (e *Editor) Splice(uri string, start, end int, text string) {
	e.mu.Lock()
	open := e.buffers[uri]
	change := M{"range": Range{e.position(open.text, start), e.position(open.text, end)}, "text": text}
	open.text, open.version = open.text[:start]+text+open.text[end:], open.version+1
	params := M{"textDocument": M{"uri": uri, "version": open.version}, "contentChanges": []M{change}}
	e.mu.Unlock()
	e.Notify("textDocument/didChange", params)
}

// Replace changes the first occurrence of old.
func (e *Editor) Replace(uri, old, text string) {
	e.T.Helper()
	start := e.index(uri, old)
	e.Splice(uri, start, start+len(old), text)
}

func (e *Editor) index(uri, part string) int {
	e.T.Helper()
	at := strings.Index(e.Text(uri), part)
	if at < 0 {
		e.T.Fatalf("%q is not in %q", part, e.Text(uri))
	}
	return at
}

// Find returns the range of the first occurrence of part.
func (e *Editor) Find(uri, part string) Range {
	e.T.Helper()
	start := e.index(uri, part)
	return Range{e.position(e.Text(uri), start), e.position(e.Text(uri), start+len(part))}
}

// At is the parameters of a request about an offset.
func (e *Editor) At(uri string, offset int) M {
	return M{"textDocument": M{"uri": uri}, "position": e.position(e.Text(uri), offset)}
}

// Ask makes a request about the place just inside the first occurrence of part.
func (e *Editor) Ask(method, uri, part string) json.RawMessage {
	e.T.Helper()
	params := e.At(uri, e.index(uri, part)+1)
	params["context"] = M{"includeDeclaration": true, "triggerKind": 1}
	return e.Call("textDocument/"+method, params)
}

// places yields each offset of text where a cursor can stand, with its position.
func (e *Editor) places(text string) func(func(int, Position) bool) {
	return func(yield func(int, Position) bool) {
		var at Position
		for offset, r := range text {
			inLineEnd := r == '\n' && offset > 0 && text[offset-1] == '\r'
			if !inLineEnd && !yield(offset, at) {
				return
			}
			switch {
			case inLineEnd:
			case r == '\n' || r == '\r':
				at = Position{at.Line + 1, 0}
			case e.utf8:
				at.Character += len(string(r))
			default:
				at.Character += utf16.RuneLen(r)
			}
		}
		yield(len(text), at)
	}
}

func (e *Editor) position(text string, offset int) (position Position) {
	start := strings.LastIndexByte(text[:offset], '\n') + 1
	for at, found := range e.places(text[start:]) {
		if start+at > offset {
			break
		}
		position = found
	}
	above := text[:start]
	position.Line += strings.Count(above, "\n") + strings.Count(above, "\r") - strings.Count(above, "\r\n")
	return position
}

// Offsets returns the bytes of a range, and fails the test if it is not exactly within the text.
func (e *Editor) Offsets(text string, within Range) (start, end int) {
	e.T.Helper()
	start, end = -1, -1
	for at, position := range e.places(text) {
		if position == within.Start {
			start = at
		}
		if position == within.End {
			end = at
			break
		}
	}
	if start < 0 || end < 0 {
		e.T.Errorf("the range %v is not in %q", within, text)
		return 0, 0
	}
	return start, end
}

// Slice returns the text of a range in an open buffer.
func (e *Editor) Slice(uri string, within Range) string {
	e.T.Helper()
	start, end := e.Offsets(e.Text(uri), within)
	return e.Text(uri)[start:end]
}

// Apply makes an edit in the buffers, and opens the files that it touches.
func (e *Editor) Apply(edit WorkspaceEdit) {
	for uri, edits := range edit.Changes {
		e.applyTo(uri, edits)
	}
	for _, change := range edit.DocumentChanges {
		target := change.TextDocument
		if change.Kind == "create" {
			e.Open(change.URI, "")
		} else if target.Version != nil && *target.Version != e.Version(target.URI) {
			e.T.Errorf("an edit is for version %d of %s", *target.Version, target.URI)
		} else {
			e.applyTo(target.URI, change.Edits)
		}
	}
}

func (e *Editor) applyTo(uri string, edits []TextEdit) {
	if e.Version(uri) == 0 {
		saved, err := os.ReadFile(Path(uri))
		if err != nil {
			e.T.Errorf("an edit is for a file that it did not create: %v", err)
		}
		e.Open(uri, strings.TrimPrefix(string(saved), "\ufeff"))
	}
	for _, edit := range slices.Backward(edits) {
		start, end := e.Offsets(e.Text(uri), edit.Range)
		e.Splice(uri, start, end, edit.NewText)
	}
}
