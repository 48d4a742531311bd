package lsp

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"go.lsp.dev/uri"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/analysis"
	"github.com/sbx-ls/sbx-ls/internal/preview"
	"github.com/sbx-ls/sbx-ls/internal/tasks"
	"github.com/sbx-ls/sbx-ls/policy"
)

// page is the result of the commands that a preview shows.
type page struct {
	Text    string        `json:"text"`
	Preview *preview.Data `json:"preview,omitzero"`
	Wider   *bool         `json:"wider,omitzero"`
}

func (c *invocation) explain() (page, error) {
	subject, err := c.subject()
	if err != nil {
		return page{}, err
	}
	return c.print(subject.Preview(c.ctx))
}

func (c *invocation) print(shown *preview.Preview) (page, error) {
	switch c.Format {
	case "", "text":
		return page{Text: shown.Text(nil)}, c.ctx.Err()
	case "markdown":
		const link, root = "](<", "file:///"
		return page{Text: strings.ReplaceAll(shown.Markdown(policy.Origin{}), link+root, link+of(c.share.Load()).URI(root))}, c.ctx.Err()
	case "json":
		data := shown.Data()
		c.respellRows(data.Alerts)
		for _, section := range data.Sections {
			c.respellRows(section.Rows)
		}
		return page{Text: shown.Text(nil), Preview: &data}, c.ctx.Err()
	}
	return page{}, fmt.Errorf("unknown format %q: use text, markdown or json", c.Format)
}

func (c *invocation) respellRows(rows []preview.RowData) {
	for _, row := range rows {
		for i := range row.From {
			row.From[i].File = c.clientPath(row.From[i].File)
		}
	}
}

func (c *invocation) sbpl() (page, error) {
	subject, err := c.subject()
	if err != nil {
		return page{}, err
	}
	profile, err := subject.SBPL(c.ctx)
	return page{Text: profile}, err
}

func (c *invocation) diff() (page, error) {
	name, selection, err := c.target()
	if err != nil {
		return page{}, err
	}
	if c.view.machine.Files.Kind(name) == files.Folder {
		selection.Cwd = name
	} else if _, err := c.subject(); err != nil {
		return page{}, err
	} else {
		selection.Config, selection.Cwd, selection.Agent = name, c.view.folderFor(name), ""
	}
	changes, err := analysis.Diff(c.ctx, c.view.machine, selection, cmp.Or(c.Rev, "HEAD"))
	if err != nil {
		return page{}, err
	}
	printed, err := c.print(changes.Preview())
	printed.Wider = new(changes.Wider)
	return printed, err
}

func (c *invocation) can() (analysis.Answer, error) {
	subject, err := c.subject()
	if err != nil {
		return analysis.Answer{}, err
	}
	target := c.Target
	if c.Op == "read" || c.Op == "write" {
		target = c.localPath(target)
	}
	answer, err := subject.Can(c.Op, target)
	c.respell(&answer)
	return answer, err
}

func (c *invocation) respell(answer *analysis.Answer) {
	if answer.Origin != nil {
		answer.Origin.File = c.clientPath(answer.Origin.File)
	}
}

type posture struct {
	Agent      policy.Agent   `json:"agent"`
	Posture    string         `json:"posture"`
	Summary    string         `json:"summary"`
	Workspace  string         `json:"workspace"`
	OS         policy.OS      `json:"os"`
	Profile    string         `json:"profile"`
	AccessMode string         `json:"accessMode"`
	Agents     []policy.Agent `json:"agents"`
	Profiles   []string       `json:"profiles"`
}

func (c *invocation) posture() (posture, error) {
	subjects, err := c.subjects()
	if err != nil {
		return posture{}, err
	}
	s := subjects[0]
	return posture{
		Agent: s.Policy.Agent, Posture: s.Posture(), Summary: s.Summary(), Workspace: s.Policy.Display(s.Policy.Workspace),
		OS: s.Policy.OS, Profile: s.Request.Profile, AccessMode: string(s.Request.Access),
		Agents: s.ConfiguredAgents(), Profiles: s.Profiles(),
	}, nil
}

type listedFile struct {
	URI uri.URI `json:"uri"`
	analysis.FileAccess
}

func (c *invocation) files() (map[string][]listedFile, error) {
	subject, err := c.subject()
	if err != nil {
		return nil, err
	}
	var listed []listedFile
	for _, entry := range subject.WorkspaceAccess(c.ctx) {
		entry.From.File = c.clientPath(entry.From.File)
		listed = append(listed, listedFile{c.uriOf(c.view, path.Join(subject.Request.Dir, entry.Path)), entry})
	}
	return map[string][]listedFile{"files": listed}, c.ctx.Err()
}

func (c *invocation) tasks() (map[string][]tasks.Task, error) {
	subjects, err := c.subjects()
	if err != nil {
		return nil, err
	}
	return map[string][]tasks.Task{"tasks": subjects[0].Tasks()}, nil
}
