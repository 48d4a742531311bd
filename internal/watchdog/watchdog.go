//go:build unix

package watchdog

import (
	"fmt"
	"os"
	"strconv"
	"syscall"
)

// script gathers targets until its input ends, as it does when we die, or an empty line dismisses it.
const script = `while read -r target; do [ -n "$target" ] || exit; set -- "$@" "$target"; done; kill -s KILL -- "$@" 0`

// Watchdog is a shell that waits on a pipe from us. It kills its targets and its own process group.
type Watchdog struct {
	pid      int
	lifeline *os.File
}

// Start returns a watchdog in the given process group, or for 0 in a new one. It keeps the held
// descriptors open until its work is done, so that nobody takes our death for their release.
func Start(group int, held ...int) (*Watchdog, error) {
	watched, lifeline, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer watched.Close()
	input := watched.Fd()
	descriptors := []uintptr{input, input, input}
	for _, fd := range held {
		descriptors = append(descriptors, uintptr(fd))
	}
	pid, err := syscall.ForkExec("/bin/sh", []string{"sh", "-c", script}, &syscall.ProcAttr{
		Dir: "/", Files: descriptors, Sys: &syscall.SysProcAttr{Setpgid: true, Pgid: group},
	})
	if err != nil {
		lifeline.Close()
		return nil, fmt.Errorf("cannot start the shell that ends the command if sbx-ls is killed: %w", err)
	}
	return &Watchdog{pid, lifeline}, nil
}

// Add names a target: a process, or as its negative, a process group.
func (w *Watchdog) Add(target int) { _, _ = w.lifeline.WriteString(strconv.Itoa(target) + "\n") }

// Dismiss ends the watch without killing anything.
func (w *Watchdog) Dismiss() {
	if w == nil {
		return
	}
	_, _ = w.lifeline.WriteString("\n")
	w.lifeline.Close()
	go func() { _, _ = syscall.Wait4(w.pid, nil, 0, nil) }()
}
