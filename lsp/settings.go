package lsp

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"go.lsp.dev/protocol"

	"github.com/sbx-ls/sbx-ls/internal/analysis"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

const settingsSection = "sbx-ls"

// settingsPatience is how long a command waits for settings that the client has been asked for.
const settingsPatience = 2 * time.Second

var errRestricted = errors.New("sbx-ls neither runs nor writes anything here, because the workspace is not trusted (the setting `restricted`)")

// choice is the settings that choose a policy. A command's argument may override them.
type choice struct {
	Agent      string `json:"agent,omitzero"`
	Profile    string `json:"profile,omitzero"`
	OS         string `json:"os,omitzero"`
	AccessMode string `json:"accessMode,omitzero"`
}

type settings struct {
	choice
	Silenced   []string `json:"silenced"`
	Restricted bool     `json:"restricted"`
}

func (c choice) over(base choice) choice {
	return choice{cmp.Or(c.Agent, base.Agent), cmp.Or(c.Profile, base.Profile), cmp.Or(c.OS, base.OS), cmp.Or(c.AccessMode, base.AccessMode)}
}

// selection leaves out what is not valid, and says so in the error.
func (c choice) selection() (analysis.Selection, error) {
	selection := analysis.Selection{Profile: c.Profile}
	var errs [3]error
	selection.Access, errs[0] = format.ParseAccessMode(c.AccessMode)
	selection.OS, errs[1] = analysis.ParseOS(c.OS)
	if agent := policy.Agent(c.Agent); agent == "" || slices.Contains(analysis.Agents(), agent) {
		selection.Agent = agent
	} else {
		errs[2] = fmt.Errorf("unknown agent %q: use one of %v", agent, analysis.Agents())
	}
	return selection, errors.Join(errs[:]...)
}

// readSettings lays the section over the initialization options. What cannot be read might have
// been a restriction, so it counts as one.
func readSettings(initial, section protocol.LSPAny) (settings, error) {
	var read settings
	var errs []error
	for _, source := range []protocol.LSPAny{initial, sectionOf(initial), section} {
		if source.Kind() != '{' {
			continue
		}
		restricted := read.Restricted
		if err := protocol.Unmarshal(source, &read); err != nil {
			restricted, errs = true, append(errs, fmt.Errorf("%w; nothing is run or written until that is fixed", err))
		}
		read.Restricted = read.Restricted || restricted
	}
	_, err := read.selection()
	return read, errors.Join(append(errs, err)...)
}

func (s *server) configure(section protocol.LSPAny) {
	before := s.latest()
	read, err := readSettings(before.initial, section)
	if reflect.DeepEqual(read, before.settings) {
		return
	}
	if err != nil {
		s.tell(protocol.MessageTypeError, "A setting of sbx-ls is wrong: "+err.Error())
	}
	s.update(func(v *view) { v.settings = read })
	s.wake()
}

// sectionOf returns our part of an editor's whole settings, or nil.
func sectionOf(all protocol.LSPAny) protocol.LSPAny {
	var sections protocol.LSPObject
	if all.Kind() != '{' || protocol.Unmarshal(all, &sections) != nil {
		return nil
	}
	return sections[settingsSection]
}

func (s *server) didChangeConfiguration(params *protocol.DidChangeConfigurationParams) {
	if section := sectionOf(params.Settings); section != nil {
		s.configure(section)
	} else {
		s.fetchSettings()
	}
}

// fetchSettings is for the reader. Each fetch follows the one before, so that the newest wins.
func (s *server) fetchSettings() {
	if !s.client.configuration {
		return
	}
	fetched := make(chan struct{})
	earlier := s.fetching.Swap(&fetched)
	s.background(func() {
		defer close(fetched)
		if earlier != nil {
			<-*earlier
		}
		var sections []protocol.LSPAny
		params := &protocol.ConfigurationParams{Items: []protocol.ConfigurationItem{{Section: new(settingsSection)}}}
		if s.call(s.ctx, protocol.MethodWorkspaceConfiguration, params, &sections) == nil && len(sections) == 1 {
			s.configure(sections[0])
		}
		s.fetching.CompareAndSwap(&fetched, nil)
	})
}

// settled returns v with the settings that were on their way when it was taken.
func (s *server) settled(v *view) *view {
	if fetched := s.fetching.Load(); fetched != nil {
		select {
		case <-*fetched:
		case <-time.After(settingsPatience):
		}
	}
	if reflect.DeepEqual(v.settings, s.latest().settings) {
		return v
	}
	return s.current()
}
