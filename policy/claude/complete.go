package claude

import (
	"path"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// maxSuggestedPaths bounds the entries of one folder that are offered.
const maxSuggestedPaths = 200

var commonCommands = []string{
	"git status", "git diff", "git log", "git add", "git commit", "git push", "git push --force", "git reset --hard", "gh pr view",
	"npm run", "npm test", "npm install", "npm publish", "pnpm", "yarn", "make", "go build", "go test", "cargo build", "cargo test",
	"uv run", "pytest", "docker", "kubectl", "curl", "wget", "ssh", "sudo", "rm -rf",
}

var commonHosts = []string{
	"github.com", "api.github.com", "*.githubusercontent.com", "gitlab.com", "stackoverflow.com",
	"docs.python.org", "go.dev", "docs.rs", "developer.mozilla.org",
}

// Complete implements format.Completer.
func (c *config) Complete(from *format.Layer, keys []string, onKey bool, typed string) []format.Suggestion {
	if onKey {
		return nil
	}
	switch strings.Join(keys, ".") {
	case "permissions.allow", "permissions.ask", "permissions.deny":
		return c.completeRule(c.layerOf(from), typed)
	case "sandbox.excludedCommands":
		return whole("", commonCommands, " *", "with any arguments")
	case "sandbox.network.allowedDomains", "sandbox.network.deniedDomains":
		return whole("", commonHosts, "", "")
	case "enabledMcpjsonServers", "disabledMcpjsonServers":
		return whole("", c.projectServers(), "", "a server of .mcp.json")
	}
	return nil
}

func (c *config) layerOf(from *format.Layer) *layer {
	return c.layers[slices.IndexFunc(c.layers, func(l *layer) bool { return l.Layer == from })]
}

func whole(before string, names []string, after, detail string) []format.Suggestion {
	suggestions := make([]format.Suggestion, len(names))
	for i, name := range names {
		suggestions[i] = format.Suggestion{Text: before + name + after, Detail: detail}
	}
	return suggestions
}

func (c *config) completeRule(l *layer, typed string) []format.Suggestion {
	tool, spec, inside := strings.Cut(typed, "(")
	switch {
	case !inside:
		return c.completeTool()
	case tool == toolBash:
		return whole("Bash(", commonCommands, " *)", "with any arguments")
	case tool == toolRead || tool == toolEdit:
		return c.completePath(l, tool, spec)
	case tool == toolWebFetch:
		return append(whole("WebFetch(domain:", commonHosts, ")", ""), format.Suggestion{Text: "WebFetch(domain:", Detail: "a host, or *.host", Partial: true})
	case tool == "Agent":
		return whole("Agent(", []string{"Explore", "Plan", "general-purpose"}, ")", "a built-in subagent")
	}
	return nil
}

func (c *config) completeTool() []format.Suggestion {
	suggestions := []format.Suggestion{
		{Text: "Bash(", Detail: "a command; * is a wildcard", Partial: true},
		{Text: "Read(", Detail: "reading a path", Partial: true},
		{Text: "Edit(", Detail: "changing or creating a path", Partial: true},
		{Text: "WebFetch(domain:", Detail: "fetching from a host", Partial: true},
		{Text: "Agent(", Detail: "a subagent", Partial: true},
		{Text: "Skill(", Detail: "a skill", Partial: true},
		{Text: mcpPrefix, Detail: "mcp__server, or mcp__server__tool", Partial: true},
	}
	return slices.Concat(suggestions, whole(mcpPrefix, c.projectServers(), "__*", "every tool of this server"), whole("", tools, "", "every use of the tool"))
}

// projectServers returns the names in the workspace's .mcp.json.
func (c *config) projectServers() (names []string) {
	if file, err := c.Files.Read(c.policy.Workspace + "/.mcp.json"); err == nil {
		for _, server := range syntax.Parse(syntax.JSON, file.Text).Root.Get("mcpServers").Members() {
			names = append(names, server.Key)
		}
	}
	return names
}

func (c *config) completePath(l *layer, tool, spec string) (suggestions []format.Suggestion) {
	folder, start := path.Split(spec)
	if folder == "" {
		suggestions = []format.Suggestion{
			{Text: tool + "(./", Detail: "in the working folder", Partial: true},
			{Text: tool + "(~/", Detail: "in your home folder", Partial: true},
			{Text: tool + "(//", Detail: "an absolute path", Partial: true},
			{Text: tool + "(**/", Detail: "at any depth in the working folder", Partial: true},
		}
	}
	from, tail := cutAnchor(strings.TrimPrefix(folder, "!"))
	for entry := range c.Files.Starting(path.Clean(c.anchorBase(l, from)+"/"+tail), start) {
		if len(suggestions) >= maxSuggestedPaths {
			break
		}
		if text := tool + "(" + folder + policy.QuoteGlob(entry.Name); entry.Kind == files.Folder {
			suggestions = append(suggestions, format.Suggestion{Text: text + "/", Detail: "folder", Partial: true},
				format.Suggestion{Text: text + "/**)", Detail: "everything in it"})
		} else {
			suggestions = append(suggestions, format.Suggestion{Text: text + ")", Detail: "file"})
		}
	}
	return suggestions
}
