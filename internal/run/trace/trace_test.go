package trace

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/policy"
)

// asStrace writes the strings and descriptors' paths of a report in hexadecimal, as -xx does.
func asStrace(report string) string {
	return regexp.MustCompile(`"[^"]*"|<[^>]*>`).ReplaceAllStringFunc(report, func(quoted string) string {
		encoded := quoted[:1]
		for _, b := range []byte(quoted[1 : len(quoted)-1]) {
			encoded += fmt.Sprintf(`\x%02x`, b)
		}
		return encoded + quoted[len(quoted)-1:]
	})
}

const report = `7 execve("/usr/bin/bwrap", ["bwrap"], 0x1 /* 0 vars */) = 0
8 mkdir("/newroot/x", 0755) = -1 EROFS (Read-only file system)
9 execve("/bin/sh", ["sh"], 0x1 /* 3 vars */) = 0
9   openat(AT_FDCWD</ws>, "a, b) = c", O_WRONLY|O_CREAT|O_TRUNC, 0666) = -1 EROFS (Read-only file system)
9   chdir("../vault")               = 0
10  openat(AT_FDCWD</elsewhere>, "/lib/libc.so", O_RDONLY) = 3</lib/libc.so>
9   mkdir("new", 0777)              = -1 EROFS (Read-only file system)
9   mkdir("old", 0777)              = -1 EEXIST (File exists)
10  renameat2(4</from>, "x", AT_FDCWD</elsewhere>, "y", 0) = -1 EBUSY (Device or resource busy)
10  access("/db", W_OK) = -1 EROFS (Read-only file system)
10  openat(AT_FDCWD</elsewhere>, "/key", O_RDONLY) = -1 ENOENT (No such file or directory)
10  connect(3<socket:[1]>, {sa_family=AF_INET, sin_port=htons(443), sin_addr=inet_addr("127.0.0.9")}, 16) = -1 EPERM (Operation not permitted) (INJECTED)
10  connect(3<socket:[1]>, {sa_family=AF_INET6, sin6_port=htons(53), sin6_flowinfo=htonl(0), inet_pton(AF_INET6, "::1", &sin6_addr)}, 28) = -1 ENETUNREACH (Network is unreachable)
10  connect(3<socket:[1]>, {sa_family=AF_UNIX, sun_path="/run/x"}, 110) = -1 ENOENT (No such file or directory)
`

func expect(t *testing.T, read func(found func(Attempt)), want ...Attempt) {
	t.Helper()
	var got []Attempt
	read(func(a Attempt) { got = append(got, a) })
	if !slices.Equal(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestReadStrace(t *testing.T) {
	expect(t, func(found func(Attempt)) { ReadStrace(strings.NewReader(asStrace(report)), "/ws", found) },
		Attempt{Op: policy.Write, Path: "/ws/a, b) = c", Effect: MakesFile},
		Attempt{Op: policy.Write, Path: "/ws/../vault/new", Effect: MakesFolder},
		Attempt{Op: policy.Write, Path: "/from/x", Effect: Removes},
		Attempt{Op: policy.Write, Path: "/elsewhere/y", Effect: MakesFile},
		Attempt{Op: policy.Write, Path: "/db", Probe: true},
		Attempt{Op: policy.Read, Path: "/key", NotFound: true},
		Attempt{Host: "127.0.0.9", Port: 443},
		Attempt{},
	)
}

// The lines follow public reports. None was recorded on a Mac for this test.
func TestReadLog(t *testing.T) {
	const log = `2026-01-02 E kernel[0:1] (Sandbox) Sandbox: cat(501) deny(1) file-read-data /Users/me/my notes
sbx-ls-TAG
2026-01-02 E kernel[0:1] (Sandbox) 3 duplicate reports for Sandbox: git(7) deny(1) file-write-create /r/.git/index.lock
2026-01-02 E kernel[0:1] (Sandbox) Sandbox: sh(7) deny(1) mach-lookup com.apple.logd
2026-01-02 E kernel[0:1] (Sandbox) Sandbox: curl(8) deny(1) network-outbound remote:*:443
2026-01-02 E kernel[0:1] (Sandbox) Sandbox: curl(8) deny(1) network-outbound /private/var/run/syslog
2026-01-02 E kernel[0:1] (Sandbox) Sandbox: curl(8) deny(1) network-outbound /private/var/run/mDNSResponder
`
	expect(t, func(found func(Attempt)) { ReadLog(strings.NewReader(log), found) },
		Attempt{Op: policy.Read, Path: "/Users/me/my notes"},
		Attempt{Op: policy.Write, Path: "/r/.git/index.lock", Effect: MakesFile},
		Attempt{Port: 443},
		Attempt{},
	)
}

func TestPathsInOutput(t *testing.T) {
	var tail Tail
	fmt.Fprint(&tail, strings.Repeat("cat: /long/ago: Permission denied\n", 2), strings.Repeat("noise\n", tailSize))
	fmt.Fprint(&tail, `touch: cannot touch '/a b/c': Read-only file system
cat: .env: Permission denied
failed to initialize build cache: mkdir /cache/go: read-only file system
ls: cannot access '/gone': No such file or directory
`)
	expect(t, func(found func(Attempt)) { tail.Attempts("/ws", found) },
		Attempt{Op: policy.Write, Path: "/a b/c", Effect: MakesFile},
		Attempt{Op: policy.Read, Path: "/ws/.env"},
		Attempt{Op: policy.Write, Path: "/cache/go", Effect: MakesFolder},
	)
}

func FuzzReaders(f *testing.F) {
	f.Add(asStrace(report))
	f.Add("x deny(1) network-outbound [::1]:80\ncat: 'a': Permission denied")
	f.Fuzz(func(t *testing.T, text string) {
		check := func(a Attempt) {
			if a.Path != "" && a.Path[0] != '/' {
				t.Errorf("relative path in %+v", a)
			}
		}
		ReadStrace(strings.NewReader(text), "/ws", check)
		ReadLog(strings.NewReader(text), check)
		(&Tail{[]byte(text)}).Attempts("/ws", check)
	})
}
