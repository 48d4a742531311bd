package assist

import (
	"path"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/schema"
)

// offerPaths lists the folder that the typed text leads to. A folder is written without a
// trailing slash, which some settings take literally.
func (c *completer) offerPaths(entry *schema.Node) {
	c.Incomplete = true
	if c.Prefix == "" || c.Prefix == "~" {
		c.offerStarts(entry)
	}
	separators := "/"
	if c.file.Request.OS == policy.Windows {
		separators = `/\`
	}
	cut := strings.LastIndexAny(c.Prefix, separators) + 1
	written, start := c.Prefix[:cut], c.Prefix[cut:]
	dir, ok := c.folderOf(written, entry)
	if !ok {
		return
	}
	limit := len(c.Items) + MaxListed
	for found := range c.file.Request.Files.Starting(dir, start) {
		if len(c.Items) == limit {
			return
		}
		if found.Kind == files.Folder {
			c.addPath(found.Name+"/", written+found.Name, CompletesFolder)
		} else if !entry.Has(schema.TagPathFolder) {
			c.addPath(found.Name, written+found.Name, CompletesFile)
		}
	}
}

// offerStarts offers the ways to begin an absolute path.
func (c *completer) offerStarts(entry *schema.Node) {
	if entry.Has(schema.TagPathInParent) {
		return
	}
	starts := []string{"~/", "/"}
	if entry.Has(schema.TagPathNoHome) {
		starts = starts[1:]
		if dir := c.file.Request.Dir; dir != policy.NoWorkspace {
			c.addPath(files.Native(dir), files.Native(dir), CompletesFolder)
		}
	}
	for _, start := range starts {
		c.addPath(start, start, CompletesFolder)
	}
}

func (c *completer) addPath(label, whole string, kind CompletionKind) {
	item := Completion{Label: text.Printable(label), Kind: kind, Edit: c.stringEdit(whole), More: strings.HasSuffix(whole, "/")}
	if kind == CompletesFolder {
		item.Back = insideQuotes(item.Edit)
	}
	c.add(item, whole)
}

// folderOf resolves the folder part of a typed path as the agent would for this entry.
func (c *completer) folderOf(written string, entry *schema.Node) (dir string, ok bool) {
	if strings.HasPrefix(written, "~") && entry.Has(schema.TagPathNoHome) {
		return "", false
	}
	dir = c.file.Request.Locate(written, c.baseOf(entry))
	return dir, !files.Within(dir, policy.NoWorkspace) && strings.HasPrefix(dir, "/")
}

// baseOf returns where a relative path starts, or "" if one is not valid or leads nowhere known.
func (c *completer) baseOf(entry *schema.Node) string {
	switch {
	case entry.Has(schema.TagPathAbsolute):
		return ""
	case entry.Has(schema.TagPathFromFile):
		return path.Dir(c.file.Layer.Path)
	case !entry.Has(schema.TagPathInParent) || c.entry.Has(schema.TagWorkspace):
		return c.file.Request.Dir
	case c.entry.Has(schema.TagKeyPath):
		return c.file.Request.Locate(c.Path[len(c.Path)-1].Key, "")
	}
	return ""
}
