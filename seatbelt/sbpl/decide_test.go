package sbpl_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/seatbelt/sbpl"
)

const (
	closed = "(version 1)\n(deny default)\n"
	open   = "(version 1)\n(allow default)\n"
)

func library(name string) *sbpl.File {
	if source, ok := map[string]string{
		"helpers.sb": `(define (under p) (subpath p)) (allow file-read* (subpath "/usr"))`,
		"loop.sb":    `(import "loop.sb")`,
	}[name]; ok {
		return &sbpl.File{Path: name, Text: source}
	}
	return nil
}

func compile(source string) *sbpl.Profile {
	return sbpl.Compile(&sbpl.File{Path: "p.sb", Text: source}, sbpl.Options{Params: map[string]string{"ROOT": "/w", "N": "14"}, Import: library})
}

// expect checks lines of the form "VERDICT OPERATION [TARGET] [VNODE-TYPE|fold|udp]".
func expect(t *testing.T, source string, lines ...string) {
	t.Helper()
	profile := compile(source)
	for _, line := range lines {
		words := append(strings.Fields(line), "", "")
		query := sbpl.Query{Operation: words[1], Target: words[2], IgnoreCase: words[3] == "fold", UDP: words[3] == "udp"}
		if !query.IgnoreCase && !query.UDP {
			query.VnodeType = words[3]
		}
		if got, err := profile.Decide(query); err != nil || string(got.Verdict) != words[0] || got.Reason == "" {
			t.Errorf("%.300s\nwant %s, got %s: %s %v", source, line, got.Verdict, got.Reason, err)
		}
	}
}

func TestPrecedence(t *testing.T) {
	expect(t, closed+`(deny file-read* (subpath "/a/b")) (allow file-read* (subpath "/a"))`, "allow file-read-data /a/b/c", "deny file-read-data /ab")
	expect(t, closed+`(deny file-write-unlink (subpath "/a")) (allow file-write* (subpath "/a/b"))`,
		"deny file-write-unlink /a/b/c", "allow file-write-data /a/b/c", "unknown file-write* /a/b/c", "deny file-write* /z")
	expect(t, closed+`(allow file-read-data (subpath "/a")) (deny file-read* (literal "/a/k"))`, "allow file-read-data /a/k", "deny file-read-xattr /a/k")
	expect(t, closed+`(allow process-exec (literal "/bin/sh"))`, "allow process-exec /bin/sh", "allow process-exec-interpreter /bin/sh", "deny process-fork")
	expect(t, closed, "allow process-info-pidinfo", "unknown file-map-executable /a", "deny lsopen", "deny file-read-data")
	expect(t, closed+`(deny process-info*)`, "deny process-info-pidinfo")
}

func TestDisputedPrecedenceIsUnknown(t *testing.T) {
	expect(t, `(version 1) (allow file-read* (subpath "/a"))`, "allow file-read-data /a", "unknown file-read-data /b")
	expect(t, closed+`(allow file-read* (subpath "/a")) (deny file-read*)`, "unknown file-read-data /a", "deny file-read-data /b")
	expect(t, closed+`(deny file-write* (subpath "/a")) (allow file* (subpath "/"))`, "unknown file-write-data /a", "allow file-write-data /b")
	expect(t, closed+`(allow network-inbound)`, "unknown network-bind localhost:1")
	expect(t, closed+`(allow network* (remote ip "localhost:*")) (deny network* (remote ip "localhost:22"))`,
		"unknown network-outbound localhost:22", "allow network-outbound localhost:23")
	expect(t, "(version 3) (deny default)", "unknown file-read-data /a")
}

func TestFilters(t *testing.T) {
	expect(t, closed+`(allow file-read* (require-all (subpath "/a" "/b") (require-not (require-any (literal "/a/x") (prefix "/b/y")))))`,
		"allow file-read-data /a/x/z", "deny file-read-data /a/x", "deny file-read-data /b/yz", "allow file-read-data /b", "unknown file-read-data")
	expect(t, closed+`(allow file-read* (path-ancestors "/a/b/c"))`, "allow file-read-data /", "allow file-read-data /a/b", "deny file-read-data /a/b/c")
	expect(t, closed+`(allow file-read* (vnode-type DIRECTORY))`,
		"allow file-read-data /a DIRECTORY", "deny file-read-data /a SYMLINK", "unknown file-read-data /a")
	expect(t, closed+`(allow file-read* (subpath "/a")) (allow file-read* (extension "x"))`, "allow file-read-data /a", "unknown file-read-data /b")
	expect(t, closed+`(allow file-read* (subpath "/a/"))`, "unknown file-read-data /a/b", "deny file-read-data /b")
	expect(t, open+`(deny file-read* (subpath "/Keys" "/é"))`,
		"deny file-read-data /kEYS/a fold", "allow file-read-data /kEYS/a", "unknown file-read-data /É fold")
	expect(t, closed+`(allow mach-lookup (global-name "a.b") (global-name-prefix "c.") (local-name "d"))`,
		"allow mach-lookup a.b", "allow mach-lookup c.d", "deny mach-lookup d")
	expect(t, closed+`(allow signal (target same-sandbox))`, "allow signal self", "unknown signal children")
	expect(t, closed+`(with-filter (subpath "/a") (allow file-read*) (allow file-write* (regex "x$") (with report))) (allow file-ioctl)`,
		"allow file-read-data /a/y", "deny file-read-data /b", "allow file-write-data /a/x", "deny file-write-data /b/x", "allow file-ioctl /b")
}

