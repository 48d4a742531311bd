// Package boundary guards the exits from a sandbox: commands that destroy work or send it out,
// secrets in files and in the environment, and the receipts that runs leave.
package boundary

import (
	"os"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/shell"
)

// Stop is why a gate holds a command back. Its Verdict is Deny or Ask.
type Stop struct {
	Verdict policy.Verdict
	// Reason is a clause. It quotes no free text of the command, which may hold a secret.
	Reason string
}

// MaxJudgedWords bounds the work on one line, with aliases expanded and guesses included.
const MaxJudgedWords = 1 << 20

// Judge returns what the gates hold against a command line, blocks first. It reads the line and
// not the scripts that the line starts. What it cannot read, it asks about.
func Judge(argv []string, inspect Inspector) []Stop {
	g := &gate{inspect: inspect, line: argv, folders: []string{"."}, variables: map[string]string{}}
	g.redirects = slices.ContainsFunc(argv, func(arg string) bool { return strings.ContainsAny(strings.ReplaceAll(arg, "||", ""), "|<") })
	g.reachable(argv)
	slices.SortStableFunc(g.stops, func(a, b Stop) int { return int(a.Verdict) - int(b.Verdict) })
	return g.stops
}

// gate goes through the commands of one line in the order of the text. Which of them really run
// is not known, so what they change is kept as possibilities.
type gate struct {
	inspect       Inspector
	line          []string
	stops         []Stop
	depth, judged int
	skimmed       bool
	// redirects means that the line may feed a command its input.
	redirects bool

	variables map[string]string
	folders   []string
	// printed is the words of the last echo, which xargs may be given.
	printed []string
	gitHistory
}

func (g *gate) stop(verdict policy.Verdict, reason string) {
	if stop := (Stop{verdict, reason}); !slices.Contains(g.stops, stop) {
		g.stops = append(g.stops, stop)
	}
}

func (g *gate) ask(reason string) { g.stop(policy.Ask, reason) }

func (g *gate) reachable(argv []string) {
	commands, err := shell.Reachable(argv)
	for _, command := range commands {
		if g.exhausted() {
			break
		}
		g.note(command)
		g.command(command)
	}
	if err != nil {
		g.unreadable(err.Error())
	}
}

func (g *gate) script(source string) { g.reachable([]string{"sh", "-c", "--", source}) }

// unreadable asks, and still blocks a force push that stands in the line's plain text.
func (g *gate) unreadable(why string) {
	g.ask("what it runs cannot be told, as " + why)
	if g.skimmed {
		return
	}
	g.skimmed = true
	unquoted := strings.NewReplacer(`\n`, "\n", "\\\n", "", `\`, "", `"`, "", "'", "").Replace(strings.Join(g.line, " "))
	for piece := range strings.FieldsFuncSeq(unquoted, func(r rune) bool { return strings.ContainsRune("\n;&|()<>`", r) }) {
		words := shell.Literal(strings.Fields(piece)).Words
		if at := slices.IndexFunc(words, func(w shell.Word) bool { return programName(w) == "git" }); at >= 0 {
			g.git(words[at+1:])
		}
	}
}

func (g *gate) exhausted() bool {
	if g.depth <= shell.MaxDepth && g.judged <= MaxJudgedWords {
		return false
	}
	// The last look at the plain text gets an allowance of its own.
	g.judged = 0
	g.unreadable("it is too long, or nested too deeply")
	g.judged = MaxJudgedWords + 1
	return true
}

func (g *gate) command(command shell.Command) {
	g.depth, g.judged = g.depth+1, g.judged+len(command.Words)
	defer func() { g.depth-- }()
	if len(command.Words) == 0 || g.exhausted() {
		return
	}
	if guess, ok := g.guess(command.Words); ok {
		g.reachable(guess)
	}
	program, args := programName(command.Words[0]), command.Words[1:]
	switch {
	case command.Words[0].Has&^shell.Tilde != 0 && strings.ContainsAny(program, "$`*?[{()}\\"):
		g.unreadable("the shell computes a program's name")
		g.git(args)
	case program == "git" || program == "hub":
		g.git(args)
	case strings.HasPrefix(program, "git-"):
		g.git(slices.Concat([]shell.Word{{Text: program[len("git-"):]}}, args))
	default:
		g.publishing(program, args)
		g.uploading(program, args)
		g.launching(program, command)
	}
}

// programName is in lower case, since macOS finds a program whatever the case.
func programName(word shell.Word) string {
	return strings.ToLower(word.Text[strings.LastIndexByte(word.Text, '/')+1:])
}

// unknownWord stands for text that only the running shell has.
const unknownWord = "$" + policy.Anything

// computed reports whether the shell may turn a word into an option, or into several words.
func computed(word shell.Word) bool {
	return word.Has&(shell.Variable|shell.Substitution) != 0 ||
		word.Has&shell.Glob != 0 && (strings.Contains(word.Text, "{") || strings.HasPrefix(word.Text, "-"))
}

// note records what a command changes for those after it.
func (g *gate) note(command shell.Command) {
	assignments := command.Assignments
	switch command.Program() {
	case "export", "declare", "local", "readonly", "typeset":
		assignments = slices.Concat(assignments, command.Argv()[1:])
	case "echo", "printf":
		g.printed = strings.Fields(strings.Join(command.Argv()[1:], " "))
	case "cd", "pushd":
		g.enter(grammar{}.parse(command.Words[1:]).operand(0))
	case "env", "sudo":
		if folder, ok := (grammar{short: "CDu", long: "chdir", inOrder: true}).parse(command.Words[1:]).last("CD", "chdir"); ok {
			g.enter(folder)
		}
	}
	for _, assignment := range assignments {
		if name, value, ok := strings.Cut(assignment, "="); ok {
			g.variables[name] = value
		}
	}
}

// guess returns the words with the variables that the line itself sets filled in.
func (g *gate) guess(words []shell.Word) (argv []string, changed bool) {
	size := 0
	fill := func(name string) string {
		value, known := g.variables[name]
		if size += len(value); !known || size > shell.MaxScriptBytes {
			return policy.Anything
		}
		changed = true
		return value
	}
	for _, word := range words {
		if word.Has&shell.Variable == 0 {
			argv = append(argv, word.Text)
		} else {
			argv = append(argv, strings.Fields(os.Expand(word.Text, fill))...)
		}
	}
	g.judged += size
	return argv, changed
}
