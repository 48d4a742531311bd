package boundary

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/git"
	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/policy/shell"
)

// Repository is what git's commands depend on besides their arguments.
type Repository struct {
	// Branch is "" if none is checked out.
	Branch string
	Config git.Config
}

// Inspector describes the repository that git finds from a folder, or the one at gitDir if that is
// not "". The folder is relative to the workspace, or starts with / or ~.
type Inspector func(folder, gitDir string) (Repository, error)

// maxPossibilities bounds the folders, and the repositories, that are considered for one line.
const maxPossibilities = 16

// maxSettings bounds the git settings that one line makes.
const maxSettings = 32

// gitHistory is what a line's earlier commands may have done to its repositories.
type gitHistory struct {
	// lost means that the folder or git's settings can no longer be told.
	lost       bool
	branches   []string
	configured []setting
	inspected  map[[2]string]Repository
}

type setting struct{ key, value string }

func (g *gate) enter(folder shell.Word) {
	if computed(folder) || folder.Text == "" || folder.Text == "-" || 2*len(g.folders) > maxPossibilities {
		g.lost = true
		return
	}
	for _, from := range g.folders {
		g.folders = append(g.folders, joinFolder(from, folder.Text))
	}
}

func joinFolder(from, to string) string {
	if path.IsAbs(to) || strings.HasPrefix(to, "~") {
		return to
	}
	return path.Join(from, to)
}

// gitCall is one use of git: the options before its subcommand, and the words after it.
type gitCall struct {
	*gate
	global arguments
	args   []shell.Word
}

func (g *gate) git(words []shell.Word) {
	global := grammar{short: "Cc", long: "git-dir work-tree namespace super-prefix config-env attr-source", inOrder: true}.parse(words)
	if len(global.operands) == 0 || global.operand(1).Text == "--help" {
		return
	}
	call := gitCall{g, global, global.operands[1:]}
	subcommand := global.operands[0]
	if computed(subcommand) || global.uncertain {
		g.unreadable("the shell computes git's subcommand")
	}
	if !call.builtIn(subcommand.Text) {
		call.alias(subcommand.Text, words[:len(words)-len(global.operands)])
	}
}

// builtIn returns false for a name that may be an alias.
func (c gitCall) builtIn(subcommand string) bool {
	switch subcommand {
	case "push", "send-pack", "http-push":
		c.push()
	case "subtree":
		if operands := (grammar{short: "Pm", long: "prefix message"}).parse(c.args).operands; len(operands) > 0 && operands[0].Text == "push" {
			c.args = operands[1:]
			c.push()
		}
	case "reset":
		if parsed := (grammar{long: "pathspec-from-file"}).parse(c.args); parsed.has("", "hard") {
			c.ask("`git reset --hard` discards uncommitted work")
		} else if parsed.uncertain && !parsed.has("", "soft mixed keep") {
			c.ask("the shell computes the arguments of `git reset`, which may discard uncommitted work")
		}
	case "clean":
		c.clean()
	case "checkout", "switch", "branch", "symbolic-ref", "rebase":
		c.noteBranches(subcommand)
	case "config":
		c.noteSetting()
	case "submodule", "bisect":
		if at := slices.IndexFunc(c.args, func(w shell.Word) bool { return among(w.Text, "foreach run") }); at >= 0 {
			c.lost = c.lost || subcommand == "submodule"
			c.script(strings.Join(texts(grammar{inOrder: true}.parse(c.args[at+1:]).operands), " "))
		}
	default:
		return among(subcommand, "add commit diff fetch grep log ls-files merge pull restore rev-parse show stash status tag")
	}
	return true
}

func (c gitCall) clean() {
	parsed := grammar{short: "e", long: "exclude"}.parse(c.args)
	if isDryRun(parsed) {
		return
	}
	deletes := parsed.has("fi", "force interactive") || parsed.uncertain
	if !deletes {
		repositories, certain := c.repositories()
		deletes = !certain || slices.ContainsFunc(repositories, func(r Repository) bool { return !r.Config.Bool("clean.requireforce", true) })
	}
	if deletes {
		c.ask("`git clean` deletes untracked files for good")
	}
}

func isDryRun(parsed arguments) bool {
	return parsed.has("n", "dry-run") && !parsed.has("", "no-dry-run") && !parsed.uncertain
}

func (c gitCall) noteBranches(subcommand string) {
	parsed := grammar{short: "bBcCx", long: "orphan create force-create exec"}.parse(c.args)
	c.scripts(parsed.values("x", "exec"))
	named := parsed.values("bBcC", "orphan create force-create")
	switch {
	case subcommand == "rebase":
		named = parsed.operands[min(1, len(parsed.operands)):]
	case subcommand == "branch" && !parsed.has("mM", "move"):
		return
	case named == nil:
		named = parsed.operands
	}
	for _, branch := range named {
		c.lost = c.lost || computed(branch) || branch.Text == "-" || strings.HasPrefix(branch.Text, "@{")
		if name := path.Base(branch.Text); isMain(name) && !slices.Contains(c.branches, name) {
			c.branches = append(c.branches, name)
		}
	}
}

func (c gitCall) noteSetting() {
	operands := grammar{short: "f", long: "file type comment"}.parse(c.args).operands
	if len(operands) > 0 && operands[0].Text == "set" {
		operands = operands[1:]
	}
	if len(operands) >= 2 {
		c.configured = append(c.configured, c.setting(operands[0], operands[1])...)
	}
}

