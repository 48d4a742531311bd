package lint

import (
	"fmt"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/policy"
)

var windowsPath = Rule{"windows-path", "A Windows path is read on another system.", func(p *pass) {
	if p.policy.OS == policy.Windows {
		return
	}
	for use := range p.paths {
		what, spelling := windowsSpelling(use.Spelled, use.Glob)
		if what == "" || strings.ContainsFunc(use.Spelled, isControl) {
			continue
		}
		remark := policy.Remark{Origin: use.Origin, Local: true, Message: fmt.Sprintf(
			"This is %s. On %s, %s reads it as part of a name below `%s`, so this entry %s.",
			what, p.policy.OS.Title(), p.policy.Agent.Title(), p.policy.Display(baseOf(use)), misses(use))}
		if spelling != "" && (p.policy.OS == policy.Linux || !strings.HasPrefix(spelling, "/")) {
			if p.policy.Agent == policy.Claude && spelling[0] == '/' && use.Origin.Node != nil && use.Origin.Node.Text != use.Spelled {
				spelling = "/" + spelling
			}
			remark.Message += fmt.Sprintf(" For Linux and WSL write `%s`.", spelling)
			remark.Remedies = choices(p.respell(use, spelling))
		}
		p.report(Warning, remark)
	}
}}

// baseOf returns the folder that a relative entry was joined to.
func baseOf(use *policy.PathUse) string {
	first, _, _ := strings.Cut(use.Spelled, "/")
	if base, _, ok := strings.Cut(use.Meant, "/"+first); ok && base != "" {
		return base
	}
	return use.Meant
}

// windowsSpelling says what makes a path a Windows one, and how WSL spells it if it can.
func windowsSpelling(spelled string, isGlob bool) (what, posix string) {
	hasDrive := len(spelled) > 2 && spelled[1] == ':' && isNameByte(spelled[0]) && (spelled[2] == '\\' || spelled[2] == '/')
	if !hasDrive && !strings.Contains(spelled, `\`) {
		return "", ""
	}
	slashed := strings.ReplaceAll(spelled, `\`, "/")
	inside, _, isWSL := files.FromWSLPath(spelled)
	switch {
	case hasDrive:
		return "a Windows path with a drive letter", "/mnt/" + strings.ToLower(spelled[:1]) + slashed[2:]
	case isWSL:
		return "the Windows name of a WSL folder", inside
	case strings.HasPrefix(spelled, `\\`):
		return "a Windows network path", ""
	case variableIn(spelled) != "" || escapesOnlySpaces(spelled) || isGlob && !backslashSeparates(spelled):
		return "", ""
	}
	return "a path with Windows backslashes", slashed
}

// backslashSeparates reports whether a glob has a backslash that escapes nothing special.
func backslashSeparates(glob string) bool {
	_, after, _ := strings.Cut(glob, `\`)
	return after != "" && (isNameByte(after[0]) || after[0] == '.' && strings.HasPrefix(glob, `~\`))
}
