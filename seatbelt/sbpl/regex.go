package sbpl

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// regex is a pattern in Seatbelt's dialect.
type regex struct {
	source string
	translation
	mutex    sync.Mutex
	compiled map[reading]*regexp.Regexp
}

// reading settles the questions about Seatbelt's engine that nobody has published answers to.
// A match is known only if every reading that could matter gives the same result.
type reading struct {
	// bytes means that "." and classes consume one byte rather than one character.
	bytes bool
	// plainBackslash means that a backslash in a class is a member rather than an escape.
	plainBackslash bool
	foldCase       bool
}

func (r *regex) match(subject string, foldCase bool) match {
	if r.nonCapturing && !r.alternates {
		return no
	}
	result := r.matchAs(reading{foldCase: foldCase}, subject)
	if r.doubt != "" {
		return result.and(perhaps(r.doubt))
	}
	wide := !isASCII(subject) || !isASCII(r.source)
	if wide && r.matchAs(reading{bytes: true, foldCase: foldCase}, subject) != result {
		return perhaps("it is not known whether Seatbelt's regexes count bytes or characters")
	}
	if r.classEscape && r.matchAs(reading{plainBackslash: true, foldCase: foldCase}, subject) != result {
		return perhaps("it is not known whether a backslash escapes inside [ ] in Seatbelt's regexes")
	}
	return result
}

func (r *regex) matchAs(how reading, subject string) match {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	compiled, ok := r.compiled[how]
	if !ok {
		if t := translate(r.source, how); t.rejected == "" {
			// A pattern that Go cannot compile stays nil, and its result unknown.
			compiled, _ = regexp.Compile(t.pattern)
		}
		if r.compiled == nil {
			r.compiled = map[reading]*regexp.Regexp{}
		}
		r.compiled[how] = compiled
	}
	if compiled == nil {
		return perhaps("sbx-ls cannot evaluate this regex")
	}
	if how.bytes {
		subject = string(units(subject, true))
	}
	return known(compiled.MatchString(subject))
}

func isASCII(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf })
}

// units splits s into characters, or into bytes. High bytes move to the private use area,
// where they have no case.
func units(s string, bytes bool) []rune {
	if !bytes {
		return []rune(s)
	}
	out := make([]rune, len(s))
	for i := range out {
		out[i] = rune(s[i])
		if s[i] >= utf8.RuneSelf {
			out[i] += 0xE000
		}
	}
	return out
}

// translation is a pattern in Go's syntax, with what was noticed on the way.
type translation struct {
	// pattern matches at least what Seatbelt's does, and exactly that if doubt is empty.
	pattern string
	// rejected is why Seatbelt does not compile the pattern.
	rejected string
	// doubt names a construct of unknown meaning, and advice what to write instead.
	doubt, advice string
	// nonCapturing marks "(?:", alternates a "|" outside any group, and classEscape "[\".
	nonCapturing, alternates, classEscape bool
}

type translator struct {
	translation
	how   reading
	input []rune
	out   strings.Builder
	depth int
}

func translate(source string, how reading) translation {
	t := translator{how: how, input: units(source, how.bytes)}
	t.out.WriteString("(?s)")
	if how.foldCase {
		t.out.WriteString("(?i)")
	}
	t.alternatives(true)
	if len(t.input) > 0 {
		t.reject("a ) closes nothing")
	}
	if t.nonCapturing && t.alternates {
		t.doubtful("it is not known whether the other alternatives match beside a (?: group", "")
	}
	t.pattern = t.out.String()
	return t.translation
}

func (t *translator) reject(why string) {
	if t.rejected == "" {
		t.rejected = why
	}
	t.input = nil
}

func (t *translator) doubtful(why, advice string) {
	if t.doubt == "" {
		t.doubt, t.advice = why, advice
	}
}

// take consumes the ASCII prefix if the input starts with it.
func (t *translator) take(prefix string) bool {
	found := len(t.input) >= len(prefix) && string(t.input[:len(prefix)]) == prefix
	if found {
		t.input = t.input[len(prefix):]
	}
	return found
}

func (t *translator) next() rune {
	r := t.input[0]
	t.input = t.input[1:]
	return r
}

// alternatives translates up to a closing parenthesis. atStart means that nothing precedes them.
func (t *translator) alternatives(atStart bool) {
	for branchStart := true; len(t.input) > 0 && t.input[0] != ')'; {
		switch {
		case t.take("|"):
			t.out.WriteByte('|')
			t.alternates = t.alternates || t.depth == 0
			branchStart = true
		case t.take("^"):
			if !branchStart {
				t.reject("^ stands in the middle of it. Seatbelt has no flags such as (?i): write [sS] for either case")
			} else if !atStart {
				t.doubtful("Seatbelt may reject a ^ that is not at the start of a regex", "put ^ first")
			}
			t.out.WriteByte('^')
		default:
			t.repeated(atStart && branchStart)
			branchStart = false
		}
	}
}

