package codex

import (
	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/policy/format"
)

// profileNameAt returns the permission profile that a node defines or names, or "".
func profileNameAt(node *syntax.Node) string {
	switch keys := node.Path(); {
	case len(keys) == 2 && (keys[0] == permissionsKey || keys[0] == allowedProfilesKey):
		return node.Key
	case len(keys) == 1 && keys[0] == selectorKey, len(keys) == 3 && keys[0] == permissionsKey && keys[2] == "extends":
		return node.AsString()
	}
	return ""
}

// providerNameAt returns the model provider that a node defines or names, or "".
func providerNameAt(node *syntax.Node) string {
	switch keys := node.Path(); {
	case len(keys) == 2 && keys[0] == "model_providers":
		return node.Key
	case len(keys) == 1 && keys[0] == "model_provider":
		return node.AsString()
	}
	return ""
}

// References finds a permission profile or a model provider in every layer, applied or not.
func (l *loader) References(_ *format.Layer, node *syntax.Node) (definitions, uses []policy.Origin) {
	nameAt, table := profileNameAt, permissionsKey
	if nameAt(node) == "" {
		nameAt, table = providerNameAt, "model_providers"
	}
	name := nameAt(node)
	if name == "" {
		return nil, nil
	}
	for _, layer := range l.layers {
		root := layer.Root()
		if definition := root.Get(table, name); definition != nil {
			definitions = append(definitions, layer.AtKey(definition))
		}
		candidates := []*syntax.Node{root.Get(selectorKey), root.Get("model_provider")}
		for _, profile := range root.Get(permissionsKey).Members() {
			candidates = append(candidates, profile.Get("extends"))
		}
		for _, candidate := range candidates {
			if nameAt(candidate) == name {
				uses = append(uses, layer.At(candidate))
			}
		}
		if allowed := root.Get(allowedProfilesKey, name); nameAt(allowed) == name {
			uses = append(uses, layer.AtKey(allowed))
		}
	}
	return definitions, uses
}
