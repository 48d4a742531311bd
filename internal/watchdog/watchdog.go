//go:build unix

package watchdog

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// script gathers targets until its input ends, as it does when we die, or an empty line dismisses it.
const script = `while read -r target; do [ -n "$target" ] || exit; set -- "$@" "$target"; done; kill -s KILL -- "$@" 0`

// Watchdog is a shell that waits on a pipe from us. It kills its targets and its own process group.
type Watchdog struct {
	shell    *exec.Cmd
	lifeline *os.File
}

// Start returns a watchdog that keeps the held files open until its work is done, so that whoever
// waits for them to close does not take our death for a signal to go on.
func Start(held ...*os.File) (*Watchdog, error) {
	watched, lifeline, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer watched.Close()
	shell := &exec.Cmd{
		Path: "/bin/sh", Args: []string{"sh", "-c", script}, Env: []string{}, Dir: "/", Stdin: watched, ExtraFiles: held,
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}
	if err := shell.Start(); err != nil {
		lifeline.Close()
		return nil, fmt.Errorf("cannot start the shell that ends the command if sbx-ls is killed: %w", err)
	}
	return &Watchdog{shell, lifeline}, nil
}

// Group is the watchdog's process group. A child started in it is watched from its first moment.
func (w *Watchdog) Group() int { return w.shell.Process.Pid }

// Add names a target: a process, or as its negative, a process group.
func (w *Watchdog) Add(target int) { _, _ = w.lifeline.WriteString(strconv.Itoa(target) + "\n") }

// Dismiss ends the watch without killing anything.
func (w *Watchdog) Dismiss() {
	_, _ = w.lifeline.WriteString("\n")
	w.lifeline.Close()
	go func() { _ = w.shell.Wait() }()
}
