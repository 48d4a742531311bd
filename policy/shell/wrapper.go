package shell

import (
	"slices"
	"strings"
)

// wrapper is the syntax of a program that runs the rest of its arguments as a command.
type wrapper struct {
	// short and long are the options that take a value; long ones are separated by spaces.
	short, long string
	// inert are the short options with which it runs nothing.
	inert string
	// operands come between the options and the command.
	operands int
	// assigns means that NAME=value words may precede the command.
	assigns bool
}

func wrapperOf(program string) (wrapper, bool) {
	switch program {
	case "builtin", "noglob", "nocorrect", "nohup", "setsid", "busybox", "unbuffer", "chronic":
		return wrapper{}, true
	case "command":
		return wrapper{inert: "vV"}, true
	case "exec":
		return wrapper{short: "a"}, true
	case "env":
		return wrapper{short: "uCSPa", long: "unset chdir split-string argv0", assigns: true}, true
	case "sudo":
		return wrapper{short: "CDghpRrTtUu", inert: "eKlVv", assigns: true,
			long: "close-from chdir group host prompt chroot role command-timeout type other-user user"}, true
	case "doas":
		return wrapper{short: "auC"}, true
	case "timeout", "gtimeout":
		return wrapper{short: "ks", long: "kill-after signal", operands: 1}, true
	case "time":
		return wrapper{short: "fo", long: "format output"}, true
	case "nice":
		return wrapper{short: "n", long: "adjustment"}, true
	case "ionice":
		return wrapper{short: "cn", long: "class classdata", inert: "pPu"}, true
	case "stdbuf":
		return wrapper{short: "ioe", long: "input output error"}, true
	case "watch":
		return wrapper{short: "nq", long: "interval equexit"}, true
	case "flock":
		return wrapper{short: "wE", long: "timeout wait conflict-exit-code", operands: 1}, true
	case "taskset", "chrt":
		return wrapper{inert: "p", operands: 1}, true
	case "caffeinate":
		return wrapper{short: "tw"}, true
	case "xargs":
		return wrapper{short: "adEIJLnPRSs", long: "arg-file delimiter max-args max-procs max-chars process-slot-var"}, true
	}
	return wrapper{}, false
}

// Unwrap returns the command that one wrapper such as env, sudo, timeout or xargs runs. Agents
// differ in the wrappers that they see through, so callers check Program first and repeat.
func (c Command) Unwrap() (Command, bool) {
	w, ok := wrapperOf(c.Program())
	if !ok {
		return c, false
	}
	words, runs := w.skipOptions(c.Words[1:])
	words = words[min(w.operands, len(words)):]
	inner := c
	for w.assigns && len(words) > 0 && strings.Contains(words[0].Text, "=") {
		inner.Assignments = append(slices.Clip(inner.Assignments), words[0].Text)
		inner.Has |= Assignment
		words = words[1:]
	}
	if !runs || len(words) == 0 {
		return c, false
	}
	return inner.with(words), true
}

// with returns the command with other words, and the same assignments and redirections.
func (c Command) with(words []Word) Command {
	spelled := make([]string, len(words))
	for i, word := range words {
		spelled[i] = word.Text
		if word.Has == 0 {
			spelled[i] = quoteWord(word.Text, i == 0)
		}
	}
	c.Words, c.Text = words, strings.Join(spelled, " ")
	return c
}

func (w wrapper) skipOptions(words []Word) (rest []Word, runs bool) {
	for len(words) > 0 && strings.HasPrefix(words[0].Text, "-") {
		option := words[0].Text
		words = words[1:]
		if option == "--" {
			break
		}
		takesNext := false
		if name, isLong := strings.CutPrefix(option, "--"); isLong {
			takesNext = slices.Contains(strings.Fields(w.long), name)
		} else {
			if valued := strings.IndexAny(option, w.short); valued >= 0 {
				option, takesNext = option[:valued], valued == len(option)-1
			}
			if strings.ContainsAny(option, w.inert) {
				return nil, false
			}
		}
		if takesNext && len(words) > 0 {
			words = words[1:]
		}
	}
	return words, true
}
