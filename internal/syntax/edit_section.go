package syntax

import (
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

// addToSection adds keys below a TOML table that is not written in braces.
func (d *Document) addToSection(table *Node, keys []string, value any) text.Edit {
	object, isObject := value.(Object)
	switch {
	case table.form == dotted:
		return d.pairAfter(d.lastPair(table.container(), table), d.dottedKey(table, keys...), value)
	case isObject:
		return d.sectionsAfter(table, d.renderSections(slices.Concat(table.Path(), keys), object, false))
	case len(keys) > 1 || table.form == implied:
		last := len(keys) - 1
		return d.addToSection(table, keys[:last], Object{{keys[last], value}})
	}
	key := FormatKey(TOML, keys[0])
	if last := d.lastPair(table, table); last != nil {
		return d.pairAfter(last, key, value)
	}
	if table != d.Root {
		return d.pairAfter(table, key, value)
	}
	line := key + " = " + d.render(value, "")
	if len(d.sections) == 1 {
		return d.appendLines(line)
	}
	return insert(d.blockStart(int(d.sections[1].start)), line+strings.Repeat(d.eol, 2))
}

// pairAfter writes a pair on the line after a pair or a header, with the same indentation.
func (d *Document) pairAfter(previous *Node, key string, value any) text.Edit {
	indent := indentAt(d.Source, int(previous.start))
	return insert(lineEnd(d.Source, previous.Span.End), d.eol+indent+key+" = "+d.render(value, indent))
}

// sectionsAfter writes new sections after the last one of table.
func (d *Document) sectionsAfter(table *Node, sections []string) text.Edit {
	eol := d.eol
	lines := strings.Join(sections, eol+eol)
	for i, s := range slices.Backward(d.sections[:len(d.sections)-1]) {
		if next := d.sections[i+1]; next.table.within(table) {
			break
		} else if s.table.within(table) && table != d.Root {
			end := len(strings.TrimRight(d.Source[:d.blockStart(int(next.start))], " \t\r\n"))
			return insert(lineEnd(d.Source, end), eol+eol+lines)
		}
	}
	body := d.Source[textStart(d.Source):]
	if strings.TrimSpace(body) != "" && !strings.HasSuffix(body, eol+eol) {
		lines = eol + lines
	}
	return d.appendLines(lines)
}

// renderSections writes a table under a header, and the tables in it under theirs.
func (d *Document) renderSections(path []string, table Object, ofArray bool) []string {
	header := "[" + FormatPath(TOML, path) + "]"
	if ofArray {
		header = "[" + header + "]"
	}
	own, below := header, []string(nil)
	for _, member := range table {
		if inner, ok := member.Value.(Object); ok {
			below = append(below, d.renderSections(append(slices.Clip(path), member.Key), inner, false)...)
		} else {
			own += d.eol + FormatKey(TOML, member.Key) + " = " + d.render(member.Value, "")
		}
	}
	if own == header && len(below) > 0 && !ofArray {
		return below
	}
	return append([]string{own}, below...)
}

func (e *editor) appendTables(array *Node, values []any) error {
	var sections []string
	for _, value := range values {
		table, ok := value.(Object)
		if !ok {
			return cannot("`%s` holds only tables", FormatPath(TOML, array.Path()))
		}
		sections = append(sections, e.current().renderSections(array.Path(), table, true)...)
	}
	return e.apply(e.current().sectionsAfter(array, sections))
}
