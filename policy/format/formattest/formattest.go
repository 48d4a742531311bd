// Package formattest loads a format on a temporary machine, and states what to expect in few words.
package formattest

import (
	"net"
	"strconv"
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/internal/testkit"
	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// Tree lays out words such as "ws/file", "ws/folder/" and "ws/link->target".
func Tree(t testing.TB, disk string) *testkit.Tree {
	t.Helper()
	tree := testkit.NewTree(t, nil)
	for word := range strings.FieldsSeq(disk) {
		if name, target, isLink := strings.Cut(word, "->"); isLink {
			tree.Write(name, "-> "+target)
		} else {
			tree.Write(name, "text\n")
		}
	}
	return tree
}

// Loaded is a config with what it was loaded from.
type Loaded struct {
	*format.Config
	Request format.Request
	Tree    *testkit.Tree

	t      testing.TB
	format format.Format
}

// Load loads the tree's workspace as on Linux, after adjust, if not nil, has changed the request.
func Load(t testing.TB, f format.Format, tree *testkit.Tree, adjust func(*format.Request)) *Loaded {
	t.Helper()
	request := format.Request{Machine: format.NewMachine(tree.Environ()), Dir: tree.Workspace}
	request.OS, request.SystemRoot = policy.Linux, tree.Root
	if adjust != nil {
		adjust(&request)
	}
	return Loaded{Request: request, Tree: tree, t: t, format: f}.reload()
}

func (l Loaded) reload() *Loaded {
	l.t.Helper()
	var err error
	l.Request.Machine = l.Request.With(files.NewSnapshot())
	if l.Config, err = l.format.Load(l.Request); err != nil {
		l.t.Fatal(err)
	}
	return &l
}

// Expect checks words such as "rw:ws/a", "r-:ws/b" and "--:home/c" for paths, and "+:host" and
// "-:host:port" for connections. A ? stands for an unknown verdict.
func (l *Loaded) Expect(words string) {
	l.t.Helper()
	for word := range strings.FieldsSeq(words) {
		want, target, _ := strings.Cut(word, ":")
		var got string
		if len(want) == 1 {
			host, port, err := net.SplitHostPort(target)
			if err != nil {
				host = target
			}
			number, _ := strconv.Atoi(port)
			got = mark("+", l.Policy.DecideHost(host, number))
		} else {
			name := l.Tree.Path(target)
			got = mark("r", l.Policy.Decide(l.Request.Files, policy.Read, name)) + mark("w", l.Policy.Decide(l.Request.Files, policy.Write, name))
		}
		if got != want {
			l.t.Errorf("%s is %s, want %s (faults: %v)", target, got, want, len(l.Policy.Faults))
		}
	}
}

func mark(allowed string, decision policy.Decision) string {
	return [...]string{policy.Deny: "-", policy.Ask: "a", policy.Unknown: "?", policy.Allow: allowed}[decision.Verdict]
}

// ExpectRemark checks that the one ignored setting's message holds want, or for "" that there is none.
func (l *Loaded) ExpectRemark(want string) {
	l.t.Helper()
	var messages []string
	for _, ignored := range l.Policy.Ignored {
		messages = append(messages, ignored.Message)
	}
	if len(messages) != min(len(want), 1) || !strings.Contains(strings.Join(messages, ""), want) {
		l.t.Errorf("the remarks are %q, want %q", messages, want)
	}
}

// ExpectDescription checks the hover on a string of the first layer.
func (l *Loaded) ExpectDescription(value, want string) {
	l.t.Helper()
	layer := l.Layers[0]
	offset := strings.Index(layer.File.Text, strconv.Quote(value)) + 1
	node, _ := layer.Doc.NodeAt(offset)
	if got := l.Assistant.(format.Describer).Describe(layer, node, offset).Markdown; !strings.Contains(got, want) {
		l.t.Errorf("%s is described as %q, want %q", value, got, want)
	}
}

// Grant saves the format's grant for a need, and loads again.
func (l *Loaded) Grant(need format.Need) *Loaded {
	l.t.Helper()
	grant, ok := l.Assistant.(format.Granter).Grant(need)
	if !ok {
		l.t.Fatalf("no grant for %+v", need)
	}
	return l.Apply(grant.Remedy)
}

// Harden saves the boundary in the first layer, loads again, and checks that nothing is left to add.
func (l *Loaded) Harden(boundary format.Boundary) *Loaded {
	l.t.Helper()
	remedy, _ := l.Assistant.(format.Hardener).Harden(l.Layers[0], boundary)
	hardened := l.Apply(remedy)
	if _, again := hardened.Assistant.(format.Hardener).Harden(hardened.Layers[0], boundary); again {
		l.t.Error("hardening a second time changes the file again")
	}
	return hardened
}

// Apply saves a remedy's edits to JSON files, and loads again.
func (l *Loaded) Apply(remedy policy.Remedy) *Loaded {
	l.t.Helper()
	for _, edit := range remedy.Edits {
		l.Tree.Write(edit.Path, Edited(l.t, l.Config, syntax.JSON, edit))
	}
	return l.reload()
}

// Edited returns the text of a config's file after an edit. A file that is no layer yet starts
// empty, in the given language.
func Edited(t testing.TB, config *format.Config, language syntax.Language, edit policy.FileEdit) string {
	t.Helper()
	source, doc := "", syntax.Parse(language, "")
	if layer := config.Layer(edit.Path); layer != nil {
		source, doc = layer.File.Text, layer.Doc
	}
	edits := edit.Text
	if len(edit.Changes) > 0 {
		var err error
		if edits, err = doc.Edits(edit.Changes...); err != nil {
			t.Fatal(err)
		}
	}
	edited, err := text.Apply(source, edits)
	if err != nil {
		t.Fatal(err)
	}
	return edited
}
