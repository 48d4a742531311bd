package seatbelt

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/text"
	"github.com/sbx-ls/sbx-ls/policy"
)

// filter is an SBPL filter: one line of code, or a combinator with its parts.
type filter struct {
	code  string
	parts []filter
	// note and origin become the comment above it.
	note   string
	origin policy.Origin
	// bytes is the size of the parameter values in it.
	bytes int
}

func combine(combinator string, parts ...filter) filter {
	if len(parts) == 1 {
		return parts[0]
	}
	f := filter{code: combinator, parts: parts}
	for _, part := range parts {
		f.bytes += part.bytes
	}
	return f
}

func allOf(parts ...filter) filter { return combine("require-all", parts...) }
func anyOf(parts ...filter) filter { return combine("require-any", parts...) }

func not(f filter) filter {
	if f.parts != nil {
		return filter{code: "require-not", parts: []filter{f}, bytes: f.bytes}
	}
	f.code = "(require-not " + f.code + ")"
	return f
}

func (f filter) noted(note string, origin policy.Origin) filter {
	f.note, f.origin = note, origin
	return f
}

// fixed makes one filter for each word. The words are ours, and need no escaping.
func fixed(test, prefix, words string) (filters []filter) {
	for word := range strings.FieldsSeq(words) {
		filters = append(filters, filter{code: "(" + test + ` "` + prefix + word + `")`})
	}
	return filters
}

// param returns the name of the parameter that holds value, numbered within its family.
func (g *generator) param(family, value string) string {
	key := Param{family, value}
	name, ok := g.names[key]
	if !ok {
		name = family + "_" + strconv.Itoa(g.counts[family])
		g.counts[family]++
		g.paramBytes += len(value)
		g.names[key] = name
		g.params = append(g.params, Param{name, value})
	}
	if strings.Contains(value, "\x00") {
		g.refuse(fmt.Sprintf("%q holds a NUL character", value), policy.Origin{})
	}
	return name
}

// test is the filter that applies a test such as subpath to a value from a config.
func (g *generator) test(test, family, value string) filter {
	return filter{code: "(" + test + ` (param "` + g.param(family, value) + `"))`, bytes: len(value)}
}

func (g *generator) code(code string) {
	g.text.WriteString(code)
	g.annotated.WriteString(code)
}

// comment writes one line. Whatever could end the line or disguise it is escaped.
func (g *generator) comment(lead, remark string) {
	g.annotated.WriteString(lead + text.Printable(remark) + "\n")
}

func (g *generator) section(title string) { g.comment("\n;;; ", title) }

func (g *generator) remark(remark string, origin policy.Origin) {
	g.comment("; ", located(g.policy, remark, origin))
}

// unfiltered prints a rule that matches everything. Such a rule must precede the filtered ones
// for its operations: whether it would override them is not known.
func (g *generator) unfiltered(head string) { g.code("(" + g.tagged(head) + ")\n") }

func (g *generator) tagged(head string) string {
	if g.LogTag != "" && strings.HasPrefix(head, "deny") {
		return head + ` (with message "` + g.LogTag + `")`
	}
	return head
}

// clause prints a rule that matches any of the filters, split to fit Seatbelt's limit. With no
// filters it prints nothing, because a rule without any would match everything.
func (g *generator) clause(head string, alternatives ...filter) {
	filters := flatten(alternatives)
	for len(filters) > 0 && !g.overflows() {
		count, size := 1, filters[0].bytes
		if size > MaxPatternBytes {
			g.refuse(fmt.Sprintf("one rule needs %d bytes of patterns, and the limit is %d; shorten or split it",
				size, MaxPatternBytes), filters[0].origin)
		}
		for ; count < len(filters) && size+filters[count].bytes <= MaxPatternBytes; count++ {
			size += filters[count].bytes
		}
		if only := filters[0]; count == 1 && only.parts == nil && only.note == "" {
			g.code("(" + g.tagged(head) + " " + only.code + ")")
		} else {
			g.form(filter{code: g.tagged(head), parts: filters[:count]}, "")
		}
		g.code("\n")
		filters = filters[count:]
	}
}

// flatten opens each require-any, since the filters of a rule are alternatives already.
func flatten(alternatives []filter) (flat []filter) {
	for _, f := range alternatives {
		if f.code != "require-any" {
			flat = append(flat, f)
			continue
		}
		flat = append(append(flat, f.parts[0].noted(f.note, f.origin)), f.parts[1:]...)
	}
	return flat
}

func (g *generator) form(f filter, indent string) {
	if f.note != "" {
		g.comment(indent+"; ", located(g.policy, f.note, f.origin))
	}
	if f.parts == nil {
		g.code(indent + f.code)
		return
	}
	g.code(indent + "(" + f.code)
	for _, part := range f.parts {
		g.code("\n")
		g.form(part, indent+"  ")
	}
	g.code(")")
}
