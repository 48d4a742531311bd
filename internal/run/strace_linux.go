package run

import (
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/run/trace"
)

// findStrace returns an strace that works here. The command is run only once, so that is found
// out first, by tracing strace's own --version.
func (l *launch) findStrace() (string, error) {
	program, err := FindProgram(l.Machine, l.Policy, "strace")
	if err != nil {
		return "", err
	}
	trial := exec.Command(program, append(trace.StraceArguments(trace.StraceOptions{Output: os.DevNull}), program, "--version")...)
	trial.Env = []string{}
	if said, err := trial.CombinedOutput(); err != nil {
		first, _, _ := strings.Cut(string(said), "\n")
		return "", fmt.Errorf("strace does not work here (%s)", first)
	}
	return program, nil
}
