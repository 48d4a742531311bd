package schema

import "strings"

// Tags that mean the same in every catalogue.
const (
	TagPath    = "path"     // the value names a file or a folder
	TagKeyPath = "key:path" // the key does
	TagSandbox = "sandbox"  // the key shapes what the agent may do
	TagCommand = "command"  // the value names a program that the agent runs
	TagSecret  = "secret"   // the value is never shown
	TagHidden  = "hidden"   // the key or value is valid, but not offered
)

// Tags that change what Validate accepts or says.
const (
	// TagOneSpelling marks a key that the agent refuses to find beside one of its aliases.
	TagOneSpelling = "one-spelling"
	// TagOrEmptyArray marks a table for which the agent also takes [].
	TagOrEmptyArray = "or-empty-array"
	// TagDatesAreStrings, on the dot line, says that an unquoted TOML date passes for a string.
	TagDatesAreStrings = "dates-are-strings"
	// TagOpposite marks a hint whose boolean means the reverse of its replacement's.
	TagOpposite = "opposite"
	// TagNeedless marks a hint for a key that can simply be removed.
	TagNeedless = "needless"
	// TagWrap, followed by a name, marks a hint for a list whose replacement wants each string as Name(string).
	TagWrap = "wrap:"
	// TagVariables marks a table of environment variables, where a key in capitals belongs and a setting does not.
	TagVariables = "variables"
	// TagStrictEntries marks an array in a lenient table whose entries the agent refuses all the same.
	TagStrictEntries = "strict-entries"
	// TagJSON, on the dot line, makes messages speak of objects and not of tables.
	TagJSON = "json"
)

// Tags that tell completion how to read a path. Without them it may be absolute, start with ~,
// or be relative to the workspace.
const (
	TagPathFromFile = "path:from-file" // a relative path starts at the folder of the file
	TagPathAbsolute = "path:absolute"  // a relative path is not valid
	TagPathNoHome   = "path:no-home"   // ~ is not expanded
	TagPathFolder   = "path:folder"    // only a folder makes sense
	TagPathInParent = "path:in-parent" // it is relative to the enclosing key: a path, or one with TagWorkspace
	TagWorkspace    = "workspace"      // the key stands for the workspace
)

// UnderDevelopment is the Stage of a feature that is not ready for use.
const UnderDevelopment = "under-development"

// Has reports whether the entry carries a tag. The elements of [T] and the members of {T}
// carry the tags of their line.
func (n *Node) Has(tag string) bool {
	for ; n != nil; n = n.definition {
		if !strings.Contains(n.attributes, tag) {
			continue
		}
		for word, rest := cutWord(n.attributes); word != ""; word, rest = cutWord(rest) {
			if word[0] == '+' && word[1:] == tag {
				return true
			}
		}
	}
	return false
}

// Stage returns the X of the entry's own tag +stage:X, or "".
func (n *Node) Stage() string { return n.tagValue("stage:") }

func (n *Node) tagValue(prefix string) string {
	if n == nil {
		return ""
	}
	_, rest, _ := strings.Cut(n.attributes, "+"+prefix)
	value, _ := cutWord(rest)
	return value
}
