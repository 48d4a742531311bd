package codex

import (
	"fmt"
	"path"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

func (l *loader) reviewOldProfiles(s *source) {
	for _, old := range s.root.Get("profiles").Members() {
		if s.Role == format.User && old.Key == l.Profile {
			l.refuse(l.atKey(old), "--profile %s cannot be used while this table exists. Move its keys to %s.", old.Key, l.show(path.Join(l.codexHome, old.Key+profileSuffix)))
		} else if s.root.Get("profile").AsString() == old.Key {
			l.reviewOldSelector(s, old)
		} else {
			d := l.ignore(policy.Inert, l.atKey(old), "[profiles] tables no longer have any effect, and --profile refuses their names. Move these keys to the top level of %s.",
				l.show(path.Join(l.codexHome, old.Key+profileSuffix)))
			l.offerProfileFile(d, s, old)
		}
	}
}

// offerProfileFile adds the edit that moves the lines of an old profile, as they are, to a new file.
func (l *loader) offerProfileFile(d draft, s *source, old *syntax.Node, also ...syntax.Change) {
	file := path.Join(path.Dir(s.Path), old.Key+profileSuffix)
	if s.Role != format.User || len(old.Members()) == 0 || !isPlainName(old.Key) || l.Files.Exists(file) {
		return
	}
	source, end := s.Doc.Source, s.Doc.Extent(old).End
	rest, _, _ := strings.Cut(source[end:], "\n")
	lines := source[min(old.Span.End, end):end+len(rest)] + "\n"
	// A table with headers below it, or an inline one, cannot be copied as text.
	if source[old.Span.Start] != '[' || strings.Contains(lines, "\n[") {
		return
	}
	d.Remedies = append(d.Remedies, policy.Remedy{Title: "Move it to " + path.Base(file), Choice: true, Edits: []policy.FileEdit{
		{Path: file, Text: []text.Edit{{New: strings.TrimLeft(lines, " \r\n")}}},
		{Path: s.Path, Changes: append(also, remove(old))},
	}})
}

// reviewOldSelector takes over the refusal of profile = "name" where the old profile can move to its file.
func (l *loader) reviewOldSelector(s *source, old *syntax.Node) {
	selector := s.root.Get("profile")
	if s.Role != format.User {
		return
	}
	forgetProblems(s.Layer, selector)
	d := l.fault(policy.Refused, l.atKey(selector), fmt.Sprintf("`profile` is retired: Codex no longer takes it, and refuses the file. "+
		"Profiles are now files: move the keys of this one to %s and start Codex with --profile, or move them to the top level.", l.show(path.Join(l.codexHome, old.Key+profileSuffix))))
	l.offerProfileFile(d, s, old, remove(selector))
	var inline []syntax.Change
	for _, member := range old.Members() {
		if twin := s.root.Get(member.Key); twin != nil && len(twin.Members()) == 0 {
			inline = append(inline, remove(twin))
		}
		inline = append(inline, syntax.Move{Node: member, Path: []string{member.Key}})
	}
	d.choice("Make this profile's keys the top-level ones", append(inline, remove(old), remove(selector))...)
	d.choice("Remove it", remove(selector))
}
