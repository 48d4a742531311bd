package bwrap

import (
	"os/exec"
	"slices"
)

// Standby is an idle bubblewrap, started on a guess at the next Command. It may be nil.
type Standby struct{ process *Process }

// NewStandby heeds only the program, the arguments and the streams, which must be files. The
// caller closes the Standby.
func NewStandby(c Command) *Standby {
	if len(c.Argv) > maxBubblewrapArguments {
		return nil
	}
	// Start will meet any error again, and report it.
	process, _ := startIdle(idleCommand(c, c.Argv, nil))
	return &Standby{process}
}

func (s *Standby) take() (p *Process) {
	if s != nil {
		p, s.process = s.process, nil
	}
	return p
}

// Close ends the bubblewrap, unless a Start has taken it.
func (s *Standby) Close() {
	if p := s.take(); p != nil {
		p.abandon()
	}
}

// idle returns a bubblewrap started as cmd describes: the one standing by, if the guess was right.
func (s *Standby) idle(cmd *exec.Cmd) (*Process, error) {
	if s != nil && s.process != nil && isSameStart(cmd, s.process.cmd) {
		return s.take(), nil
	}
	s.Close()
	return startIdle(cmd)
}

func isSameStart(wanted, guessed *exec.Cmd) bool {
	return wanted.ExtraFiles == nil && slices.Equal(wanted.Args, guessed.Args) &&
		wanted.Stdin == guessed.Stdin && wanted.Stdout == guessed.Stdout && wanted.Stderr == guessed.Stderr
}
