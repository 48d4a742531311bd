package git

import (
	"context"
	"slices"
	"strings"
)

// Config is git's settings. A key's section and last part are in lower case.
type Config map[string][]string

// Config returns the settings of every file that applies, with includes followed.
func (r Repository) Config(ctx context.Context) (Config, error) {
	listing, err := r.Run(ctx, nil, "config", "--list", "-z")
	config := Config{}
	for _, entry := range Fields(listing) {
		key, value, assigned := strings.Cut(entry, "\n")
		if !assigned {
			value = "true"
		}
		config.Add(key, value)
	}
	return config, err
}

// Add gives a key one more value, whatever the case that git ignores in it.
func (c Config) Add(key, value string) {
	first, last := strings.IndexByte(key, '.')+1, strings.LastIndexByte(key, '.')+1
	key = strings.ToLower(key[:first]) + key[first:last] + strings.ToLower(key[last:])
	c[key] = append(slices.Clip(c[key]), value)
}

// Get returns a key's last value, or "".
func (c Config) Get(key string) string {
	if values := c[key]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Bool returns a key's last value as git reads a switch.
func (c Config) Bool(key string, unset bool) bool {
	if c[key] == nil {
		return unset
	}
	return !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(c.Get(key)))
}

// BranchName returns a branch's short name, from any of the spellings that git takes for it.
func BranchName(ref string) string {
	return strings.TrimPrefix(strings.TrimPrefix(ref, "refs/"), "heads/")
}

// Fields splits the output of a command that was given -z.
func Fields(output []byte) []string {
	if len(output) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(output), "\x00"), "\x00")
}
