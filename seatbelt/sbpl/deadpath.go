package sbpl

import (
	"fmt"
	"path"
	"strings"
)

// pathUse is a path filter as it was written.
type pathUse struct {
	*filter
	arg term
}

func (m *machine) notePath(f *filter, arg term) { m.paths = append(m.paths, pathUse{f, arg}) }

// reportDeadPaths finds filters that no resolved path can match. Profiles often list both
// spellings of a path, and then the dead one is harmless.
func (m *machine) reportDeadPaths() {
	written := make(map[string]bool, len(m.paths))
	for _, use := range m.paths {
		written[use.text] = true
	}
	for _, use := range m.paths {
		p := Problem{Kind: DeadPath, At: use.arg.at}
		if from, to := use.respelling(); from != "" {
			resolved := strings.Replace(use.text, from, to, 1)
			if written[resolved] {
				continue
			}
			p.Message = fmt.Sprintf("this never matches: Seatbelt compares resolved paths, and %s resolves to %s. Write that instead", from, to)
			p.Fix = rewriteLiteral(use.arg, func(source string) string { return strings.Replace(source, from, to, 1) })
		} else if p.Message = use.malformed(); p.Message == "" {
			continue
		}
		m.report(p)
	}
}

// respelling returns the leading folder that resolves to another, and that other one.
func (u pathUse) respelling() (from, to string) {
	start, anchored := u.text, true
	if u.kind == matching {
		start, anchored = strings.CutPrefix(u.text, "^")
		anchored = anchored && !u.regex.alternates
	}
	if !anchored || u.kind == ancestorOf {
		return "", ""
	}
	for _, link := range [...]string{"/tmp", "/var", "/etc"} {
		// A literal for the link itself does match: it lets a program read the link.
		if strings.HasPrefix(start, link+"/") || start == link && u.kind != exactly {
			return link, "/private" + link
		}
	}
	const dataVolume = "/System/Volumes/Data"
	for _, firmlink := range [...]string{"/Users", "/Applications", "/Library", "/private", "/opt", "/usr/local"} {
		if strings.HasPrefix(start, dataVolume+firmlink+"/") {
			return dataVolume + firmlink, firmlink
		}
	}
	return "", ""
}

// malformed says why a path is not of the form that Seatbelt compares with.
func (u pathUse) malformed() string {
	switch {
	case u.kind == matching || u.text == "":
		return ""
	case u.text[0] == '~' || u.text[0] == '$' && !strings.HasPrefix(u.text, "${"):
		return `this never matches: Seatbelt expands neither ~ nor variables. Write the full path, or pass it with -D and use (param "NAME")`
	case u.text[0] == '.':
		return "this never matches: Seatbelt compares absolute paths"
	case u.text[0] != '/':
		// Anything else may be a template's placeholder.
		return ""
	case strings.Contains(u.text, "/*"):
		return "* is an ordinary character here, so this matches only a file of that very name. Use subpath for a folder, or regex"
	case u.kind == beneath && path.Clean(u.text)+"/" == u.text:
		// Apple's own profiles end a subpath in a slash.
		return ""
	case u.kind != prefixed && !strings.Contains(u.text, hole) && path.Clean(u.text) != u.text:
		return fmt.Sprintf("this may never match: Seatbelt compares resolved paths. Write %q", path.Clean(u.text))
	default:
		return ""
	}
}
