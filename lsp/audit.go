package lsp

import "github.com/sbx-ls/sbx-ls/internal/audit"

type auditResult struct {
	Text   string       `json:"text"`
	Items  []audit.Item `json:"items"`
	Failed bool         `json:"failed"`
}

func (c *invocation) audit() (*auditResult, error) {
	subject, err := c.subject()
	if err != nil {
		return nil, err
	}
	work := c.beginProgress("Auditing")
	report := subject.Audit(work.ctx)
	cancelled := work.ctx.Err()
	work.end("")
	if cancelled != nil {
		return nil, cancelled
	}
	result := &auditResult{report.Text(func(_ audit.Status, word string) string { return word }), report.Items, report.Failed()}
	if c.Show {
		err = c.showScratch(c.ctx, "audit.txt", result.Text, false)
	}
	return result, err
}
