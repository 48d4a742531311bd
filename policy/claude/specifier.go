package claude

import (
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/policy"
)

func (r *rule) parseSpecifier() *flaw {
	if found, isParameter := r.parseParameter(); isParameter {
		return found
	}
	switch r.tool {
	case toolBash:
		r.kind = commandRule
		return r.parseCommand(toolBash+"(", ")")
	case toolRead, toolEdit:
		r.kind = pathRule
		return r.checkPath()
	case toolWebFetch:
		r.kind = domainRule
		return r.parseDomain()
	case "Agent", "Skill", "PowerShell", "Cd", "SlashCommand", "Monitor":
		r.kind = namedRule
		return nil
	case toolWrite, "MultiEdit", "NotebookEdit":
		return r.unconsulted(toolEdit)
	case "Glob", "Grep", "LS", "LSP", "NotebookRead":
		return r.unconsulted(toolRead)
	}
	return never(quote(r.tool)+" takes no specifier, so this rule matches nothing. A rule can only name the tool as a whole.", r.tool).asChoice()
}

func (r *rule) unconsulted(governing string) *flaw {
	effect := [...]string{policy.Deny: "blocks nothing, for the file tools or in the sandbox", policy.Ask: "never prompts", policy.Allow: "allows nothing"}
	return never(quote(r.tool+"("+r.spec+")")+" "+effect[r.list]+": Claude Code checks paths only against Read and Edit rules.", governing+"("+r.spec+")")
}

// parseParameter recognises Tool(param:value).
func (r *rule) parseParameter() (found *flaw, isParameter bool) {
	name, value, ok := strings.Cut(r.spec, ":")
	if !ok {
		return nil, false
	}
	name, value = strings.TrimSpace(name), strings.TrimSpace(value)
	primary, others := parametersOf(r.tool)
	switch {
	case r.tool == toolBash && value == "*" && (name == "command" || name == "timeout"):
		return nil, false // both are programs too
	case slices.Contains(primary, name):
		return never("Claude Code ignores a rule on the "+quote(name)+" parameter. The specifier itself stands for it.", r.tool+"("+value+")"), true
	case !slices.Contains(others, name) && (others != nil || primary != nil || r.list == policy.Allow):
		return nil, false
	case r.list == policy.Allow:
		return never("Only deny and ask rules can match a parameter such as "+quote(name)+", so this rule allows nothing.", ""), true
	}
	r.kind = parameterRule
	return nil, true
}

// parametersOf returns a tool's inputs: those that its specifier stands for, and the others.
// Both are nil for a tool whose inputs we do not list.
func parametersOf(tool string) (primary, others []string) {
	switch tool {
	case toolBash, "PowerShell":
		return commandInputs[:1], commandInputs[1:]
	case toolRead, toolEdit, toolWrite, "MultiEdit", "NotebookEdit", "Glob", "Grep":
		return fileInputs[:3], fileInputs[3:]
	case toolWebFetch:
		return fetchInputs[:1], fetchInputs[1:]
	case "WebSearch":
		return nil, searchInputs
	}
	return nil, nil
}

var (
	commandInputs = []string{"command", "description", "timeout", "run_in_background", "dangerouslyDisableSandbox"}
	fileInputs    = []string{"file_path", "path", "notebook_path", "offset", "limit", "pages", "content", "old_string", "new_string", "replace_all", "pattern", "glob", "output_mode", "edit_mode"}
	fetchInputs   = []string{"url", "prompt"}
	searchInputs  = []string{"query"}
)

func (r *rule) parseDomain() *flaw {
	host, hasPrefix := strings.CutPrefix(r.spec, "domain:")
	if hasPrefix && host != "" && host[0] != '.' && (host[0] == '[' || !hasByteOf(host, "/ ,@:")) {
		r.spec = policy.NormalizeHost(host)
		return nil
	}
	found := malformed("A WebFetch rule takes `domain:` and one host, with no scheme, port or path, so this one matches nothing.", "")
	if _, after, ok := strings.Cut(host, "://"); ok {
		host = after
	}
	host, _, _ = strings.Cut(strings.TrimSpace(host), "/")
	if host, _, _ = strings.Cut(host[strings.LastIndexByte(host, '@')+1:], ":"); strings.HasPrefix(host, ".") {
		host = "*" + host
	}
	if strings.Contains(host, ".") || host == "localhost" || host == "*" {
		found.fixed = toolWebFetch + "(domain:" + host + ")"
	}
	return found
}
