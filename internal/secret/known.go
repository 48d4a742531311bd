package secret

import "strings"

// RedactKnown is Redact that also masks the known values, as NewRedactor does.
func RedactKnown(s string, known []string) string {
	if len(known) == 0 {
		return Redact(s)
	}
	var masked strings.Builder
	redactor := NewRedactor(&masked, known...)
	// A builder does not fail.
	_, _ = redactor.Write([]byte(Redact(s)))
	_ = redactor.Close()
	return masked.String()
}
