//go:build !linux && !darwin

package run

import (
	"context"
	"errors"
)

// Backend names this machine's sandbox.
const Backend = "none"

func (*launch) run(context.Context) (int, error) {
	return 0, errors.New("sbx-ls cannot confine a command on this system, and never runs one unconfined. " +
		"On Windows, run it inside WSL 2; everything but running works here")
}

// Sweep has nothing to remove where nothing runs.
func Sweep(string) {}
