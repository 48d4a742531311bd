// Package markdown puts users' text into Markdown so that it stays text.
package markdown

import (
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

// Code returns value as a code span.
func Code(value string) string {
	value = text.Printable(value)
	if value == "" {
		return `""`
	}
	fence := "`"
	for strings.Contains(value, fence) {
		fence += "`"
	}
	if len(fence) > 1 || strings.HasPrefix(value, " ") {
		value = " " + value + " "
	}
	return fence + value + fence
}

// Text returns value with everything that Markdown would act on escaped.
func Text(value string) string {
	const special = "\\`*_[]<>~&#$"
	value = text.Printable(value)
	var escaped strings.Builder
	for at := strings.IndexAny(value, special); at >= 0; at = strings.IndexAny(value, special) {
		escaped.WriteString(value[:at] + `\` + value[at:at+1])
		value = value[at+1:]
	}
	return escaped.String() + value
}

// Cell makes a line of Markdown safe as a table cell, where even a code span cannot hold a bare |.
func Cell(line string) string { return strings.ReplaceAll(line, "|", `\|`) }

// Paragraphs joins the parts that are not blank.
func Paragraphs(parts []string) string {
	kept := make([]string, 0, 8)
	for _, part := range parts {
		if part = strings.TrimSpace(part); part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, "\n\n")
}