func TestNetwork(t *testing.T) {
	expect(t, closed+`(allow network-outbound (remote tcp "localhost:80" "*:443") (remote udp4 "*:53") (remote unix-socket (subpath "/s")))`,
		"allow network-outbound 127.0.0.1:80", "allow network-outbound [::1]:80", "deny network-outbound 127.0.0.2:80",
		"deny network-outbound [::ffff:127.0.0.1]:80", "allow network-outbound example.com:443", "deny network-outbound example.com:443 udp",
		"allow network-outbound 192.0.2.1:53 udp", "unknown network-outbound example.com:53 udp", "unknown network-outbound example.com",
		"allow network-outbound /s/x", "deny network-outbound /t")
	expect(t, closed+`(allow network* (local ip "localhost:*"))`,
		"allow network-outbound 192.0.2.1:1", "allow network-bind localhost:1", "deny network-bind 192.0.2.1:1", "unknown network-bind 0.0.0.0:1")
}

func TestRegexDialect(t *testing.T) {
	for _, c := range []struct{ regex, path, want string }{
		{`^/a/(b|c)+\.[^/]*$`, "/a/bc.txt", "deny"}, {`\.key$`, "/a/xkey", "allow"}, {`[]-]$`, "/]", "deny"},
		{`^/a(/|$)`, "/a", "deny"}, {`^/b|^/a`, "/a", "deny"}, {`^/a{x}`, "/a{x}", "deny"},
		{`^/(?:a)$`, "/a", "allow"}, {`^/a|(?:b)`, "/a", "unknown"}, {`(?i)/A`, "/a", "unknown"},
		{`^/a{2}$`, "/aa", "unknown"}, {`^/a{2}$`, "/a{2}", "unknown"}, {`^/x/\d$`, "/x/1", "unknown"}, {`^/x/\d$`, "/y/1", "allow"},
		{`^/[[:digit:]]`, "/1", "unknown"}, {`^/[\w]`, "/1", "unknown"}, {`^/[^\.]$`, `/\`, "unknown"}, {`^/[^\.]$`, "/a", "deny"},
		{`^/.$`, "/é", "unknown"}, {`^/é.*$`, "/éè", "deny"},
		{`(?i)^/a`, "/a", "error"}, {`/a^`, "/a", "error"}, {`(a`, "/a", "error"}, {`a)`, "/a", "error"}, {`[a`, "/a", "error"},
	} {
		expect(t, open+`(deny file-read* (regex #"`+c.regex+`"))`, c.want+" file-read-data "+c.path)
	}
}

func TestScheme(t *testing.T) {
	for _, expression := range []string{
		`(string-append (param "ROOT") "/x")`,
		`"\x2f;w\057x"`,
		`(let ((a "/w") (b "/x")) (let ((a b) (b a)) (string-append b a)))`,
		`(let* ((a "/w") (a (string-append a "/x"))) a)`,
		`(let loop ((n 3) (s "/w/x...")) (if (zero? n) s (loop (- n 1) (substring s 0 (- (string-length s) 1)))))`,
		`(letrec ((f (lambda (n) (if (> n 0) (g n) "/w/x"))) (g (lambda (n) (f (- n 1))))) (f 2))`,
		`(cond ((param "UNSET") "/no") ((assoc "k" '(("j" . "/no") ("k" . "/w/x"))) => cdr) (else "/no"))`,
		`(case (string->number (param "N")) ((13) "/no") ((14 15) "/w/x") (else "/no"))`,
		`(or (param "UNSET") (and (not (defined? 'nothing)) (defined? 'subpath) (equal? '(1 "a") (list 1 "a")) "/w/x"))`,
		`(apply string-append (map (lambda (s) (string-append "/" s)) (reverse (append '("x") '("w")))))`,
		`(begin (define p "/no") (unless (member "b" '("a")) (set! p "/w/x")) (when #f (set! p "/no")) p)`,
		`(list->string (cons #\/ (string->list "w/x")))`,
		`((lambda (a . rest) (string-append a (cadr rest))) "/w" "/no" "/x")`,
		"(begin (define-macro (joined . parts) `(string-append \"/w\" ,@parts)) (joined \"/\" \"x\"))",
		"(begin (macro (second form) `(begin ,(caddr form))) (second nowhere \"/w/x\"))",
		`(if (= (+ #o10 #x2 (* 2 (modulo -1 3))) 14) "/w/x" "/no")`,
	} {
		expect(t, closed+"(allow file-read* (literal "+expression+"))", "allow file-read-data /w/x", "deny file-read-data /no")
	}
	expect(t, "\ufeff(version 1)\r\n; (\r\n(deny default)\r\n", "deny file-read-data /a")
}

func TestImports(t *testing.T) {
	expect(t, closed+`(import "helpers.sb") (allow file-write* (under "/a"))`, "allow file-read-data /usr/x", "allow file-write-data /a", "deny file-read-data /b")
	expect(t, closed+`(import "missing.sb") (deny file-read-data (subpath "/a")) (deny file-write* (subpath "/a"))`,
		"deny file-read-data /a", "unknown file-read-data /b", "unknown file-write-data /a")
	expect(t, closed+`(import "missing.sb") (deny file-read-data (subpath "/a")) (from-the-import)`, "unknown file-read-data /a")
	expect(t, closed+`(import "missing.sb") (if (defined? 'x) (deny file-read-data) (allow file-read-data))`, "unknown file-read-data /a")
}

func TestCompileErrors(t *testing.T) {
	var wide strings.Builder
	for i := range 100 {
		fmt.Fprintf(&wide, `(subpath "/%d%s")`, i, strings.Repeat("x", 900))
	}
	for _, form := range []string{
		`(allow file-read*`, `)`, `(allow file-read* (literal "/a))`, `(allow file-frobnicate)`, `(allow)`, `(allow file-read* "/a")`,
		`(allow file-read* (subpath (param "UNSET")))`, `(string=? (param "UNSET") "")`, `(allow file-read* (vnode-type FOLDER))`,
		`(allow network* (remote ip "example.com:443"))`, `(allow network* (remote ip "localhost"))`, `(allow network* (remote ip "*:1-9"))`,
		`(allow file-read* (require-not))`, `("a")`, `(car '())`, `(error "no")`, `(import "loop.sb")`, `(version 9)`, `#| a |#`,
		`(literal "` + strings.Repeat("a", 1024) + `")`, "(allow file-read* " + wide.String() + ")",
	} {
		expect(t, closed+form, "error file-read-data /a")
	}
	expect(t, closed+`(literal "`+strings.Repeat(`\\`, 1023)+`")`, "deny file-read-data /a")
}

func TestRunawayProfilesAreUnknown(t *testing.T) {
	for _, form := range []string{
		`(define (f) (f)) (f)`,
		`(define (f n) (when (> n 0) (f (- n 1)) (f (- n 1)))) (f 99)`,
		`(define (f s) (f (string-append s s))) (f "a")`,
		`(define (f l) (f (append l l))) (f '(1))`,
		`(define (f x n) (if (= n 0) x (f (require-all x x) (- n 1)))) (allow file-read* (f (subpath "/") 99))`,
		`(define (f x n) (if (= n 0) x (f (cons x x) (- n 1)))) (equal? (f 1 99) (f 1 99))`,
		`(macro (m form) form) (m)`,
		strings.Repeat("(", 1<<20),
		strings.Repeat("'", 1<<20),
		strings.Repeat(" ", sbpl.MaxSource),
	} {
		expect(t, closed+form, "unknown file-read-data /a")
	}
}

func TestDecisionNamesItsRule(t *testing.T) {
	profile := compile(closed + "(import \"helpers.sb\")\n(allow file-write*\n  (subpath \"/a\"))")
	for operation, want := range map[string]string{"file-write-data /a": "p.sb:4", "file-write-data /b": "p.sb:2", "file-read-data /usr": "helpers.sb:1"} {
		operation, target, _ := strings.Cut(operation, " ")
		if got, _ := profile.Decide(sbpl.Query{Operation: operation, Target: target}); got.At.String() != want {
			t.Errorf("%s %s was decided at %s, want %s", operation, target, got.At, want)
		}
	}
}

func TestSenselessQueries(t *testing.T) {
	for _, q := range []sbpl.Query{
		{Operation: "read"}, {Operation: "file-read-data", Target: "relative"},
		{Operation: "file-read-data", VnodeType: "dir"}, {Operation: "network-outbound", Target: "a.com:http"},
	} {
		if _, err := compile(closed).Decide(q); err == nil {
			t.Errorf("%+v was accepted", q)
		}
	}
}
