package trace

import (
	"path"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/policy"
)

// tailSize is about how much of the end of a stream is searched.
const tailSize = 64 << 10

// Tail is a writer that keeps the end of a command's output.
type Tail struct{ kept []byte }

func (t *Tail) Write(data []byte) (int, error) {
	t.kept = append(t.kept, data[max(0, len(data)-tailSize):]...)
	if len(t.kept) > 2*tailSize {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)-tailSize:]...)
	}
	return len(data), nil
}

// Attempts guesses at what failed from the lines that quote a system error. Relative paths start at dir.
func (t *Tail) Attempts(dir string, found func(Attempt)) {
	for line := range strings.Lines(string(t.kept)) {
		lower := strings.ToLower(line)
		says := func(phrases ...string) bool {
			return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(lower, phrase) })
		}
		attempt := Attempt{Op: policy.Write, Effect: MakesFile}
		switch {
		case says("could not resolve host", "name resolution", "network is unreachable", "getaddrinfo", "dial tcp", "dial udp"):
			found(Attempt{})
			continue
		case !says("read-only file system", "permission denied", "operation not permitted"):
			continue
		case says("mkdir", "create directory"):
			attempt.Effect = MakesFolder
		case !says("read-only", "creat", "writ", "touch", "remov", "unlink", "rename"):
			attempt = Attempt{Op: policy.Read}
		}
		if attempt.Path = pathIn(line); attempt.Path != "" {
			if !path.IsAbs(attempt.Path) {
				attempt.Path = dir + "/" + attempt.Path
			}
			found(attempt)
		}
	}
}

// pathIn returns the last quoted text of a message, or else the last word that looks like a path.
func pathIn(line string) string {
	for _, quotes := range [][2]string{{"'", "'"}, {"‘", "’"}, {`"`, `"`}} {
		if end := strings.LastIndex(line, quotes[1]); end > 0 {
			if start := strings.LastIndex(line[:end], quotes[0]); start >= 0 {
				return line[start+len(quotes[0]) : end]
			}
		}
	}
	for _, word := range slices.Backward(strings.Fields(line)) {
		if word = strings.TrimRight(word, ":,."); strings.ContainsAny(word, "/.") {
			return word
		}
	}
	return ""
}