// repeated translates one atom and the repetitions that follow it.
func (t *translator) repeated(atStart bool) {
	t.atom(atStart)
	repetition := ""
	for len(t.input) > 0 && strings.ContainsRune("*+?", t.input[0]) {
		if mark := string(t.next()); repetition == "" {
			repetition = mark
		} else {
			t.doubtful("it is not known what two repetition marks in a row mean to Seatbelt", "keep the first")
			repetition = "*"
		}
	}
	if len(t.input) > 1 && t.input[0] == '{' && unicode.IsDigit(t.input[1]) {
		for len(t.input) > 0 && t.next() != '}' {
			repetition = "*.*"
		}
		t.doubtful("Seatbelt's regexes are reported to have no {n} counts", "repeat the item, or use + or *")
	}
	t.out.WriteString(repetition)
}

func (t *translator) atom(atStart bool) {
	switch r := t.next(); r {
	case '(':
		t.group(atStart)
	case '[':
		t.class()
	case '.':
		t.out.WriteByte('.')
	case '$':
		t.out.WriteString("(?:$)")
	case '*', '+', '?':
		t.anything(fmt.Sprintf("%c repeats nothing here, and Seatbelt may reject it", r), "a regex is not a glob: write .* for any text")
	case '\\':
		t.escape()
	default:
		t.literal(r)
	}
}

func (t *translator) literal(r rune) {
	if r < utf8.RuneSelf && !unicode.IsLetter(r) && !unicode.IsDigit(r) {
		t.out.WriteByte('\\')
	}
	t.out.WriteRune(r)
}

// anything stands in for a construct of unknown meaning.
func (t *translator) anything(why, advice string) {
	t.doubtful(why, advice)
	t.out.WriteString("(?:.*)")
}

func (t *translator) escape() {
	if len(t.input) == 0 {
		t.reject("it ends in a backslash")
		return
	}
	if r := t.next(); r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
		t.anything(fmt.Sprintf(`\%c is not known to work in Seatbelt's regexes`, r), "write a class such as [0-9]")
	} else {
		t.literal(r)
	}
}

func (t *translator) group(atStart bool) {
	if t.depth++; t.depth > MaxNesting {
		t.reject("its groups are nested too deeply")
	}
	t.out.WriteString("(?:")
	if t.take("?:") {
		t.nonCapturing = true
	} else if t.take("?") {
		t.doubtful("Seatbelt's regexes have no (? flags or look-arounds", "use plain groups, and [sS] for either case")
		t.out.WriteString("(?i).*|")
		defer t.out.WriteString("(?i)")
	}
	t.alternatives(atStart)
	if !t.take(")") {
		t.reject("a ( is never closed")
	}
	t.out.WriteByte(')')
	t.depth--
}

func (t *translator) class() {
	negated := t.take("^")
	var members strings.Builder
	named := false
	for first := true; first || !t.take("]"); first = false {
		if t.take("[:") {
			for named = true; len(t.input) > 0 && !t.take(":]"); {
				t.next()
			}
			continue
		}
		low := t.member()
		high := low
		if len(t.input) > 1 && t.input[1] != ']' && t.take("-") {
			high = t.member()
		}
		if t.rejected != "" {
			return
		}
		fmt.Fprintf(&members, `\x{%x}-\x{%x}`, low, high)
	}
	switch {
	case named:
		t.anything("classes such as [:digit:] are not known to work in Seatbelt's regexes", "write a range such as [0-9]")
	case negated:
		t.out.WriteString("[^" + members.String() + "]")
	default:
		t.out.WriteString("[" + members.String() + "]")
	}
}

func (t *translator) member() rune {
	if !t.how.plainBackslash && t.take(`\`) {
		t.classEscape = true
		if len(t.input) > 0 && unicode.IsLetter(t.input[0]) {
			t.doubtful(fmt.Sprintf(`\%c is not known to work in Seatbelt's regexes`, t.input[0]), "write a range such as 0-9")
			t.out.WriteString(".*|")
		}
	}
	if len(t.input) == 0 {
		t.reject("a [ is never closed")
		return 0
	}
	return t.next()
}

// regexArgument reads the pattern of a regex filter. Of a partial one only a sketch is known.
func (c *call) regexArgument(arg term, source string, partial bool) *regex {
	c.spend(len(source), c.at)
	r := &regex{source: source, translation: translate(source, reading{})}
	if r.rejected != "" && r.classEscape && translate(source, reading{plainBackslash: true}).rejected == "" {
		r.rejected = ""
	}
	problem := Problem{Kind: BadRegex, At: arg.at}
	switch {
	case r.rejected != "" && !partial:
		problem.Fatal, problem.Message = true, "Seatbelt rejects this regex: "+r.rejected
	case r.nonCapturing:
		problem.Message = "a regex with a (?: group compiles but never matches, so a deny rule with it " +
			"protects nothing. Write a plain ( group"
		problem.Fix = rewriteLiteral(arg, func(written string) string { return strings.ReplaceAll(written, "(?:", "(") })
	case r.doubt != "":
		problem.Message = r.doubt + ", so this may not match what it seems to: " + r.advice
	default:
		return r
	}
	c.report(problem)
	return r
}
