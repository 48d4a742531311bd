package syntax

import (
	"reflect"
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

// lineWidth is the length beyond which a new array gets a line for each element.
const lineWidth = 72

func (e *editor) set(target address, value any) error {
	value = normalize(value)
	node, rest := e.nearest(target)
	switch {
	case e.current().Language == JSON && e.current().Root.Span.Empty():
		if err := e.apply(e.current().appendLines("{}")); err != nil || e.current().Root.Span.Empty() {
			return cannot("it holds no JSON object")
		}
		return e.set(target, value)
	case len(rest) == 0 && reflect.DeepEqual(node.Value(), value) && node.Kind != Invalid:
		return nil
	case len(rest) == 0 && node.form == inline:
		return e.apply(e.current().replaceValue(node, value))
	case len(rest) == 0:
		return e.replaceTable(target, value)
	case node.Kind != Table || slices.ContainsFunc(rest, func(l link) bool { return l.index >= 0 }):
		return e.wrongKind(node, Table)
	case node.form == inline || node.form == dotted && node.container().form == inline:
		return e.apply(e.current().addMember(node, rest.keys(), value)...)
	default:
		return e.apply(e.current().addToSection(node, rest.keys(), value))
	}
}

func (e *editor) wrongKind(node *Node, wanted Kind) error {
	if node.Parent == nil {
		return cannot("its top level is no %s", wanted)
	}
	return cannot("`%s` is no %s", FormatPath(e.current().Language, node.Path()), wanted)
}

// replaceTable replaces what TOML writes with headers or dotted keys.
func (e *editor) replaceTable(target address, value any) error {
	node := e.find(target)
	object, isObject := value.(Object)
	if !isObject || node.Kind != Table || node.form != headed {
		if node.KeySpan.Empty() {
			return cannot("only a table can stand here")
		}
		if err := e.remove(target); err != nil {
			return err
		}
		return e.set(target, value)
	}
	err := e.remove(mapSlice(node.Children, addressOf)...)
	for i := 0; err == nil && i < len(object); i++ {
		err = e.set(target.member(object[i].Key), object[i].Value)
	}
	return err
}

func (e *editor) appendTo(target address, values []any) error {
	array := e.find(target)
	if array != nil && array.Kind != Array && array.Kind != Invalid {
		return e.wrongKind(array, Array)
	}
	held := map[string]bool{}
	for _, element := range array.Elements() {
		held[FormatValue(JSON, element.Value())] = true
	}
	var added []any
	for _, value := range values {
		if written := FormatValue(JSON, value); !held[written] {
			held[written], added = true, append(added, value)
		}
	}
	switch {
	case !array.Is(Array):
		return e.set(target, added)
	case len(added) == 0:
		return nil
	case array.form == inline:
		return e.apply(e.current().addElements(array, added)...)
	default:
		return e.appendTables(array, added)
	}
}

func (d *Document) replaceValue(node *Node, value any) text.Edit {
	old := node.Span.Of(d.Source)
	written := FormatValue(d.Language, value)
	content, isString := value.(string)
	switch {
	case isString && d.Language == TOML && strings.HasPrefix(old, "'") && fitsSingleQuotes(content):
		written = "'" + content + "'"
	case isString:
	case startsLine(d.Source, int(node.start)) && (node.Kind != Table || strings.Contains(old, "\n") || len(node.Children) == 0):
		written = d.render(value, indentAt(d.Source, int(node.start)))
	}
	if old == "" && node.Parent != nil && !isBlank(byteAt(d.Source, node.Span.Start)) {
		written = " " + written
	}
	if old == "" {
		return insert(blanksEnd(d.Source, node.Span.Start), written)
	}
	return text.Edit{Span: node.Span, New: written}
}

// render writes a value that starts on a line with the given indentation, on several lines
// if that is usual for it.
func (d *Document) render(value any, indent string) string {
	oneLine := FormatValue(d.Language, value)
	var items []string
	switch value := normalize(value).(type) {
	case []any:
		if len(oneLine) > lineWidth {
			items = mapSlice(value, func(v any) string { return d.render(v, indent+d.indentUnit()) })
		}
	case Object:
		if d.Language == JSON {
			items = mapSlice(value, func(m Member) string { return quote(JSON, m.Key) + ": " + d.render(m.Value, indent+d.indentUnit()) })
		}
	}
	if len(items) == 0 {
		return oneLine
	}
	lead, trailing := d.eol+indent+d.indentUnit(), ""
	if d.Language == TOML {
		trailing = ","
	}
	return oneLine[:1] + lead + strings.Join(items, ","+lead) + trailing + d.eol + indent + oneLine[len(oneLine)-1:]
}

// nest wraps value in a table for each key.
func nest(keys []string, value any) any {
	for _, key := range slices.Backward(keys) {
		value = Object{{key, value}}
	}
	return value
}

// dottedKey writes the key of a new member of table, as seen from the place that holds it.
func (d *Document) dottedKey(table *Node, keys ...string) string {
	for ; table.form == dotted; table = table.Parent {
		keys = append([]string{table.Key}, keys...)
	}
	return strings.Join(mapSlice(keys, func(key string) string { return FormatKey(d.Language, key) }), ".")
}

func (d *Document) addMember(table *Node, keys []string, value any) []text.Edit {
	key, list := d.dottedKey(table, keys[0])+d.Language.pairSeparator(), table
	if table.form == dotted {
		list = table.container()
	}
	return d.addItems(list, d.lastPair(list, list), key, nest(keys[1:], value))
}

func (d *Document) addElements(array *Node, values []any) []text.Edit {
	return d.addItems(array, array.elementUpTo(array.Span.End), "", values...)
}

// lastPair returns the last pair below table that is written directly in container.
func (d *Document) lastPair(container, table *Node) *Node {
	for _, m := range slices.Backward(d.mentions) {
		if m.node.form == inline && m.node.container() == container && m.node.within(table) {
			return m.node
		}
	}
	return nil
}

// addItems writes values, each after prefix, at the end of a list, in the list's own style.
func (d *Document) addItems(list, last *Node, prefix string, values ...any) []text.Edit {
	if last == nil {
		return []text.Edit{d.fillList(list, prefix, values)}
	}
	if !startsLine(d.Source, int(last.start)) {
		return []text.Edit{insert(last.Span.End, ", "+d.itemsOnOneLine(prefix, values))}
	}
	lines := d.itemsOnLines(prefix, values, indentAt(d.Source, int(last.start)))
	end := d.afterItem(last)
	if comment, ok := d.commentBeside(last); ok {
		end = comment.End
	}
	switch comma := d.commaAfter(last); {
	case !isLineEnd(byteAt(d.Source, blanksEnd(d.Source, end))) || comma > end:
		return []text.Edit{insert(last.Span.End, ","+lines)}
	case comma >= 0:
		return []text.Edit{insert(end, lines+",")}
	default:
		return []text.Edit{insert(last.Span.End, ","), insert(end, lines)}
	}
}

func (d *Document) itemsOnOneLine(prefix string, values []any) string {
	return strings.Join(mapSlice(values, func(v any) string { return prefix + FormatValue(d.Language, v) }), ", ")
}

func (d *Document) itemsOnLines(prefix string, values []any, indent string) string {
	return strings.Join(mapSlice(values, func(v any) string { return d.eol + indent + prefix + d.render(v, indent) }), ",")
}

// fillList writes the first items of an empty list, after any comments in it.
func (d *Document) fillList(list *Node, prefix string, values []any) text.Edit {
	inside := span(list.Span.Start+1, max(list.Span.Start+1, list.Span.End-1))
	spread := strings.Contains(inside.Of(d.Source), "\n") || d.Language == JSON && list.Kind == Table && startsLine(d.Source, int(list.start))
	inside.Start += len(strings.TrimRight(inside.Of(d.Source), " \t\r\n"))
	switch indent := indentAt(d.Source, list.Span.Start); {
	case spread:
		return text.Edit{Span: inside, New: d.itemsOnLines(prefix, values, indent+d.indentUnit()) + d.eol + indent}
	case list.Kind == Table:
		return text.Edit{Span: inside, New: " " + d.itemsOnOneLine(prefix, values) + " "}
	default:
		return text.Edit{Span: inside, New: d.itemsOnOneLine(prefix, values)}
	}
}

// appendLines writes lines at the end of the text, which keeps or lacks its final line break.
func (d *Document) appendLines(lines string) text.Edit {
	if end := len(d.Source); end > textStart(d.Source) && d.Source[end-1] != '\n' {
		return insert(end, d.eol+lines)
	}
	return insert(len(d.Source), lines+d.eol)
}
