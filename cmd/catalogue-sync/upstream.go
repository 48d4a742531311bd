package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/schema"
)

// A shape is what a JSON Schema allows at one place, with all its alternatives laid over each other.
type shape struct {
	// types is zero where anything is allowed.
	types  schema.Type
	values []string
	// open means that some alternative takes any string.
	open       bool
	keys       map[string]*shape
	rest, elem *shape
}

// skippedKeywords are those that we know and do not merge: prose, and limits, which agents
// do not always enforce as their schemas say.
var skippedKeywords = strings.Fields(`$schema $id $comment $defs definitions title description markdownDescription
	examples default deprecated allowTrailingCommas format pattern required not uniqueItems propertyNames
	minimum maximum exclusiveMinimum exclusiveMaximum minLength maxLength minItems maxItems minProperties maxProperties`)

var jsonTypes = map[string]schema.Type{
	"string": schema.String, "integer": schema.Integer, "number": schema.Number, "boolean": schema.Bool,
	"null": schema.Null, "array": schema.Array, "object": schema.Table,
}

type schemaReader struct {
	document any
	// following holds the references being read, so that a recursive one ends.
	following []string
}

func readSchema(text []byte) (*shape, error) {
	var r schemaReader
	if err := json.Unmarshal(text, &r.document); err != nil {
		return nil, err
	}
	root := &shape{}
	return root, r.read(root, r.document, "#")
}

// read adds what the schema at a JSON pointer allows to s.
func (r *schemaReader) read(s *shape, node any, at string) error {
	keywords, ok := node.(map[string]any)
	if _, isBool := node.(bool); !ok && !isBool {
		return fmt.Errorf("%s is not a schema", at)
	}
	for _, keyword := range slices.Sorted(maps.Keys(keywords)) {
		if err := r.readKeyword(s, keyword, keywords[keyword], at+"/"+keyword); err != nil {
			return err
		}
	}
	if slices.Contains(listOf(keywords["type"]), "string") && keywords["enum"] == nil && keywords["const"] == nil {
		s.open = true
	}
	return nil
}

func (r *schemaReader) readKeyword(s *shape, keyword string, value any, at string) error {
	switch keyword {
	case "$ref":
		return r.follow(s, fmt.Sprint(value))
	case "type":
		return s.addTypes(listOf(value), at)
	case "enum", "const":
		s.addValues(listOf(value))
	case "properties":
		return r.readProperties(s, value, at)
	case "items":
		return r.readInto(&s.elem, value, at)
	case "additionalProperties":
		if value != false {
			return r.readInto(&s.rest, value, at)
		}
	case "allOf", "anyOf", "oneOf":
		for i, branch := range listOf(value) {
			if err := r.read(s, branch, fmt.Sprint(at, "/", i)); err != nil {
				return err
			}
		}
	default:
		if !slices.Contains(skippedKeywords, keyword) {
			return fmt.Errorf("unknown keyword at %s: teach catalogue-sync what it means", at)
		}
	}
	return nil
}

func (r *schemaReader) readInto(place **shape, node any, at string) error {
	if *place == nil {
		*place = &shape{}
	}
	return r.read(*place, node, at)
}

func (r *schemaReader) readProperties(s *shape, value any, at string) error {
	properties, _ := value.(map[string]any)
	if s.keys == nil {
		s.keys = map[string]*shape{}
	}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		key := s.keys[name]
		if err := r.readInto(&key, properties[name], at+"/"+name); err != nil {
			return err
		}
		s.keys[name] = key
	}
	return nil
}

func (r *schemaReader) follow(s *shape, reference string) error {
	if slices.Contains(r.following, reference) {
		return nil
	}
	steps := strings.Split(reference, "/")
	target := r.document
	for _, step := range steps[1:] {
		members, _ := target.(map[string]any)
		target = members[step]
	}
	if steps[0] != "#" || target == nil {
		return fmt.Errorf("cannot follow the reference %s", reference)
	}
	r.following = append(r.following, reference)
	defer func() { r.following = r.following[:len(r.following)-1] }()
	return r.read(s, target, reference)
}

func (s *shape) addTypes(names []any, at string) error {
	for _, name := range names {
		known, ok := jsonTypes[fmt.Sprint(name)]
		if !ok {
			return fmt.Errorf("unknown type %v at %s", name, at)
		}
		s.types |= known
	}
	return nil
}

func (s *shape) addValues(values []any) {
	for _, value := range values {
		if word, ok := value.(string); ok && !slices.Contains(s.values, word) {
			s.types |= schema.String
			s.values = append(s.values, word)
		}
	}
}

func listOf(value any) []any {
	if list, ok := value.([]any); ok {
		return list
	}
	return []any{value}
}
