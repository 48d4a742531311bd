package syntax

import (
	"errors"
	"strconv"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

const (
	// maxTOMLNesting is the most brackets around a value, and parts of one key, that Codex 0.177.4 reads.
	maxTOMLNesting = 80
	// maxSeparators bounds what the engine builds for one expression. Strings hold separators too.
	maxSeparators = 3 * MaxValues
)

// engine is go-toml's parser with its input. It alone decides what is valid TOML.
type engine struct {
	unstable.Parser
	input []byte
}

var engines = sync.Pool{New: func() any { return new(engine) }}

// tomlParser copies what the engine reads into the tree, and adds the ranges that it leaves out.
type tomlParser struct {
	*parser
	engine     *engine
	base       int   // where the engine was last started
	table      *Node // of the current section
	tableDepth int
	brackets   int // around the value being copied
}

func parseTOML(source string) *parser {
	t := tomlParser{parser: newParser(TOML, source), engine: engines.Get().(*engine)}
	defer engines.Put(t.engine)
	t.engine.input = append(t.engine.input[:0], source...)
	lines := min(strings.Count(source, "\n"), len(source)/8)
	t.doc.mentions = make([]mention, 0, lines+lines/8+4)
	t.doc.sections = make([]section, 0, lines/3+2)
	t.table = t.doc.Root
	t.table.form = headed
	t.startSection(t.table, span(t.pos, t.pos))
	if len(source) > maxSeparators && strings.Count(source, ",")+strings.Count(source, ".") > maxSeparators {
		t.stopAtMaxValues() // before the engine builds them, as it would all at once
	}
	for !t.done() && !t.stopped {
		t.readValid()
	}
	return t.parser
}

// readValid reads expressions up to the end of the text, or through the first broken one.
func (t *tomlParser) readValid() {
	t.base = t.pos
	t.engine.Reset(t.engine.input[t.base:])
	for !t.stopped && t.engine.NextExpression() {
		t.skip()
		if expression := t.engine.Expression(); expression.Kind == unstable.KeyValue {
			t.depth = t.tableDepth
			t.copyPair(t.table, expression)
			t.endPair()
		} else {
			t.copyHeader(expression)
		}
	}
	var refusal *unstable.ParserError
	if !t.stopped && errors.As(t.engine.Error(), &refusal) {
		t.salvage(t.base+int(t.engine.Range(refusal.Highlight).Offset), refusal.Message)
	} else {
		t.skip()
	}
}

func (t *tomlParser) endPair() { t.doc.sections[len(t.doc.sections)-1].end = int32(t.pos) }

func (t *tomlParser) spanOf(node *unstable.Node) text.Span {
	start := t.base + int(node.Raw.Offset)
	return span(start, start+int(node.Raw.Length))
}

// textOf returns a node's data, as a part of the source unless it had to be decoded.
func (t *tomlParser) textOf(node *unstable.Node, where text.Span) string {
	switch written := where.Of(t.src); len(written) - len(node.Data) {
	case 0:
		return written
	case len(`""`):
		return written[1 : len(written)-1]
	default:
		return string(node.Data)
	}
}

// copyKey fills t.parts, and moves past the key and the blanks after it.
func (t *tomlParser) copyKey(part *unstable.Node) {
	t.parts = t.parts[:0]
	for ; part != nil; part = part.Next() {
		where := t.spanOf(part)
		t.parts = append(t.parts, keyPart{t.textOf(part, where), where})
		t.pos = where.End
	}
	t.limitNesting(len(t.parts))
	t.skipBlanks()
}

func (t *tomlParser) limitNesting(levels int) {
	if levels > maxTOMLNesting {
		t.stopAt("Keys or brackets nest more than " + strconv.Itoa(maxTOMLNesting) + " levels deep.")
	}
}

func (t *tomlParser) copyHeader(header *unstable.Node) {
	start, ofArray := t.pos, header.Kind == unstable.ArrayTable
	t.copyKey(header.Child())
	t.pos += len(headerClose(ofArray))
	t.openSection(span(start, t.pos), ofArray)
}

func headerClose(ofArray bool) string {
	if ofArray {
		return "]]"
	}
	return "]"
}

func (t *tomlParser) openSection(header text.Span, ofArray bool) {
	t.depth, t.tableDepth = 0, len(t.parts)
	if t.descend(len(t.parts)) {
		t.table = t.defineHeader(t.parts, header, ofArray)
	}
}

func (t *tomlParser) copyPair(table *Node, pair *unstable.Node) {
	value := pair.Value()
	t.copyKey(value.Next())
	levels := len(t.parts) - 1
	if t.descend(levels) {
		t.pos = blanksEnd(t.src, t.pos+len("="))
		t.copyValue(t.definePair(table, t.parts), value)
	}
	t.depth -= levels
}

func (t *tomlParser) copyValue(node *Node, value *unstable.Node) {
	switch value.Kind {
	case unstable.Array:
		t.copyList(node, Array, value)
	case unstable.InlineTable:
		t.copyList(node, Table, value)
	default:
		node.Span = t.spanOf(value)
		node.Kind, node.Text = scalarKind(value.Kind), t.textOf(value, node.Span)
		t.pos = node.Span.End
		t.checkRange(node)
	}
}

func (t *tomlParser) copyList(node *Node, kind Kind, list *unstable.Node) {
	node.Kind, node.Span = kind, span(t.pos, t.pos+1)
	t.brackets++
	t.limitNesting(t.brackets)
	if !t.descend(1) {
		return
	}
	t.pos++
	t.skip()
	for item := list.Child(); item != nil; item = item.Next() {
		if kind == Table {
			t.copyPair(node, item)
		} else {
			t.copyValue(t.newElement(node), item)
		}
		if t.stopped {
			return
		}
		t.skip()
		if t.accept(',') {
			t.skip()
		}
	}
	t.pos++
	node.Span.End = t.pos
	t.brackets--
	t.depth--
}

func scalarKind(kind unstable.Kind) Kind {
	switch kind {
	case unstable.String:
		return String
	case unstable.Bool:
		return Bool
	case unstable.Integer:
		return Integer
	case unstable.Float:
		return Float
	default:
		return DateTime
	}
}

// checkRange finds the numbers and dates that are well formed but cannot exist.
func (p *parser) checkRange(node *Node) {
	problem := ""
	switch node.Kind {
	case Integer:
		if _, ok := node.Int(); !ok {
			problem = "This number does not fit in 64 bits. Use a smaller one, or put it in quotes if it is text."
		}
	case Float:
		if _, err := strconv.ParseFloat(strings.ReplaceAll(node.Text, "_", ""), 64); errors.Is(err, strconv.ErrRange) {
			problem = "This number is too large. Use a smaller one, or put it in quotes if it is text."
		}
	case DateTime:
		if !isDateTime(node.Text) {
			problem = "This is not a valid date or time. Put it in quotes if it is text."
		}
	}
	if problem != "" {
		node.Kind = Invalid
		p.report(malformed(node.Span, problem))
	}
}

func isDateTime(written string) bool {
	// Codex 0.177.4 accepts a leap second, and go-toml does not.
	if hour, rest, _ := strings.Cut(written, ":"); len(rest) > 2 && strings.HasPrefix(rest[2:], ":60") {
		written = hour + ":" + rest[:2] + ":59" + rest[len("mm:ss"):]
	}
	// The types' own parsers, because toml.Unmarshal would link a decoder that nothing else needs.
	local, zoned := cutZone(written)
	spelling := []byte(local)
	return new(toml.LocalDateTime).UnmarshalText(spelling) == nil ||
		!zoned && (new(toml.LocalDate).UnmarshalText(spelling) == nil || new(toml.LocalTime).UnmarshalText(spelling) == nil)
}

// cutZone removes a valid offset from UTC.
func cutZone(written string) (local string, found bool) {
	if cut := len(written) - len("+00:00"); cut > len("2006-01-02") && (written[cut] == '+' || written[cut] == '-') {
		if new(toml.LocalTime).UnmarshalText([]byte(written[cut+1:]+":00")) == nil {
			return written[:cut], true
		}
	}
	return strings.CutSuffix(strings.ToUpper(written), "Z")
}

// tomlScalar asks the engine what written is, on its own. The kind is Invalid if it refuses.
func tomlScalar(written string) (kind Kind, content string) {
	e := engines.Get().(*engine)
	defer engines.Put(e)
	e.input = append(append(e.input[:0], "k="...), written...)
	e.Reset(e.input)
	if !e.NextExpression() || int(e.Expression().Value().Raw.Length) != len(written) {
		return Invalid, ""
	}
	value := e.Expression().Value()
	return scalarKind(value.Kind), string(value.Data)
}
