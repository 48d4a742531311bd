package portable

import (
	"net"
	"strconv"
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/internal/testkit"
	"github.com/sbx-ls/sbx-ls/policy/format/formattest"
)

// probe prints each argument that it can read, write or connect to, after a letter for that.
const probe = `exec 2>&-
for word; do case $word in
	r:*) read -r line < "${word#r:}" && echo "$word";;
	w:*) echo more >> "${word#w:}" && echo "$word";;
	c:*) : > "/dev/tcp/127.0.0.1/${word#c:}" && echo "$word";;
esac; done; true`

func TestRunEnforcesTheFile(t *testing.T) {
	testkit.Need(t, "bwrap")
	testkit.Need(t, "bash")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	connect := "c:" + strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	for _, c := range []struct{ name, permissions, sandbox, allowed, blocked string }{
		{"documentation only", `"read": true, "write": false, "network": false`,
			`"enabled": true, "allowedPaths": ["{ROOT}/docs"], "deniedPaths": ["{ROOT}/secret"]`,
			"r:../docs/a", "w:../docs/a r:../secret/a r:../src/a.rs r:sandbox.json " + connect},
		{"two source folders", `"read": true, "write": true, "network": false`,
			`"enabled": true, "allowedPaths": ["{ROOT}/src", "{ROOT}/include"], "deniedPaths": ["{ROOT}/private", "/etc"]`,
			"r:../src/a.rs w:../src/new r:../include/a w:../include/a", "r:../private/a w:../private/a r:/etc/passwd r:../docs/a w:new " + connect},
		{"no limits", `"read": true, "write": true, "network": true`, `"enabled": false`,
			"r:../secret/a w:../private/a r:/etc/passwd " + connect, ""},
		{"globs", writes, `"allowedPaths": ["../src/*.rs"], "readOnlyPaths": ["../src/lib.rs"]`,
			"w:../src/a.rs r:../src/lib.rs", "w:../src/lib.rs w:../src/new.rs"},
		{"own files", writes, here, "w:new", "w:sandbox.json w:sandbox.local.json w:.git"},
	} {
		t.Run(c.name, func(t *testing.T) {
			tree := formattest.Tree(t, "docs/a secret/a src/a.rs src/lib.rs include/a private/a")
			tree.Write("ws/sandbox.json", document(c.permissions, c.sandbox)+"\n")
			result := tree.Sbx(append([]string{"run", "--yes", "--", "bash", "-c", probe, "probe"}, strings.Fields(c.allowed+" "+c.blocked)...)...)
			if got := strings.Join(strings.Fields(result.Stdout), " "); got != c.allowed || result.Code != 0 {
				t.Errorf("the command could %q, want %q\nexit %d: %s", got, c.allowed, result.Code, result.Stderr)
			}
		})
	}
}
