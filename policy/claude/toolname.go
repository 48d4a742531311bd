package claude

import (
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/policy"
)

const (
	toolBash     = "Bash"
	toolRead     = "Read"
	toolEdit     = "Edit"
	toolWrite    = "Write"
	toolWebFetch = "WebFetch"
	mcpPrefix    = "mcp__"
)

// tools are the current names, those most used in rules first.
var tools = []string{
	toolBash, toolRead, toolEdit, toolWebFetch, toolWrite, "WebSearch", "Agent", "Skill", "Glob", "Grep", "PowerShell", "Cd",
	"Artifact", "AskUserQuestion", "CronCreate", "CronDelete", "CronList", "EndConversation", "EnterPlanMode",
	"EnterWorktree", "ExitPlanMode", "ExitWorktree", "LSP", "ListAgents", "ListMcpResourcesTool", "Monitor", "NotebookEdit",
	"PushNotification", "ReadMcpResourceTool", "RemoteTrigger", "ReportFindings", "ScheduleWakeup", "SendFeedback", "SendMessage",
	"SendUserFile", "ShareOnboardingGuide", "TaskCreate", "TaskGet", "TaskList", "TaskOutput", "TaskStop", "TaskUpdate",
	"TodoWrite", "ToolSearch", "WaitForMcpServers", "Workflow",
}

// formerTools were renamed or removed. A rule that still names one does no harm.
var formerTools = []string{
	"Task", "MultiEdit", "KillShell", "KillBash", "BashOutput", "LS", "NotebookRead", "TodoRead", "SlashCommand", "TeamCreate", "TeamDelete",
}

// meantTool returns the tool that an unknown name probably stands for, or "".
func meantTool(name string) string {
	name = strings.ReplaceAll(strings.ReplaceAll(name, " ", ""), "_", "")
	if i := slices.IndexFunc(tools, func(tool string) bool { return strings.EqualFold(tool, name) }); i >= 0 {
		return tools[i]
	}
	switch strings.ToLower(name) {
	case "shell", "sh", "zsh", "exec", "execute", "run", "command", "terminal":
		return toolBash
	case "view", "readfile", "fileread":
		return toolRead
	case "update", "modify", "create", "writefile", "editfile", "filewrite", "fileedit":
		return toolEdit
	case "fetch", "web":
		return toolWebFetch
	case "search":
		return "Grep"
	}
	return text.Nearest(name, tools)
}

// checkToolName returns what is wrong with the name of a rule that is not for an MCP server.
func (r *rule) checkToolName(whole string) *flaw {
	name := r.tool
	switch {
	case slices.Contains(tools, name) || slices.Contains(formerTools, name):
		return nil
	case strings.HasPrefix(strings.ToLower(name), "mcp"):
		return never("An MCP rule is spelled `mcp__server` or `mcp__server__tool`, with double underscores, so this one matches no tool.", "")
	}
	if before, after, ok := strings.Cut(whole, ":"); ok && r.spec == "" && slices.Contains(tools, before) {
		return malformed("A specifier goes in parentheses, not after a colon, so this rule matches no tool.", before+"("+strings.TrimSpace(after)+")")
	}
	if strings.Contains(name, "*") && !strings.ContainsAny(name, " /.:") {
		if r.list == policy.Allow {
			return malformed("Claude Code skips an allow rule with a wildcard in the tool's name. List the tools one by one.", "")
		}
		return nil
	}
	if meant := meantTool(name); meant != "" && (r.spec != "" || !isLowerCaseGuess(name, meant)) {
		return never("No tool is called "+quote(name)+" (names are exact, in their case too), so this rule matches nothing.", meant+whole[len(name):])
	}
	return r.unknownTool(whole)
}

// isLowerCaseGuess recognises a program such as head, which is only one letter from a tool.
func isLowerCaseGuess(name, tool string) bool {
	return name == strings.ToLower(name) && len(name) <= len(toolWrite) && !strings.EqualFold(name, tool)
}

func (r *rule) unknownTool(whole string) *flaw {
	isName := !strings.ContainsAny(r.tool, " /.:*~,-|[") && r.tool[0] >= 'A' && r.tool[0] <= 'Z'
	switch {
	case r.spec == "" && isName:
		return &flaw{kind: policy.NeverMatches, mild: true, live: true,
			message: quote(r.tool) + " is not a documented tool. Unless your Claude Code has one of that name, this rule matches nothing."}
	case r.spec != "" || !strings.ContainsAny(r.tool, " /.:*~,") && r.tool != strings.ToLower(r.tool):
		return never("No tool is called "+quote(r.tool)+", so this rule matches nothing. Use `Bash(...)` for commands, `Read(...)` or `Edit(...)` for files, and `mcp__server__tool` for MCP tools.", "")
	case strings.Contains(whole, ","):
		return malformed("Each rule needs a string of its own, so this list of names matches no tool.", "")
	case strings.ContainsAny(whole[:1], "./~*") || !strings.Contains(whole, " ") && strings.Contains(whole, "/"):
		return never("A rule starts with a tool's name, so a path alone matches nothing.", toolRead+"("+whole+")").asChoice()
	}
	return never("A rule starts with a tool's name, so a command alone matches nothing.", toolBash+"("+whole+")").asChoice()
}

// checkMCP returns what is wrong with a rule whose name starts with mcp__.
func (r *rule) checkMCP(hasParentheses bool) *flaw {
	server, tool, hasTool := strings.Cut(r.tool[len(mcpPrefix):], "__")
	switch {
	case hasParentheses:
		found := malformed("Claude Code skips an MCP rule that has parentheses: it can name a server or a tool, but no arguments.", r.tool)
		found.choice = r.spec != "*" && r.spec != ""
		return found
	case strings.HasSuffix(r.tool, ":*"):
		return never("`:*` belongs to Bash rules, so this rule matches no MCP tool.", strings.TrimSuffix(r.tool, ":*"))
	case server == "" || strings.ContainsAny(r.tool, " .:/"):
		return never("An MCP rule is spelled `mcp__server` or `mcp__server__tool`, in letters, digits, `-` and `_`, so this one matches no tool.", "")
	case hasTool && tool == "":
		return never("The tool's name is missing, so this rule matches nothing.", r.tool+"*")
	case r.list == policy.Allow && strings.Contains(server, "*"):
		return malformed("Claude Code skips an allow rule with a wildcard in the server's name. Name each server, as in `mcp__github__*`.", "")
	case !hasTool && !strings.HasSuffix(server, "*"):
		r.tool += "__*"
	}
	return nil
}
