package secret

import "strings"

// IsCredentialName reports whether an environment variable, a header, a key or a flag of that
// name holds a credential itself. GITHUB_TOKEN, X-Api-Key and --password do; TOKEN_FILE,
// MAX_OUTPUT_TOKENS and SSH_AUTH_SOCK do not.
func IsCredentialName(name string) bool {
	if !mayNameCredential(name) {
		return false
	}
	words := splitName(name)
	for len(words) > 1 && countDigits(words[len(words)-1]) == len(words[len(words)-1]) {
		words = words[:len(words)-1] // API_KEY_2
	}
	last, before := words[len(words)-1], ""
	if len(words) > 1 {
		before = words[len(words)-2]
	}
	switch last {
	case "key":
		return before != "" && !isOtherKey(before)
	case "id":
		return strings.HasSuffix(strings.Join(words, "_"), "access_key_id")
	case "pwd", "pass", "pat":
		return before != ""
	case "auth", "authorization", "cookie", "dsn":
		return !isSwitch(words[0])
	}
	return !describesCredential(last) && !isSwitch(words[0]) && namesCredential(words)
}

// mayNameCredential is a quick test that nearly all other names fail.
func mayNameCredential(name string) bool {
	var last uint32
	for i := range len(name) {
		switch last = (last<<8 | uint32(name[i]|0x20)) & 0xffffff; last {
		case 'k'<<16 | 'e'<<8 | 'y', 't'<<16 | 'o'<<8 | 'k', 'c'<<16 | 'r'<<8 | 'e', 'p'<<16 | 'a'<<8 | 's', 'p'<<16 | 'w'<<8 | 'd',
			'u'<<16 | 't'<<8 | 'h', 'o'<<16 | 'k'<<8 | 'i', 'd'<<16 | 's'<<8 | 'n':
			return true
		}
	}
	return last == 'p'<<16|'a'<<8|'t'
}

// splitName returns the words of a name in lower case, whichever way it joins them.
func splitName(name string) []string {
	lower := strings.ToLower(strings.Map(func(r rune) rune { return min(r, 0x7f) }, name))
	if len(lower) != len(name) {
		name = lower
	}
	words, start := make([]string, 0, 8), 0
	for i := 0; i <= len(name); i++ {
		gap := i == len(name) || !isAlnum(name[i])
		if gap || i > start && isUpper(name[i]) && isLower(name[i-1]) {
			if i > start {
				words = append(words, lower[start:i])
			}
			start = i
			if gap {
				start++
			}
		}
	}
	if len(words) == 0 {
		return append(words, "")
	}
	return words
}

func namesCredential(words []string) bool {
	for i, word := range words {
		for _, ending := range [...]string{"token", "secret", "password", "passwd", "passphrase", "credential", "credentials", "apikey", "secretkey", "accesskey", "privatekey", "authkey"} {
			if strings.HasSuffix(word, ending) {
				return true
			}
		}
		if word == "key" && i > 0 && (words[i-1] == "api" || words[i-1] == "private" || words[i-1] == "access") {
			return true
		}
	}
	return false
}

func isOtherKey(word string) bool {
	switch word {
	case "public", "pub", "publishable", "env", "cache", "sort", "primary", "foreign", "partition", "hot", "host", "gpg", "project", "idempotency":
		return true
	}
	return false
}

func isSwitch(word string) bool {
	switch word {
	case "no", "use", "skip", "enable", "disable", "require", "requires", "max", "min":
		return true
	}
	return false
}

// describesCredential matches the last word of a name that is about a credential.
func describesCredential(word string) bool {
	switch word {
	case "file", "path", "dir", "directory", "folder", "home", "url", "uri", "endpoint", "host", "port", "server", "name", "names", "var", "variable", "env",
		"helper", "command", "cmd", "provider", "store", "backend", "source", "stdin", "type", "mode", "method", "format", "header", "prefix",
		"limit", "count", "length", "size", "budget", "usage", "ttl", "ms", "sec", "seconds", "timeout", "expiry", "expires", "at",
		"enabled", "disabled", "required", "user", "username", "arn", "ref", "version", "region", "scope", "scopes", "go", "py", "js", "ts", "rs", "txt", "json":
		return true
	}
	return false
}
