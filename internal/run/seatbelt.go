//go:build linux || darwin

package run

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/sbx-ls/sbx-ls/internal/watchdog"
	"github.com/sbx-ls/sbx-ls/seatbelt"
)

// This file also builds on Linux, where its tests give it a stand-in for sandbox-exec.

// The exit codes with which sandbox-exec itself fails.
const (
	exitBadProfile  = 65
	exitCannotApply = 71
)

// seatbeltProcess is a command under sandbox-exec, which executes it in place.
type seatbeltProcess struct {
	cmd *exec.Cmd
	// trial is the same sandbox with nothing but `true` in it.
	trial    []string
	watchdog *watchdog.Watchdog
}

func startSeatbelt(executable string, profile *seatbelt.Profile, dir string, argv, environ []string, streams Streams) (*seatbeltProcess, error) {
	if _, err := os.Stat(executable); err != nil {
		return nil, fmt.Errorf("%s is missing, and without it nothing can be confined. It is part of macOS", executable)
	}
	commandLine := func(argv ...string) []string { return append([]string{executable}, profile.Argv(argv)[1:]...) }
	environ, loaders := splitLoaderVariables(environ)
	if loaders != nil {
		argv = slices.Concat([]string{"/usr/bin/env"}, loaders, argv)
	}
	p := &seatbeltProcess{trial: commandLine("/usr/bin/true"), cmd: &exec.Cmd{
		Path: executable, Args: commandLine(argv...), Dir: dir, Env: append(environ, "CODEX_SANDBOX=seatbelt", "PWD="+dir),
		Stdin: streams.Stdin, Stdout: streams.Stdout, Stderr: streams.Stderr, WaitDelay: time.Second,
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}}
	var err error
	if p.watchdog, err = watchdog.Start(0); err != nil {
		return nil, err
	}
	if err = p.cmd.Start(); err != nil {
		p.watchdog.Dismiss()
		return nil, err
	}
	p.watchdog.Add(-p.cmd.Process.Pid)
	return p, nil
}

// splitLoaderVariables sets apart what would act on sandbox-exec itself, before it confines anything.
func splitLoaderVariables(environ []string) (others, loaders []string) {
	for _, entry := range environ {
		if strings.HasPrefix(entry, "DYLD_") || strings.HasPrefix(entry, "LD_") || strings.HasPrefix(entry, "Malloc") {
			loaders = append(loaders, entry)
		} else {
			others = append(others, entry)
		}
	}
	return others, loaders
}

func (p *seatbeltProcess) Signal(signal syscall.Signal) error {
	return syscall.Kill(-p.cmd.Process.Pid, signal)
}

func (p *seatbeltProcess) Kill() { _ = p.Signal(syscall.SIGKILL) }

func (p *seatbeltProcess) Wait() (int, error) {
	err := p.cmd.Wait()
	p.Kill()
	p.watchdog.Dismiss()
	if p.cmd.ProcessState == nil {
		return 0, err
	}
	status, _ := p.cmd.ProcessState.Sys().(syscall.WaitStatus)
	if status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	if code := status.ExitStatus(); code == exitBadProfile || code == exitCannotApply {
		return code, p.sandboxFailure()
	}
	return status.ExitStatus(), nil
}

// sandboxFailure tells a failure of sandbox-exec from a command that exits with the same code.
func (p *seatbeltProcess) sandboxFailure() error {
	trial := &exec.Cmd{Path: p.trial[0], Args: p.trial, Env: []string{}}
	said, err := trial.CombinedOutput()
	switch message := strings.TrimSpace(string(said)); {
	case strings.Contains(message, "sandbox_apply"):
		return errors.New("this process is already inside a sandbox, and macOS does not nest them. Run sbx-ls from an ordinary terminal")
	case err != nil && trial.ProcessState != nil && trial.ProcessState.ExitCode() == exitBadProfile:
		return fmt.Errorf("macOS refused the profile (%s). `sbx-ls sbpl` prints it", message)
	}
	return nil
}
