package claude_test

import (
	"fmt"
	"testing"

	"github.com/sbx-ls/sbx-ls/internal/lint"
)

func manyRules(list string, count int) (lines []string) {
	forms := []string{"Bash(npm run %stask%d *)", "Read(./docs/%s%d/**)", "Edit(/src/%s%d/**)", "WebFetch(domain:%s%d.example.com)"}
	for i := range count {
		lines = append(lines, list+" "+fmt.Sprintf(forms[i%len(forms)], list, i))
	}
	return lines
}

// BenchmarkKeystroke parses, validates, lowers and lints a changed file.
func BenchmarkKeystroke(b *testing.B) {
	for _, size := range []struct{ allow, deny int }{{20, 0}, {2000, 0}, {2500, 2500}} {
		b.Run(fmt.Sprintf("allow=%d,deny=%d", size.allow, size.deny), func(b *testing.B) {
			lines := append(manyRules("allow", size.allow), "mode acceptEdits", "deny Read(./.env)", "deny Bash(git push --force *)")
			source := rules(`"sandbox":{"enabled":true,"network":{"allowedDomains":["example.com"]}}`, append(lines, manyRules("deny", size.deny)...)...)
			w := load(b, tree{user: source})
			name := w.Path(user)
			b.ReportAllocs()
			for b.Loop() {
				w.request.Machine = w.request.With(w.request.Files.With(name, source))
				w.reload()
				lint.Check(w.request.Machine, w.Config, w.Layers[0], nil)
			}
		})
	}
}
