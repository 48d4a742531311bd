package syntax

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// model is a tree that changes are made to directly, for comparison with the edited text.
type model struct {
	kind     Kind
	key      string
	scalar   any
	parent   *model
	children []*model
}

func modelOf(value any) *model {
	m := &model{kind: String, scalar: value}
	switch value := normalize(value).(type) {
	case Object:
		m.kind = Table
		for _, member := range value {
			m.attach(member.Key, modelOf(member.Value))
		}
	case []any:
		m.kind = Array
		for _, element := range value {
			m.attach("", modelOf(element))
		}
	}
	return m
}

func (m *model) attach(key string, child *model) {
	child.key, child.parent, m.children = key, m, append(m.children, child)
}

func (m *model) detach() {
	m.parent.children = slices.DeleteFunc(m.parent.children, func(sibling *model) bool { return sibling == m })
	m.parent = nil
}

// keys returns the path of a model that is still in the tree, below tables only.
func (m *model) keys(root *model) (keys []string, attached, plainPath bool) {
	for plainPath = true; m.parent != nil; m = m.parent {
		keys, plainPath = slices.Insert(keys, 0, m.key), plainPath && m.parent.kind == Table
	}
	return keys, m == root, plainPath
}

// leaves lists the scalars by path. Empty tables are left out: TOML cannot always keep them.
func (m *model) leaves(path string) (all []string) {
	if m.kind == String {
		return []string{fmt.Sprintf("%s=%#v", path, m.scalar)}
	}
	for i, child := range m.children {
		step := "." + child.key
		if m.kind == Array {
			step = fmt.Sprint("#", i)
		}
		all = append(all, child.leaves(path+step)...)
	}
	slices.Sort(all)
	return all
}

// trial is a random series of changes to one document.
type trial struct {
	*rand.Rand
	root        *model
	nodes       []*Node
	models      map[*Node]*model
	fresh       int
	mayDropText bool
}

func (r *trial) link(node *Node, m *model) {
	r.nodes, r.models[node] = append(r.nodes, node), m
	for i, child := range node.Children {
		r.link(child, m.children[i])
	}
}

func (r *trial) name() string {
	r.fresh++
	return fmt.Sprint([]string{"n", "n.n ", `n"'\`}[r.IntN(3)], r.fresh)
}

func (r *trial) value() any {
	return []any{r.name(), "#\n]\"\"\"\u202e\x7f", 100 + r.fresh, []string{r.name(), strings.Repeat("long", 20)}, Object{{"o", Object{{r.name(), 1.5}}}, {"p", false}}}[r.IntN(5)]
}

// newPlace picks a table, and attaches m one or two new keys below it.
func (r *trial) newPlace(m *model) []string {
	table := r.models[r.nodes[r.IntN(len(r.nodes))]]
	keys, attached, plainPath := table.keys(r.root)
	if table.kind != Table || !attached || !plainPath {
		table, keys = r.root, nil
	}
	if r.IntN(2) == 0 {
		between := modelOf(Object{})
		table.attach(r.name(), between)
		table, keys = between, append(keys, between.key)
	}
	table.attach(r.name(), m)
	return append(keys, m.key)
}

func (r *trial) change() Change {
	node := r.nodes[r.IntN(len(r.nodes))]
	m, value := r.models[node], r.value()
	keys, attached, plainPath := m.keys(r.root)
	usable := attached && m != r.root && (node.form == inline || len(m.leaves("")) > 0)
	switch choice := r.IntN(6); {
	case usable && choice == 0:
		r.mayDropText = r.mayDropText || m.kind != String
		m.detach()
		return Remove{node}
	case usable && choice == 1 && (node.form == inline || node.Key != ""):
		r.mayDropText = r.mayDropText || m.kind != String
		replacement := modelOf(value)
		replacement.key, replacement.parent = m.key, m.parent
		m.parent.children[slices.Index(m.parent.children, m)], m.parent = replacement, nil
		return Replace{node, value}
	case usable && choice == 2 && node.Key != "":
		m.key = r.name()
		return Rename{node, m.key}
	case usable && choice == 3 && plainPath:
		r.mayDropText = r.mayDropText || node.form != inline
		m.detach()
		return Move{node, r.newPlace(m)}
	case usable && choice == 4 && plainPath && m.kind == Array:
		value = Object{{r.name(), value}}
		m.attach("", modelOf(value))
		return Append{keys, []any{value}}
	default:
		return Set{r.newPlace(modelOf(value)), value}
	}
}

func TestRandomEditsMeanWhatTheySay(t *testing.T) {
	commented := "{ // top\n  // above\n  \"a\": [\n    1, // one\n    2 /* two */\n  ],\n  \"b\": { /* in */ \"c\": 1 /* c */, \"d\": [ // none\n  ] } // last\n}"
	for lang, sources := range map[Language][]string{TOML: samples[TOML], JSON: append(samples[JSON], commented)} {
		for seed := range uint64(3000) {
			source := sources[seed%uint64(len(sources))]
			if seed%5 == 0 {
				source = crlf(source)
			}
			checkRandomEdits(t, Parse(lang, source), seed)
		}
	}
}

func checkRandomEdits(t *testing.T, d *Document, seed uint64) {
	r := trial{Rand: rand.New(rand.NewPCG(seed, 1)), root: modelOf(d.Root.Value()), models: map[*Node]*model{}}
	r.link(d.Root, r.root)
	changes := mapSlice(make([]int, 1+r.IntN(4)), func(int) Change { return r.change() })
	edits, err := d.Edits(changes...)
	after := Parse(d.Language, apply(t, d.Source, edits))
	fail := func(problem any) {
		t.Fatalf("seed %d: %v\n%s\ngave\n%s", seed, problem, mapSlice(changes, func(c Change) string {
			node, _ := nodeOf(c)
			return fmt.Sprintf("%#v %v\n", c, addressOf(node))
		}), after.Source)
	}
	switch got, want := modelOf(after.Root.Value()).leaves(""), r.root.leaves(""); {
	case err != nil:
		fail(err)
	case !reflect.DeepEqual(got, want):
		fail(fmt.Sprintf("got %q\nwant %q", got, want))
	case len(after.Errors)-len(after.Comments) > 0 || d.Language == TOML && len(after.Errors) > 0:
		fail(after.Errors)
	case !r.mayDropText && len(after.Comments) != len(d.Comments):
		fail("comments are lost")
	case strings.Contains(d.Source, "\r\n") && d.Source == crlf(strings.ReplaceAll(d.Source, "\r", "")) && strings.Count(after.Source, "\n") != strings.Count(after.Source, "\r\n"):
		fail("line ends are mixed")
	case d.Source != "" && after.Source != "" && strings.HasSuffix(d.Source, "\n") != strings.HasSuffix(after.Source, "\n"):
		fail("the final line break changed")
	}
}
