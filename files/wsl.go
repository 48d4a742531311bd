package files

import (
	"net/url"
	"path"
	"strings"
)

// WSL is the name by which Windows reaches the files of one Linux distribution. It keeps the
// spelling that it was given, because editors compare URIs as text.
type WSL struct {
	Distro string
	host   string // wsl$ or wsl.localhost
	uri    string // what stands before the POSIX path in a file: URI
}

// FromWSLPath turns \\wsl$\Ubuntu\home\me, or the same below \\wsl.localhost, into /home/me.
// As in Windows, either slash separates and the host's case does not matter.
func FromWSLPath(windows string) (posix string, share WSL, ok bool) {
	slashed := strings.ReplaceAll(strings.TrimSpace(windows), `\`, "/")
	rest, ok := cutPrefixFold(slashed, "//?/UNC/")
	if !ok {
		rest, ok = strings.CutPrefix(slashed, "//")
	}
	host, rest, _ := strings.Cut(rest, "/")
	distro, rest, _ := strings.Cut(strings.TrimLeft(rest, "/"), "/")
	if !ok || !isWSLHost(host) || distro == "" {
		return "", WSL{}, false
	}
	return path.Clean("/" + rest), WSL{distro, host, "file://" + host + "/" + url.PathEscape(distro)}, true
}

// FromWSLURI turns file://wsl$/Ubuntu/home/me into file:///home/me. It accepts both hosts,
// an encoded dollar sign, and the forms with four or five slashes.
func FromWSLURI(uri string) (posixURI string, share WSL, ok bool) {
	afterScheme, ok := cutPrefixFold(uri, "file://")
	rest := strings.TrimLeft(afterScheme, "/")
	if !ok || len(afterScheme)-len(rest) == 1 { // file:///wsl$ is a local path
		return "", WSL{}, false
	}
	host, rest, _ := strings.Cut(rest, "/")
	distro, tail, _ := strings.Cut(rest, "/")
	share.uri = uri[:len(uri)-len(rest)+len(distro)]
	share.host, _ = url.PathUnescape(host)
	share.Distro, _ = url.PathUnescape(distro)
	if !isWSLHost(share.host) || share.Distro == "" {
		return "", WSL{}, false
	}
	return "file:///" + tail, share, true
}

// Path is the inverse of FromWSLPath.
func (w WSL) Path(posix string) string {
	return `\\` + w.host + `\` + w.Distro + strings.ReplaceAll(strings.TrimSuffix(posix, "/"), "/", `\`)
}

// URI is the inverse of FromWSLURI. It leaves alone what is not the URI of a local file.
func (w WSL) URI(posixURI string) string {
	if tail, ok := cutPrefixFold(posixURI, "file:///"); ok && w.uri != "" && !strings.HasPrefix(tail, "/") {
		return w.uri + "/" + tail
	}
	return posixURI
}

func isWSLHost(host string) bool {
	return strings.EqualFold(host, "wsl$") || strings.EqualFold(host, "wsl.localhost")
}

func cutPrefixFold(s, prefix string) (rest string, found bool) {
	if len(s) < len(prefix) || !strings.EqualFold(s[:len(prefix)], prefix) {
		return s, false
	}
	return s[len(prefix):], true
}
