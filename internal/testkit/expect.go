package testkit

import (
	"strings"
	"testing"
)

// Contains checks that whole holds each of the parts.
func Contains[T ~string | ~[]byte](t testing.TB, whole T, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(string(whole), part) {
			t.Errorf("%q is missing from:\n%s", part, whole)
		}
	}
}
