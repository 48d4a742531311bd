package sbpl_test

import (
	"strings"
	"testing"

	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/seatbelt/sbpl"
)

func check(source string) []sbpl.Problem {
	return sbpl.Check(&sbpl.File{Path: "p.sb", Text: source}, library)
}

var mistakes = []struct {
	source string
	kind   sbpl.Kind
	fatal  bool
	// marked is the text of the problem's range, and fixed what the fix makes of it.
	marked, fixed string
}{
	{closed + `(allow file-read* (subpath "/a")`, sbpl.Syntax, true, "(", ""},
	{closed + `(allow file-reed*)`, sbpl.UnknownName, true, "file-reed*", "file-read*"},
	{closed + `(deny file-write)`, sbpl.UnknownName, true, "file-write", "file-write*"},
	{closed + `(allow file-read* (subpth "/a"))`, sbpl.UnknownName, true, "subpth", "subpath"},
	{closed + `(allow file-read* (folder "/a"))`, sbpl.UnknownName, true, "folder", ""},
	{closed + `(allow file-read* (subpath later)) (define later "/a")`, sbpl.UnknownName, true, "later", ""},
	{`(allow file-reed*)`, sbpl.UnknownName, false, "file-reed*", "file-read*"},
	{closed + `(import "system.sb") (allow mach-lookup (global-nme "a"))`, sbpl.UnknownName, false, "global-nme", "global-name"},
	{closed + `(allow file-read* "/a")`, sbpl.BadCall, true, `"/a"`, ""},
	{closed + `(allow network* (remote ip "127.0.0.1:80"))`, sbpl.BadAddress, true, `"127.0.0.1:80"`, `"localhost:80"`},
	{closed + `(allow network* (remote tcp "example.com:443"))`, sbpl.BadAddress, true, `"example.com:443"`, ""},
	{closed + `(if (param "NET") (allow network* (remote ip "localhost")))`, sbpl.BadAddress, false, `"localhost"`, ""},
	{open + `(deny file-read* (regex #"^/(?:a|b)"))`, sbpl.BadRegex, false, `#"^/(?:a|b)"`, `#"^/(a|b)"`},
	{open + `(deny file-read* (regex (string-append (param "H") "/\\d")))`, sbpl.BadRegex, false, `(string-append (param "H") "/\\d")`, ""},
	{open + `(deny file-read* (regex "(?i)^/a"))`, sbpl.BadRegex, true, `"(?i)^/a"`, ""},
	{open + `(deny file-read* (subpath "/tmp"))`, sbpl.DeadPath, false, `"/tmp"`, `"/private/tmp"`},
	{open + `(deny file-read* (regex #"^/var/db/.*"))`, sbpl.DeadPath, false, `#"^/var/db/.*"`, `#"^/private/var/db/.*"`},
	{`(define (unused) (deny file-read* (literal "/etc/hosts")))`, sbpl.DeadPath, false, `"/etc/hosts"`, `"/private/etc/hosts"`},
	{open + `(deny file-read* (subpath "/System/Volumes/Data/Users/u"))`, sbpl.DeadPath, false, `"/System/Volumes/Data/Users/u"`, `"/Users/u"`},
	{open + `(deny file-read* (subpath "~/.ssh"))`, sbpl.DeadPath, false, `"~/.ssh"`, ""},
	{open + `(deny file-read* (literal "/a/*.key"))`, sbpl.DeadPath, false, `"/a/*.key"`, ""},
	{closed + `(allow network* (local ip "localhost:*"))`, sbpl.Ineffective, false, `(allow network* (local ip "localhost:*"))`, ""},
	{closed + `(allow file-read-data) (deny file-read* (subpath "/k"))`, sbpl.Ineffective, false, `(deny file-read* (subpath "/k"))`, ""},
	{closed + `(import "loop.sb")`, sbpl.BadCall, true, `(import "loop.sb")`, ""},
	{closed + `(define (f) (f)) (f)`, sbpl.TooLarge, false, "(f)", ""},
}

