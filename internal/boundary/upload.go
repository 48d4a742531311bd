package boundary

import (
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/policy/shell"
)

func (g *gate) uploading(program string, args []shell.Word) {
	sends := false
	switch program {
	case "curl":
		sends = curlSends(args)
	case "wget", "wget2":
		sends = wgetSends(args)
	case "gh", "glab":
		sends, program = startsWith(texts(args), []string{"api"}) && apiSends(args), program+" api"
	case "http", "https", "xh", "xhs":
		sends = httpieSends(args)
	}
	if sends {
		g.ask("`" + program + "` would send data out, or change something on a server")
	}
}

func changes(method shell.Word) bool { return !among(strings.ToUpper(method.Text), "GET HEAD OPTIONS") }

// namesFile holds for a value such as @notes.txt, whose content is sent in its place.
func namesFile(value shell.Word) bool { return strings.Contains(value.Text, "@") || computed(value) }

func curlSends(args []shell.Word) bool {
	const data = "data data-ascii data-binary data-raw data-urlencode"
	const others = "form form-string json upload-file config quote expand-data expand-data-binary expand-form expand-json expand-upload-file"
	parsed := grammar{short: "AbcCdDeEFHKmoPQrtTuUwxXyYz", long: data + " request"}.parse(args)
	// With --get, data is only another way to write the URL's query.
	inQuery := parsed.has("G", "get") && !parsed.has(":", "next no-get") && !slices.ContainsFunc(parsed.values("d", data), namesFile)
	return parsed.has("d", data) && !inQuery || parsed.has("FTKQ", others) || slices.ContainsFunc(parsed.values("X", "request"), changes)
}

func wgetSends(args []shell.Word) bool {
	parsed := grammar{short: "aABDeiIlnoOPQRtTUwX", long: "method execute"}.parse(args)
	setsBody := func(command shell.Word) bool {
		name := strings.ToLower(strings.TrimSpace(command.Text))
		return strings.HasPrefix(name, "post") || strings.HasPrefix(name, "body") || strings.HasPrefix(name, "method")
	}
	return parsed.has("", "post-data post-file body-data body-file") ||
		slices.ContainsFunc(parsed.values("", "method"), changes) || slices.ContainsFunc(parsed.values("e", "execute"), setsBody)
}

// apiSends follows gh: fields turn a request into a POST, unless a method is named.
func apiSends(args []shell.Word) bool {
	parsed := grammar{short: "XfFHqtp", long: "method field raw-field input header jq template"}.parse(args)
	if method, named := parsed.last("X", "method"); named {
		return changes(method) || parsed.has("", "input") || slices.ContainsFunc(parsed.values("F", "field"), namesFile)
	}
	return parsed.has("fF", "field raw-field input")
}

// httpieSends looks for a method, or an item after the URL that is neither a header nor a query.
func httpieSends(args []shell.Word) bool {
	parsed := grammar{short: "aAops", long: "auth output print raw"}.parse(args)
	isField := func(item shell.Word) bool {
		at := strings.IndexAny(item.Text, "=@:?")
		return at > 0 && (item.Text[at] == '@' || strings.HasPrefix(item.Text[at:], ":=") || item.Text[at] == '=' && !strings.HasPrefix(item.Text[at:], "=="))
	}
	return among(strings.ToUpper(parsed.operand(0).Text), "POST PUT PATCH DELETE") || parsed.has("", "raw") || slices.ContainsFunc(parsed.operands, isField)
}
