package trace

import (
	"bufio"
	"io"
	"strconv"
	"strings"

	"github.com/sbx-ls/sbx-ls/policy"
)

// ReadLog reports the denials in macOS's unified log, which read like
// "Sandbox: cat(501) deny(1) file-read-data /Users/me/notes".
func ReadLog(log io.Reader, found func(Attempt)) {
	for lines := bufio.NewScanner(log); lines.Scan(); {
		_, denial, _ := strings.Cut(lines.Text(), " deny(")
		_, denial, _ = strings.Cut(denial, ") ")
		operation, target, _ := strings.Cut(denial, " ")
		switch {
		case operation == "network-outbound":
			if attempt, ok := loggedConnection(target); ok {
				found(attempt)
			}
		case !strings.HasPrefix(target, "/"):
		case strings.HasPrefix(operation, "file-read"):
			found(Attempt{Op: policy.Read, Path: target, Probe: operation == "file-read-metadata"})
		case operation == "file-write-create":
			found(Attempt{Op: policy.Write, Path: target, Effect: MakesFile})
		case operation == "file-write-unlink":
			found(Attempt{Op: policy.Write, Path: target, Effect: Removes})
		case strings.HasPrefix(operation, "file-write"):
			found(Attempt{Op: policy.Write, Path: target})
		}
	}
}

// loggedConnection reads "1.2.3.4:443", "remote:*:443", or the socket of the system's resolver.
func loggedConnection(target string) (Attempt, bool) {
	cut := strings.LastIndexByte(target, ':')
	port, err := strconv.Atoi(target[cut+1:])
	if cut < 0 || err != nil || strings.HasPrefix(target, "/") {
		return Attempt{}, strings.HasSuffix(target, "/mDNSResponder")
	}
	return connection(strings.Trim(strings.TrimPrefix(target[:cut], "remote:"), "*[]"), port), true
}
