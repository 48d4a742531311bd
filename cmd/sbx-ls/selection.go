package main

import (
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/analysis"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// policyFlags are the flags that choose a policy.
type policyFlags struct {
	agent, config, dir, profile, access, os string
	overrides                               []string
}

func addPolicyFlags(command *cobra.Command) *policyFlags {
	chosen := &policyFlags{}
	flags := command.Flags()
	flags.StringVar(&chosen.agent, "agent", "", "whose config to use: codex, claude, srt or portable (default: the one configured here)")
	flags.StringVar(&chosen.config, "config", "", "use this `file` as the agent's config")
	flags.StringVarP(&chosen.dir, "cd", "C", "", "the `folder` that the agent starts in (default: the current one)")
	flags.StringVarP(&chosen.profile, "profile", "p", "", "add Codex's `name`.config.toml")
	flags.StringArrayVarP(&chosen.overrides, "set", "c", nil, "override a Codex setting, as `key=value`")
	flags.StringVar(&chosen.access, "access-mode", "", "override the config with read-only, current or full-access")
	flags.StringVar(&chosen.os, "os", "", "answer for linux or macos (default: this machine)")
	return chosen
}

func (f *policyFlags) selection() (analysis.Selection, error) {
	selection := analysis.Selection{Agent: policy.Agent(f.agent), Profile: f.profile, Overrides: f.overrides}
	var errs [5]error
	selection.Access, errs[0] = format.ParseAccessMode(f.access)
	selection.OS, errs[1] = analysis.ParseOS(f.os)
	selection.Config, errs[2] = absolute(f.config)
	selection.Dir, errs[3] = absolute(f.dir)
	selection.Cwd, errs[4] = absolute(".")
	return selection, errors.Join(errs[:]...)
}

// absolute converts a path argument to package files' form, and leaves "" alone.
func absolute(argument string) (string, error) {
	if argument == "" {
		return "", nil
	}
	native, err := filepath.Abs(argument)
	return files.FromNative(native), err
}

func (a *app) machine() *format.Machine { return format.NewMachine(a.environ) }

// subject loads the one policy that the flags choose.
func (a *app) subject(flags *policyFlags) (*analysis.Subject, error) {
	selection, err := flags.selection()
	if err != nil {
		return nil, err
	}
	return analysis.SelectOne(a.machine(), selection)
}

// subjects loads each policy that the flags choose.
func (a *app) subjects(flags *policyFlags) ([]*analysis.Subject, error) {
	selection, err := flags.selection()
	if err != nil {
		return nil, err
	}
	return analysis.Select(a.machine(), selection)
}
