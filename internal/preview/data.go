package preview

import (
	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/secret"
	"github.com/sbx-ls/sbx-ls/policy"
)

// Data is the preview as JSON, for scripts and for editors that draw it themselves.
type Data struct {
	Agent     policy.Agent  `json:"agent"`
	OS        policy.OS     `json:"os"`
	Workspace string        `json:"workspace"`
	Mode      string        `json:"mode"`
	Network   string        `json:"network"`
	Approval  string        `json:"approval"`
	Title     string        `json:"title"`
	Summary   string        `json:"summary"`
	Alerts    []RowData     `json:"alerts"`
	Sections  []SectionData `json:"sections"`
}

// SectionData is a Section in Data.
type SectionData struct {
	Heading string    `json:"heading"`
	Rows    []RowData `json:"rows"`
}

// RowData is a Row in Data. Text is the pieces joined.
type RowData struct {
	Label  string       `json:"label"`
	Text   string       `json:"text"`
	Pieces Phrase       `json:"pieces"`
	From   []OriginData `json:"from"`
}

// OriginData is an origin. File and Line, counted from one, are absent unless it is in a file.
type OriginData struct {
	Name string `json:"name"`
	File string `json:"file,omitzero"`
	Line int    `json:"line,omitzero"`
}

// DescribeOrigin returns an origin as JSON.
func DescribeOrigin(p *policy.Policy, origin policy.Origin) OriginData {
	return OriginData{p.Where(origin), files.Native(origin.Path()), origin.Line()}
}

// Data returns the preview's JSON form.
func (p *Preview) Data() Data {
	model := p.policy
	data := Data{
		Agent: model.Agent, OS: model.OS, Workspace: policy.DisplayPath(model.Workspace, ""),
		Mode: secret.Redact(model.Mode.Value), Network: model.Network.Mode.String(), Approval: secret.Redact(model.Approval.Value),
		Title: p.Title, Summary: p.Summary, Alerts: p.rowData(p.Alerts),
	}
	for _, section := range p.Sections {
		data.Sections = append(data.Sections, SectionData{section.Heading, p.rowData(section.Rows)})
	}
	return data
}

func (p *Preview) rowData(rows []Row) []RowData {
	data := make([]RowData, len(rows))
	for i, item := range rows {
		data[i] = RowData{item.Label, item.Text.String(), item.Text, []OriginData{}}
		for _, origin := range item.From {
			if origin != (policy.Origin{}) {
				data[i].From = append(data[i].From, DescribeOrigin(p.policy, origin))
			}
		}
	}
	return data
}
