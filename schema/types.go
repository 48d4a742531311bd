package schema

import (
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
)

// Type is a set of the kinds of value that an entry accepts.
type Type uint8

// The types. Number includes Integer.
const (
	String Type = 1 << iota
	Integer
	fraction
	Bool
	Null
	Array
	Table
	dateTime

	Number = Integer | fraction
	Any    = ^Type(0)
)

// typeNames has the wider of two overlapping types first.
var typeNames = [...]struct {
	Type
	catalogue, json, prose string
}{
	{Any, "any", "", "any value"},
	{String, "string", "string", "a string"},
	{Number, "number", "number", "a number"},
	{Integer, "integer", "integer", "a whole number"},
	{Bool, "bool", "boolean", "true or false"},
	{Array, "array", "array", "an array"},
	{Table, "table", "object", "a table"},
	{Null, "null", "null", "null"},
}

// String returns the type as a catalogue spells it.
func (t Type) String() string {
	var names []string
	for _, i := range t.parts() {
		names = append(names, typeNames[i].catalogue)
	}
	return strings.Join(names, "|")
}

// parts returns the fewest indexes into typeNames that make up t.
func (t Type) parts() []int {
	var parts []int
	for i, name := range typeNames {
		if t&name.Type == name.Type {
			parts = append(parts, i)
			t &^= name.Type
		}
	}
	return parts
}

func typeNamed(name string) Type {
	for i := range typeNames {
		if typeNames[i].catalogue == name {
			return typeNames[i].Type
		}
	}
	return 0
}

var typeOfKind = [...]Type{
	syntax.Table: Table, syntax.Array: Array, syntax.String: String, syntax.Integer: Integer,
	syntax.Float: fraction, syntax.Bool: Bool, syntax.Null: Null, syntax.DateTime: dateTime,
}

// Accepts reports whether the entry takes a value of the given kind.
func (n *Node) Accepts(kind syntax.Kind) bool { return n != nil && n.Types&typeOfKind[kind] != 0 }
