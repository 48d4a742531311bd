//go:build linux || darwin

package run

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/sbx-ls/sbx-ls/internal/testkit"
	"github.com/sbx-ls/sbx-ls/seatbelt"
)

// standIn takes the arguments of sandbox-exec and confines nothing. It shows whether a loader
// variable reached it.
const standIn = `#!/bin/sh
printf '%s' "$DYLD_TEST"
while [ "$1" != -- ]; do shift; done
shift
exec "$@"`

func startUnder(t *testing.T, sandboxExec, script string, stdout io.Writer) (*seatbeltProcess, error) {
	tree := testkit.NewTree(t, map[string]string{"sandbox-exec": sandboxExec})
	if err := os.Chmod(tree.Path("sandbox-exec"), 0o755); err != nil {
		t.Fatal(err)
	}
	return startSeatbelt(tree.Path("sandbox-exec"), &seatbelt.Profile{Text: "(version 1)"}, tree.Workspace,
		[]string{"/bin/sh", "-c", script}, append(tree.Environ(), "DYLD_TEST=outside", "LD_TEST=inside"), Streams{Stdout: stdout})
}

func TestSeatbeltLaunch(t *testing.T) {
	const nested = "#!/bin/sh\necho 'sandbox-exec: sandbox_apply: Operation not permitted' >&2; exit 71"
	for _, c := range []struct {
		sandboxExec, script, output, failure string
		code                                 int
	}{
		{sandboxExec: standIn, script: `echo "$CODEX_SANDBOX $LD_TEST"; exit 71`, output: "seatbelt inside\n", code: 71},
		{sandboxExec: standIn, script: "kill -TERM $$", code: 143},
		{sandboxExec: nested, failure: "already inside a sandbox"},
		{sandboxExec: "#!/bin/sh\necho 'unbound variable' >&2; exit 65", failure: "unbound variable"},
	} {
		var output strings.Builder
		process, err := startUnder(t, c.sandboxExec, c.script, &output)
		if err != nil {
			t.Fatal(err)
		}
		code, err := supervise(context.Background(), process, nil)
		if (err != nil) != (c.failure != "") || err != nil && !strings.Contains(err.Error(), c.failure) || err == nil && (code != c.code || output.String() != c.output) {
			t.Errorf("%q: exit code %d, output %q, error %v", c.script, code, output.String(), err)
		}
	}
	if _, err := startSeatbelt(os.DevNull+"/none", nil, "", nil, nil, Streams{}); err == nil || !strings.Contains(err.Error(), "is missing") {
		t.Errorf("got %v", err)
	}
}

func TestSeatbeltLeavesNoProcessOfTheGroup(t *testing.T) {
	output, outputEnd, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer output.Close()
	process, err := startUnder(t, standIn, "sleep 600 &", outputEnd)
	outputEnd.Close()
	if err != nil {
		t.Fatal(err)
	}
	_, _ = process.Wait()
	// The pipe ends only when every process that holds it has.
	_ = output.SetReadDeadline(time.Now().Add(time.Minute))
	if _, err := io.ReadAll(output); err != nil {
		t.Error("a process survives")
	}
}
