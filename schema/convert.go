package schema

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
)

// convert returns what a value of the wrong type evidently means where entry describes it, or nil.
func (v *validator) convert(entry *Node, value *syntax.Node) any {
	if entry.Accepts(value.Kind) || value.Kind == syntax.Table || value.Kind == syntax.Array || value.Kind == syntax.Null {
		return nil
	}
	truth, isTruth := truthOf(value.Text)
	number, notNumber := strconv.Atoi(value.Text)
	switch words := offeredNames(entry.Values(), ""); {
	case entry.Types&Integer != 0 && notNumber == nil:
		return number
	case entry.Types&Bool != 0 && isTruth:
		return truth
	case entry.Types&Array != 0 && entry.Elem != nil && v.fits(entry.Elem, value):
		return elementsFor(entry, value)
	case entry.Types&String != 0 && !entry.is(flagHasValues):
		return value.Text
	case entry.Types&String != 0 && len(words) == 1 && value.IsTrue():
		return words[0]
	case isTruth && entry.Key("enabled").Accepts(syntax.Bool):
		return syntax.Object{{Key: "enabled", Value: truth}}
	}
	return nil
}

func truthOf(word string) (truth, ok bool) {
	switch strings.ToLower(word) {
	case "true", "yes", "on", "enabled", "allow", "1":
		return true, true
	case "false", "no", "off", "disabled", "restricted", "deny", "0":
		return false, true
	}
	return false, false
}

// elementsFor splits a command line into its words, unless that would take a shell.
func elementsFor(entry *Node, value *syntax.Node) any {
	switch {
	case !entry.Has(TagCommand) && entry.Name != "args":
		return []any{value.Value()}
	case strings.ContainsAny(value.Text, `"'\$&|;<>`):
		return nil
	}
	return strings.Fields(value.Text)
}

func wrapEach(name string, list *syntax.Node) []string {
	wrapped := make([]string, len(list.Children))
	for i, element := range list.Children {
		if wrapped[i] = element.Text; !strings.HasSuffix(element.Text, ")") {
			wrapped[i] = name + "(" + element.Text + ")"
		}
	}
	return wrapped
}

// adviseParts finds a place for each member of a table that should not be there, as for
// [sandbox] mode, which is sandbox_mode. It gives up unless all have one.
func (v *validator) adviseParts(p *Problem) {
	table := p.Value
	if len(table.Members()) == 0 || insideArray(table) {
		return
	}
	around := Lookup(v.root, table.Parent)
	parts := make([]Part, 0, len(table.Children))
	for _, member := range table.Children {
		var place []string
		if key := around.keyLike(table.Key + member.Key); key != nil && v.fits(key, member) {
			place = []string{key.Name}
		} else if key := around.Key(member.Key); key != nil && v.fits(key, member) {
			place = []string{member.Key}
		} else if isCompound(member.Key) {
			place = v.placeBelow(around, member)
		}
		if place == nil {
			return
		}
		parts = append(parts, Part{member, append(table.Parent.Path(), place...)})
	}
	p.Parts = parts
}

// adviseQuotes recognises a name with dots, such as a host, that TOML has split into tables.
func (v *validator) adviseQuotes(p *Problem) {
	if p.Value.Kind != syntax.Table || p.Entry.role != roleRest || v.isJSON() || insideArray(p.Value) {
		return
	}
	var parts []Part
	for pending := slices.Clone(p.Value.Children); len(pending) > 0; pending = pending[1:] {
		switch member := pending[0]; {
		case member.Kind == syntax.Table:
			pending = append(pending, member.Children...)
		case !v.fits(p.Entry, member) || member.Parent.Span != member.Parent.KeySpan:
			return
		default:
			base := p.Value.Parent.Path()
			parts = append(parts, Part{member, append(base, strings.Join(member.Path()[len(base):], "."))})
		}
	}
	p.Parts = parts
}
