package schema

import (
	"encoding/json"
	"slices"
)

// JSONSchema returns a catalogue as an indented JSON Schema (draft 7). It forbids unknown keys,
// so that other editors mark what Validate reports.
func JSONSchema(root *Node) ([]byte, error) {
	document := export(root, nil)
	document["$schema"] = "http://json-schema.org/draft-07/schema#"
	text, err := json.MarshalIndent(document, "", "  ")
	return append(text, '\n'), err
}

type object = map[string]any

// export leaves an entry unconstrained where it recurs inside itself.
func export(n *Node, enclosing []*Node) object {
	out := object{}
	if slices.Contains(enclosing, n) {
		return out
	}
	enclosing = append(enclosing, n)
	exportAnnotations(n, out)
	if n.Types == Any {
		return out
	}
	exportType(n, out)
	exportLimits(n, out)
	if n.Elem != nil {
		out["items"] = export(n.Elem, enclosing)
	}
	if n.Types&Table != 0 {
		exportTable(n, out, enclosing)
	}
	return out
}

func exportAnnotations(n *Node, out object) {
	if n.Doc != "" {
		out["description"] = n.Doc
	}
	if n.is(flagRetired) {
		out["deprecated"] = true
	}
	if value, ok := n.Default(); ok && n.role == roleKey {
		out["default"] = value
		if n.Types != String && json.Valid([]byte(value)) {
			out["default"] = json.RawMessage(value)
		}
	}
}

func exportType(n *Node, out object) {
	var types, values []string
	for _, i := range n.Types.parts() {
		types = append(types, typeNames[i].json)
	}
	out["type"] = types
	if len(types) == 1 {
		out["type"] = types[0]
	}
	for value := range n.Values() {
		if value.Retired() != Refused {
			values = slices.AppendSeq(append(values, value.Name), value.Aliases())
		}
	}
	switch {
	case values == nil:
	case !n.IsEnum():
		out["examples"] = values
	case n.Types == String:
		out["enum"] = values
	default:
		out["if"], out["then"] = object{"type": "string"}, object{"enum": values}
	}
}

func exportLimits(n *Node, out object) {
	for _, limit := range [...]struct {
		of                 Type
		attribute, keyword string
	}{
		{Number, "min", "minimum"}, {Number, "max", "maximum"}, {Number, "above", "exclusiveMinimum"},
		{String, "maxlen", "maxLength"}, {Array, "maxitems", "maxItems"}, {Table, "maxitems", "maxProperties"},
	} {
		if value, ok := n.Attribute(limit.attribute); ok && n.Types&limit.of != 0 {
			out[limit.keyword] = json.Number(value)
		}
	}
	if pattern, ok := n.Attribute("pattern"); ok && n.Types&String != 0 {
		out["pattern"] = pattern
	}
	for t, keyword := range map[Type]string{String: "minLength", Array: "minItems", Table: "minProperties"} {
		if n.is(flagNonEmpty) && n.Types&t != 0 {
			out[keyword] = 1
		}
	}
}

func exportTable(n *Node, out object, enclosing []*Node) {
	properties := object{}
	for key := range n.Keys() {
		if key.Retired() != Refused {
			for _, name := range slices.AppendSeq([]string{key.Name}, key.Aliases()) {
				properties[name] = export(key, enclosing)
			}
		}
	}
	if len(properties) > 0 {
		out["properties"] = properties
	}
	out["additionalProperties"] = false
	if n.Rest != nil && !n.Rest.is(flagUnknown) {
		out["additionalProperties"] = export(n.Rest, enclosing)
	}
	var required []string
	for key := range n.withRole(roleKey) {
		if key.Required() {
			required = append(required, key.Name)
		}
	}
	if required != nil {
		out["required"] = required
	}
}
