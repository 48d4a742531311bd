package files_test

import (
	"testing"

	"github.com/sbx-ls/sbx-ls/files"
)

func TestWSLPaths(t *testing.T) {
	for _, c := range []struct{ windows, posix, back string }{
		{`\\wsl$\Ubuntu\home\me\my repo`, "/home/me/my repo", `\\wsl$\Ubuntu\home\me\my repo`},
		{` \\WSL.LOCALHOST\Debian\home\\Me\ `, "/home/Me", `\\WSL.LOCALHOST\Debian\home\Me`},
		{`\\wsl$\Ubuntu`, "/", `\\wsl$\Ubuntu`},
		{`//wsl$/Ubuntu/a/../../b`, "/b", `\\wsl$\Ubuntu\b`},
		{`\\?\UNC\wsl$\Ubuntu\x`, "/x", `\\wsl$\Ubuntu\x`},
	} {
		posix, share, ok := files.FromWSLPath(c.windows)
		if back := share.Path(posix); !ok || posix != c.posix || back != c.back {
			t.Errorf("%s: got %q, %q, %v", c.windows, posix, back, ok)
		}
	}
	for _, other := range []string{"", `\\wsl$\`, `\\server\share\x`, `C:\x`, "/wsl$/Ubuntu/x", `wsl$\Ubuntu`, `\\wsl$x\Ubuntu`} {
		if posix, _, ok := files.FromWSLPath(other); ok {
			t.Errorf("%s became %s", other, posix)
		}
	}
}

func TestWSLURIsComeBackAsTheyWereSpelt(t *testing.T) {
	for _, prefix := range []string{"file://wsl$/Ubuntu", "file://wsl%24/Ubuntu", "file://wsl.localhost/My%20Distro", "file:////wsl$/Ubuntu", "file://///WSL.localhost/Ubuntu"} {
		posix, share, ok := files.FromWSLURI(prefix + "/home/a%20b")
		if !ok || posix != "file:///home/a%20b" || share.URI(posix) != prefix+"/home/a%20b" {
			t.Errorf("%s: got %q, %q, %v", prefix, posix, share.URI(posix), ok)
		}
		if got := share.URI("untitled:1"); got != "untitled:1" {
			t.Errorf("another scheme became %s", got)
		}
	}
	for _, other := range []string{"file:///home/me", "file:///wsl$/Ubuntu/x", "file://wsl$/", "file://server/share", "untitled://wsl$/Ubuntu"} {
		if posix, _, ok := files.FromWSLURI(other); ok {
			t.Errorf("%s became %s", other, posix)
		}
	}
}
