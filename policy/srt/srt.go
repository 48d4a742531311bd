// Package srt reads the settings of Anthropic's sandbox runtime, as version 0.0.84 does.
package srt

import (
	"cmp"
	_ "embed"
	"fmt"
	"iter"
	"path"
	"strconv"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
	"github.com/sbx-ls/sbx-ls/schema"
)

//go:embed settings.catalogue
var catalogueText string

const (
	fileName = ".srt-settings.json"
	refusal  = "srt refuses the file, and runs no command."
)

var dialect = &format.Dialect{
	Language:  syntax.JSON,
	Catalogue: schema.Lazy(catalogueText),
	Refusal:   refusal,
	Tolerates: func(kind syntax.ErrorKind) (string, bool) {
		return "srt keeps the last one and drops the other.", kind == syntax.DuplicateKey
	},
}

// Format is srt's one settings file.
type Format struct{}

// Agent names the format.
func (Format) Agent() policy.Agent { return policy.Srt }

// Recognize goes by name. A file belongs to no project, as its paths start wherever srt does.
func (Format) Recognize(_ *format.Machine, name string) (format.Place, bool) {
	base := path.Base(name)
	return format.Place{}, base == fileName || base == fileName[1:]
}

// Configured reports whether the user's file exists. srt looks for no other.
func (Format) Configured(m *format.Machine, _ string) bool { return m.Files.Exists(userFile(m)) }

func userFile(m *format.Machine) string { return path.Join(m.Home, fileName) }

// settings is one load. With no file its layer and root are nil, which reads as srt's defaults.
type settings struct {
	format.Request
	layer *format.Layer
	root  *syntax.Node
	p     *policy.Policy
}

// Load lowers the focused or named file, or else the user's.
func (Format) Load(r format.Request) (*format.Config, error) {
	if err := r.RefuseCodexFlags(policy.Srt); err != nil {
		return nil, fmt.Errorf("%w: edit its settings, or name another file with --config", err)
	}
	s := &settings{Request: r, p: &policy.Policy{Agent: policy.Srt, OS: r.OS, Home: r.Home, Workspace: r.Resolve(r.Dir)}}
	config := &format.Config{Policy: s.p, Assistant: s}
	s.open()
	if s.layer != nil {
		config.Layers = []*format.Layer{s.layer}
		if fault, ok := s.layer.Fault(); ok {
			s.p.Faults = append(s.p.Faults, fault)
		}
		s.validate()
	}
	s.p.Mode = policy.Setting{Value: "sandboxed", Origin: s.keyOr(s.root.Get("filesystem"), policy.Default)}
	if r.Access != "" {
		s.p.Mode = policy.Setting{Value: string(r.Access), Origin: r.Access.Origin()}
	}
	s.lowerFiles()
	s.lowerNetwork()
	s.lowerEnvironment()
	s.lowerSwitches()
	return config, nil
}

func (s *settings) open() {
	named := cmp.Or(s.Focus, s.Config)
	if named == "" {
		s.layer = dialect.Open(s.Machine, userFile(s.Machine), format.User)
		s.noteUnreadFiles()
	} else {
		s.layer = dialect.Require(s.Machine, named, format.User)
		if named != s.Config && !s.SameFile(named, userFile(s.Machine)) {
			s.layer.Off = "srt reads only ~/" + fileName + ", unless its -s flag names another file"
			s.layer.Role, s.layer.Assumed, s.layer.Foreign = format.Project, true, true
		}
	}
	s.root = s.layer.Root()
}

func (s *settings) noteUnreadFiles() {
	if s.layer == nil {
		s.note(policy.Default, false, "There is no ~/"+fileName+", so srt's defaults apply: commands read everything, cannot write the project, and reach no host.")
	}
	for _, base := range [...]string{fileName, fileName[1:]} {
		if name := path.Join(s.Dir, base); s.Files.Exists(name) && !s.SameFile(name, userFile(s.Machine)) {
			s.note(policy.Default, true, "srt does not read "+s.Abbreviate(name)+" unless its -s flag names it. To use it here, pass --config.")
		}
	}
}

func (s *settings) keyOr(node *syntax.Node, absent policy.Origin) policy.Origin {
	if node == nil {
		return absent
	}
	return s.layer.AtKey(node)
}

func (s *settings) note(origin policy.Origin, atRun bool, text string) {
	s.p.Notes = append(s.p.Notes, policy.Note{Text: text, Origin: origin, AtRun: atRun})
}

// ignore remarks on a key or an element, and returns the remark for adjustment.
func (s *settings) ignore(node *syntax.Node, kind policy.IgnoredKind, message string) *policy.Ignored {
	s.p.Ignored = append(s.p.Ignored, policy.Ignored{Kind: kind, Remark: policy.Remark{Origin: s.layer.AtKey(node), Message: message}})
	return &s.p.Ignored[len(s.p.Ignored)-1]
}

// override remarks on a list that has entries, all of which another setting makes void.
func (s *settings) override(list, cause *syntax.Node, message string) {
	if len(list.Elements()) > 0 {
		ignored := s.ignore(list, policy.Overridden, message)
		ignored.Cause, ignored.CauseNote = s.layer.AtKey(cause), "overridden here"
	}
}

// stringsIn yields a string, or the strings of an array.
func stringsIn(node *syntax.Node) iter.Seq[*syntax.Node] {
	return func(yield func(*syntax.Node) bool) {
		if node.Is(syntax.String) {
			yield(node)
		}
		for _, element := range node.Elements() {
			if element.Is(syntax.String) && !yield(element) {
				return
			}
		}
	}
}

// intOf reads a number as JavaScript does, where 8e3 and 80.0 are whole.
func intOf(node *syntax.Node) int {
	if !node.Is(syntax.Integer) && !node.Is(syntax.Float) {
		return 0
	}
	number, _ := strconv.ParseFloat(node.Text, 64)
	return int(min(max(number, -1), 1<<20))
}
