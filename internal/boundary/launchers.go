package boundary

import (
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/policy/shell"
)

// launching follows the ways of starting a command that package shell does not.
func (g *gate) launching(program string, command shell.Command) {
	args := command.Words[1:]
	switch program {
	case "xargs":
		if inner, ok := command.Unwrap(); ok {
			g.command(shell.Command{Words: slices.Concat(inner.Words, []shell.Word{{Text: unknownWord, Has: shell.Variable}})})
			if g.printed != nil {
				g.reachable(slices.Concat(inner.Argv(), g.printed))
			}
		}
	case "sh", "bash", "zsh", "dash", "ash", "ksh", "mksh":
		g.shellWithoutScript(command)
	case "fish", "csh", "tcsh", "nix-shell":
		g.scripts(grammar{short: "c", long: "command run"}.parse(args).values("c", "command run"))
	case "trap":
		g.scripts([]shell.Word{grammar{}.parse(args).operand(0)})
	case "alias":
		for _, definition := range args {
			if name, value, ok := strings.Cut(definition.Text, "="); ok && name != "" {
				g.script(value)
			}
		}
	case "npx", "pnpx", "bunx", "uvx", "corepack", "strace", "ltrace", "xcrun", "arch", "unshare", "chroot", "setpriv", "prlimit",
		"systemd-run", "fakeroot", "proxychains", "proxychains4", "torsocks", "sshpass", "ssh-agent", "dotenv", "parallel", "xvfb-run":
		g.commandAmong(args)
	default:
		g.toolRunner(program, args)
	}
}

func (g *gate) toolRunner(program string, args []shell.Word) {
	verbs := ""
	switch {
	case strings.HasPrefix(program, "python"):
		if module := slices.Index(texts(args), "-m"); module >= 0 {
			g.command(shell.Command{Words: args[module+1:]})
		}
		return
	case among(program, "npm pnpm yarn bun bundle direnv mise asdf rbenv pyenv aws-vault"):
		verbs = "exec x dlx"
	case among(program, "uv poetry pipx pipenv pdm hatch conda micromamba rustup op doppler"):
		verbs = "run"
	}
	if at := slices.IndexFunc(args, func(w shell.Word) bool { return among(w.Text, verbs) }); at >= 0 {
		g.commandAmong(args[at+1:])
	}
}

// commandAmong is for a launcher whose options we do not know: its command may start at any
// word that names a program with a gate, or a shell.
func (g *gate) commandAmong(args []shell.Word) {
	for at, word := range args {
		program, _, _ := strings.Cut(programName(word), "@")
		if program == "git" || publishers(program) != "" || among(program, "curl wget sh bash zsh env") {
			words := slices.Concat([]shell.Word{{Text: program}}, args[at+1:])
			g.command(shell.Command{Words: words})
			g.reachable(texts(words))
		}
		if g.exhausted() {
			return
		}
	}
}

func (g *gate) shellWithoutScript(command shell.Command) {
	parsed := grammar{short: "oO", inOrder: true}.parse(command.Words[1:])
	file := parsed.operand(0)
	fromInput := parsed.has("s", "") || file.Text == "" || among(file.Text, "- /dev/stdin") || strings.HasPrefix(file.Text, "<(")
	// With nothing on the line to feed it, it is an interactive shell, which is like any other program.
	if _, given := command.ShellScript(); !given && fromInput && g.redirects && !parsed.has("n", "version help") {
		g.unreadable("a shell reads commands from its input")
	} else if given && file.Text == unknownWord {
		g.unreadable("xargs gives a shell its commands")
	}
}

func (g *gate) scripts(sources []shell.Word) {
	for _, source := range sources {
		g.script(source.Text)
	}
}
