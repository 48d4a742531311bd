package codex

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/files"
	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/policy/codex/rules"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// Complete suggests the names that the layers define, and this project's path as a trust key.
func (l *loader) Complete(layer *format.Layer, keys []string, onKey bool, _ string) []format.Suggestion {
	at := func(wanted ...string) bool { return slices.Equal(keys, wanted) }
	switch {
	case !onKey && at(selectorKey), onKey && at(allowedProfilesKey):
		return l.profileSuggestions("")
	case !onKey && len(keys) == 3 && at(permissionsKey, keys[1], "extends"):
		return l.profileSuggestions(keys[1])
	case !onKey && at("model_provider"):
		return suggestKeys(l.config.Get("model_providers"), "name")
	case onKey && at("projects") && format.OnDisk(l.Dir):
		key := files.Native(l.project.trustKey(l.Dir))
		if layer.Root().Get("projects", key) == nil {
			return []format.Suggestion{{Text: key, Detail: "this project"}}
		}
	case onKey && (at(permissionsKey) || at("mcp_servers")):
		return slices.DeleteFunc(suggestKeys(l.config.Get(keys[0]), "description"), func(s format.Suggestion) bool {
			return layer.Root().Get(keys[0], s.Text) != nil
		})
	}
	return nil
}

// profileSuggestions lists the defined profiles, less those that heir cannot extend without a cycle.
func (l *loader) profileSuggestions(heir string) []format.Suggestion {
	return slices.DeleteFunc(suggestKeys(l.definedProfiles, "description"), func(s format.Suggestion) bool {
		chain, _ := l.profileChain(s.Text, nil)
		return slices.Contains(chain, l.definedProfiles.Get(heir))
	})
}

func suggestKeys(table *syntax.Node, detailKey string) []format.Suggestion {
	var suggestions []format.Suggestion
	for _, member := range table.Members() {
		suggestions = append(suggestions, format.Suggestion{Text: member.Key, Detail: cmp.Or(member.Get(detailKey).AsString(), "defined in your config")})
	}
	return suggestions
}

// CompleteText suggests functions, arguments and their values in a rules file.
func (l *loader) CompleteText(layer *format.Layer, offset int) (text.Span, []format.Suggestion) {
	span, words := rules.Complete(layer.File.Text, offset)
	suggestions := make([]format.Suggestion, len(words))
	for i, word := range words {
		suggestions[i] = format.Suggestion{Text: word.Text, Detail: word.Doc, Partial: strings.HasSuffix(word.Text, "(") || strings.HasSuffix(word.Text, "= ")}
	}
	return span, suggestions
}