// setting returns a setting that the line makes, if the gates depend on it.
func (c gitCall) setting(key, value shell.Word) []setting {
	section, _, _ := strings.Cut(strings.ToLower(key.Text), ".")
	if !among(section, "alias remote branch push clean help") {
		c.lost = c.lost || strings.HasPrefix(section, "include") || strings.ContainsAny(section, "$`")
		return nil
	}
	c.lost = c.lost || computed(key) || computed(value)
	return []setting{{key.Text, value.Text}}
}

// settings returns what the line lays over git's config files, lowest first.
func (c gitCall) settings() []setting {
	settings := slices.Clone(c.configured)
	for i := 0; c.variables["GIT_CONFIG_KEY_"+strconv.Itoa(i)] != ""; i++ {
		key, value := c.variables["GIT_CONFIG_KEY_"+strconv.Itoa(i)], c.variables["GIT_CONFIG_VALUE_"+strconv.Itoa(i)]
		settings = append(settings, c.setting(shell.Word{Text: key}, shell.Word{Text: value})...)
	}
	for _, given := range c.global.options {
		key, value, assigns := strings.Cut(given.value.Text, "=")
		switch has := given.value.Has; {
		case given.is("", "config-env"):
			settings = append(settings, c.setting(shell.Word{Text: key}, shell.Word{Text: c.variables[value], Has: shell.Variable})...)
		case given.is("c", "") && assigns:
			settings = append(settings, c.setting(shell.Word{Text: key}, shell.Word{Text: value, Has: has})...)
		case given.is("c", ""):
			settings = append(settings, c.setting(given.value, shell.Word{Text: "true"})...)
		}
	}
	c.judged += len(settings)
	if len(settings) > maxSettings {
		c.lost, settings = true, settings[len(settings)-maxSettings:]
	}
	return settings
}

// repositories returns each repository that the call may work in, as the line has changed it.
func (c gitCall) repositories() (found []Repository, certain bool) {
	if c.exhausted() {
		return nil, false
	}
	settings := c.settings()
	gitDir, given := c.global.last("", "git-dir")
	if !given {
		gitDir.Text = c.variables["GIT_DIR"]
	}
	certain = !computed(gitDir) && !strings.ContainsAny(gitDir.Text, "$`")
	for _, name := range []string{"GIT_CONFIG_PARAMETERS", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"} {
		certain = certain && (c.variables[name] == "" || c.variables[name] == "/dev/null")
	}
	for _, folder := range c.folders {
		for _, step := range c.global.values("C", "") {
			folder, certain = joinFolder(folder, step.Text), certain && !computed(step)
		}
		repository, ok := c.inspectOnce(folder, gitDir.Text)
		config := git.Config{}
		maps.Copy(config, repository.Config)
		for _, one := range settings {
			config.Add(one.key, one.value)
		}
		c.judged += 4 * (len(settings) + len(config)) // a setting costs about as much as four words
		for _, branch := range append([]string{repository.Branch}, c.branches...) {
			found, certain = append(found, Repository{branch, config}), certain && ok
		}
	}
	return found, certain && !c.lost
}

func (g *gate) inspectOnce(folder, gitDir string) (Repository, bool) {
	key := [2]string{folder, gitDir}
	if known, ok := g.inspected[key]; ok || len(g.inspected) == maxPossibilities {
		return known, ok
	}
	repository, err := g.inspect(folder, gitDir)
	if err != nil {
		g.lost = true
	}
	if g.inspected == nil {
		g.inspected = map[[2]string]Repository{}
	}
	g.inspected[key] = repository
	return repository, true
}

// alias judges what a name stands for in git's config. Options are the words before the name.
func (c gitCall) alias(name string, options []shell.Word) {
	repositories, certain := c.repositories()
	var meanings []string
	for _, repository := range repositories {
		meaning := repository.Config.Get("alias." + strings.ToLower(name))
		if meaning == "" && !among(repository.Config.Get("help.autocorrect"), "0 never false show") && repository.Config["help.autocorrect"] != nil {
			meaning = text.Nearest(name, []string{"push", "reset", "clean"})
		}
		if meaning != "" && !slices.Contains(meanings, meaning) {
			meanings = append(meanings, meaning)
		}
	}
	if !certain && (meanings != nil || slices.ContainsFunc(c.line, func(arg string) bool { return strings.Contains(strings.ToLower(arg), "alias.") })) {
		c.unreadable("a git alias is set in a way that cannot be followed")
	}
	for _, meaning := range meanings {
		c.expand(meaning, options)
	}
}

func (c gitCall) expand(meaning string, options []shell.Word) {
	if source, ok := strings.CutPrefix(meaning, "!"); ok {
		// Git hands its -c options on to the alias's own commands.
		before := c.configured
		c.configured = c.settings()
		c.variables["@"] = strings.Join(texts(c.args), " ")
		c.script(source + " " + shell.Quote(texts(c.args)))
		c.configured = before
		return
	}
	script, err := shell.Parse("git " + meaning)
	if err != nil || len(script.Commands) != 1 {
		script.Commands = []shell.Command{shell.Literal(strings.Fields("git " + meaning))}
	}
	words := script.Commands[0].Words
	c.command(shell.Command{Words: slices.Concat(words[:1], options, words[1:], c.args)})
}
