package shell

import (
	"slices"
	"strings"
)

// ShellScript returns the script that the command hands to a shell with -c.
func (c Command) ShellScript() (string, bool) {
	switch c.Program() {
	case "sh", "bash", "zsh", "dash", "ash", "ksh", "mksh":
	default:
		return "", false
	}
	runs, at := false, 1
	for ; at < len(c.Words); at++ {
		flag := c.Words[at].Text
		if flag == "--" || flag == "-" {
			at++
			break
		}
		if !strings.HasPrefix(flag, "-") && !strings.HasPrefix(flag, "+") {
			break
		}
		if flag == "--rcfile" || flag == "--init-file" {
			at++
		} else if !strings.HasPrefix(flag, "--") {
			runs = runs || strings.Contains(flag, "c")
			at += strings.Count(flag, "o") + strings.Count(flag, "O")
		}
	}
	if !runs || at >= len(c.Words) {
		return "", false
	}
	return c.Words[at].Text, true
}

// innerScript returns the text that the command has read as a command line.
func (c Command) innerScript() (string, bool) {
	switch argv := c.Argv(); c.Program() {
	case "eval":
		return strings.Join(argv[1:], " "), true
	case "watch":
		if inner, ok := c.Unwrap(); ok {
			return strings.Join(inner.Argv(), " "), true
		}
	case "env":
		if value, rest, ok := optionValue(argv, "-S", "--split-string"); ok {
			return "env " + value + " " + Quote(rest), true
		}
	case "su", "runuser", "flock", "script":
		value, _, ok := optionValue(argv, "-c", "--command")
		return value, ok
	}
	return c.ShellScript()
}

// optionValue finds an option's value, joined to it or not, and the arguments after it.
func optionValue(argv []string, short, long string) (value string, rest []string, ok bool) {
	for i, arg := range argv {
		if (arg == short || arg == long) && i+1 < len(argv) {
			return argv[i+1], argv[i+2:], true
		}
		for _, prefix := range [...]string{short, long + "="} {
			if value, ok := strings.CutPrefix(arg, prefix); ok {
				return value, argv[i+1:], true
			}
		}
	}
	return "", nil, false
}

// MaxReachable bounds the commands that Reachable returns.
const MaxReachable = 1 << 16

// Reachable returns every command that argv can be seen to start: itself, what its wrappers and
// find -exec run, and the commands of nested shells and eval, each after the one that starts it.
// With an error, part of the line could not be read, and the commands are those of the rest.
func Reachable(argv []string) ([]Command, error) {
	var s search
	s.follow(Literal(argv), 0)
	return s.found, s.err
}

type search struct {
	found []Command
	err   error
}

func (s *search) follow(command Command, depth int) {
	if depth > MaxDepth || len(s.found) == MaxReachable {
		s.err = ErrTooDeep
		return
	}
	s.found = append(s.found, command)
	inner := command.findActions()
	if source, ok := command.innerScript(); ok {
		script, err := Parse(source)
		inner = script.Commands
		if err != nil {
			s.err = err
		}
	}
	if wrapped, ok := command.Unwrap(); ok && (len(inner) != 1 || !slices.Equal(inner[0].Words, wrapped.Words)) {
		inner = append(inner, wrapped)
	}
	for _, next := range inner {
		s.follow(next, depth+1)
	}
}

// findActions returns the commands of find's -exec and its kin.
func (c Command) findActions() (actions []Command) {
	if c.Program() != "find" {
		return nil
	}
	for at := 1; at < len(c.Words); at++ {
		switch c.Words[at].Text {
		case "-exec", "-execdir", "-ok", "-okdir":
			words := c.Words[at+1:]
			if end := slices.IndexFunc(words, func(w Word) bool { return w.Text == ";" || w.Text == "+" }); end >= 0 {
				words = words[:end]
			}
			actions = append(actions, c.with(words))
			at += len(words)
		}
	}
	return actions
}