func TestEachMistakeGivesOneProblem(t *testing.T) {
	for _, want := range mistakes {
		problems := check(want.source)
		if len(problems) != 1 {
			t.Errorf("%s\ngot %+v", want.source, problems)
			continue
		}
		got, fixed := problems[0], ""
		if got.Fix != nil {
			fixed = got.Fix.Edit.New
			if repaired, err := text.Apply(want.source, []text.Edit{got.Fix.Edit}); err != nil || len(check(repaired)) > 0 {
				t.Errorf("the fix leaves a problem: %s", repaired)
			}
		}
		if got.Kind != want.kind || got.Fatal != want.fatal || got.At.Of(want.source) != want.marked || fixed != want.fixed {
			t.Errorf("%s\ngot %+v at %q, fixed to %q", want.source, got, got.At.Of(want.source), fixed)
		}
	}
}

func TestFixesThatAllowMoreNeedConfirming(t *testing.T) {
	for rule, want := range map[string]bool{
		`(deny file-read* (subpath "/tmp/a"))`:               true,
		`(allow file-read* (require-not (regex "(?:a)")))`:   true,
		`(allow file-read* (subpath "/tmp/a"))`:              false,
		`(deny file-read* (require-not (subpath "/tmp/a")))`: false,
	} {
		if automatic := !check(closed + rule)[0].Fix.Confirm; automatic != want {
			t.Errorf("%s: the fix is automatic: %v", rule, automatic)
		}
	}
}

var sound = []string{
	"",
	`(allow file-read* (home-subpath "/a") (home-literal HOME_DIR)) (allow-fonts)`,
	closed + `(import "system.sb") (system-network) (allow file-read* (home-regex "a"))`,
	closed + `(import "helpers.sb") (allow file-read* (under (param "ROOT")))`,
	closed + `(allow file-read* (literal "/tmp") (subpath "/var/a" "/private/var/a") (subpath "/usr/"))`,
	closed + `(when (defined? 'newer-operation) (allow newer-operation))`,
	closed + `(define (up p) (if (equal? p "/") p (up (substring p 1)))) (allow file-read* (literal (up (param "P"))))`,
	closed + `(if (not (param "P")) (error "set P"))`,
	closed + `(allow syscall-unix (syscall-number SYS_read)) (allow system-fsctl (fsctl-command (_IO "h" 47))) (debug deny)`,
	closed + `(allow network-bind network-inbound (local ip "localhost:*"))`,
	closed + "__RULES__\n(allow file-read* (subpath WORK))",
	"R\"\"(\n(deny default)\n)\"\"\n",
}

func TestSoundProfilesAndFragmentsAreSilent(t *testing.T) {
	for _, source := range sound {
		if problems := check(source); len(problems) > 0 {
			t.Errorf("%s\ngot %+v", source, problems)
		}
	}
}

func FuzzProfile(f *testing.F) {
	for _, mistake := range mistakes {
		f.Add(mistake.source, "/a")
	}
	for _, source := range sound {
		f.Add(source, "/é\n")
	}
	f.Add("(define-macro (m . a) `(let loop ((x ,@a)) (cond ((car x) => list) (else (case 1 ((1) #\\a)))))) (m '(1 . 2))", "/")
	f.Fuzz(func(t *testing.T, source, target string) {
		for _, problem := range check(source) {
			if at := problem.At; at.Start < 0 || at.Start > at.End || at.End > len(source) || problem.Message == "" {
				t.Fatalf("%+v lies outside the text or says nothing", problem)
			}
		}
		profile := compile(source)
		for _, operation := range strings.Fields("file-read* network-outbound mach-lookup signal") {
			if got, err := profile.Decide(sbpl.Query{Operation: operation, Target: target}); err == nil && got.Reason == "" {
				t.Fatalf("%s has the verdict %q and no reason", operation, got.Verdict)
			}
		}
	})
}

func FuzzRegex(f *testing.F) {
	f.Add(`^/(a|[^]\-b-z]+)*\.{2}(?i)[[:x:]]$`, "/aé")
	f.Fuzz(func(t *testing.T, regex, target string) {
		file := &sbpl.File{Text: open + `(deny file-read* (regex (param "R")))`}
		profile := sbpl.Compile(file, sbpl.Options{Params: map[string]string{"R": regex}})
		if got, err := profile.Decide(sbpl.Query{Operation: "file-read-data", Target: "/" + target, IgnoreCase: len(target)%2 == 0}); err != nil || got.Reason == "" {
			t.Fatalf("got %+v, %v", got, err)
		}
	})
}
