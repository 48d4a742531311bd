package schema

import (
	"slices"
	"strings"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
)

// advise fills in what the author probably meant.
func (v *validator) advise(p *Problem) {
	switch p.Kind {
	case UnknownKey:
		if len(v.problems) < MaxAdvised {
			v.adviseUnknownKey(p)
		}
	case WrongType:
		if p.Value.Parent.Is(syntax.Table) && isUnderHeader(p.Value) {
			p.Belongs = v.placeAbove(p.Value)
		}
		if p.Belongs == nil {
			p.Converted = v.convert(p.Entry, p.Value)
			v.adviseQuotes(p)
		}
	case RetiredKey:
		v.adviseReplacement(p)
	case RetiredValue:
		p.Suggestion = p.Entry.Replacement()
	case BadValue:
		if hint := p.Entry.hintFor(p.Value.Text); hint != nil {
			p.Suggestion = hint.Replacement()
		} else if near := nearest(p.Value.Text, p.Entry.Values()); near != nil {
			p.Suggestion = near.Name
		}
	default:
	}
	if p.Belongs != nil {
		p.Twin = topOf(p.Value).Get(p.Belongs...)
	}
}

// adviseUnknownKey tries the explanations from the most certain to the least.
func (v *validator) adviseUnknownKey(p *Problem) {
	member := p.Value
	table := Lookup(v.root, member.Parent)
	if p.Entry = table.hintFor(member.Key); p.Entry != nil {
		if v.adviseReplacement(p); p.Suggestion == "" && p.Belongs == nil && p.Twin == nil {
			v.adviseParts(p)
		}
		return
	}
	if strings.Contains(member.Key, ".") && !insideArray(member) {
		if v.adviseMove(p, member.Parent.Path(), member.Key); p.Belongs != nil {
			return
		}
	}
	near := nearest(member.Key, table.KeysFor(member.Parent))
	if near == nil || !sameWords(near.Name, member.Key) {
		if p.Belongs = v.placeFor(member); p.Belongs != nil {
			return
		}
	}
	if near != nil {
		v.adviseRename(p, near)
	} else if hint := v.root.hintFor(member.Key); hint != nil && isCompound(member.Key) {
		p.Entry = hint
		v.adviseMove(p, nil, strings.TrimPrefix(hint.Replacement(), "/"))
	} else {
		v.adviseParts(p)
	}
}

func (n *Node) hintFor(name string) *Node {
	for hint := range n.withRole(roleHint) {
		if sameWords(hint.Name, name) || hint.is(flagAliased) && hint.hasAlias(name) {
			return hint
		}
	}
	return nil
}

func (v *validator) adviseReplacement(p *Problem) {
	if path, fromTop := strings.CutPrefix(p.Entry.Replacement(), "/"); fromTop {
		v.adviseMove(p, nil, path)
	} else {
		v.adviseMove(p, p.Value.Parent.Path(), path)
	}
}

// adviseMove proposes the dotted key below base, if the value is valid there.
func (v *validator) adviseMove(p *Problem, base []string, dotted string) {
	if dotted == "" {
		return
	}
	path := append(base, strings.Split(dotted, ".")...)
	switch target := v.root.Find(path...); {
	case target == nil:
	case slices.Equal(path[:len(path)-1], p.Value.Parent.Path()):
		v.adviseRename(p, target)
	case v.suits(target, p):
		p.Belongs = path
	}
}

func (v *validator) adviseRename(p *Problem, key *Node) {
	p.meant = key.Name
	switch twin := key.MemberOf(p.Value.Parent); {
	case !v.suits(key, p):
	case twin == nil:
		p.Suggestion = key.Name
	case !insideArray(twin.Parent):
		p.Twin = twin
	}
}

// suits reports whether the problem's value can stand under a key, and converts it if need be.
func (v *validator) suits(key *Node, p *Problem) bool {
	switch wrapper := p.Entry.tagValue(TagWrap); {
	case p.Entry.Has(TagOpposite):
		if truth, isBool := p.Value.Bool(); isBool {
			p.Converted = !truth
		}
	case wrapper != "":
		if v.fits(key, p.Value) {
			p.Converted = wrapEach(wrapper, p.Value)
		}
	case v.fits(key, p.Value):
		return true
	case !key.is(flagRetired):
		p.Converted = v.convert(key, p.Value)
	}
	return p.Converted != nil
}

// placeFor finds where an unknown key would be valid with its value: in an enclosing table,
// or else in the one nearest table that known keys lead to.
func (v *validator) placeFor(member *syntax.Node) []string {
	if place := v.placeAmongVariables(member); place != nil {
		return place
	}
	if place := v.placeAbove(member); place != nil {
		return place
	}
	for table := member.Parent; table != nil && !insideArray(table); table = table.Parent {
		if place := v.placeBelow(Lookup(v.root, table), member); place != nil {
			return append(table.Path(), place...)
		}
	}
	return v.placeInSoleEntry(member)
}

// placeInSoleEntry finds the file's one provider, server or the like, if it alone lacks the key and takes it.
func (v *validator) placeInSoleEntry(member *syntax.Node) (place []string) {
	if !isCompound(member.Key) || insideArray(member) {
		return nil
	}
	for _, group := range topOf(member).Members() {
		entries := group.Members()
		if len(entries) != 1 {
			continue
		}
		if named := v.root.Key(group.Key); named == nil || named.Rest == nil || named.is(flagRetired) || !entries[0].Is(syntax.Table) || entries[0].Get(member.Key) != nil {
			continue
		}
		if key := Lookup(v.root, entries[0]).keyFor(entries[0], member.Key); key != nil && v.fits(key, member) {
			if place != nil {
				return nil
			}
			place = append(entries[0].Path(), member.Key)
		}
	}
	return place
}

// placeAmongVariables finds the table of environment variables beside a key that is in capitals.
func (v *validator) placeAmongVariables(member *syntax.Node) []string {
	if !isVariableName(member.Key) || insideArray(member) {
		return nil
	}
	for key := range Lookup(v.root, member.Parent).KeysFor(member.Parent) {
		if key.Has(TagVariables) && v.fits(key.Rest, member) {
			return append(member.Parent.Path(), key.Name, member.Key)
		}
	}
	return nil
}

func isVariableName(name string) bool {
	return name != "" && 'A' <= name[0] && name[0] <= 'Z' && strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == ""
}

func (v *validator) placeAbove(member *syntax.Node) []string {
	for table := member.Parent.Parent; table != nil; table = table.Parent {
		if table.Kind != syntax.Table || insideArray(table) {
			continue
		}
		if key := Lookup(v.root, table).keyFor(table, member.Key); key != nil && v.fits(key, member) {
			return append(table.Path(), member.Key)
		}
	}
	return nil
}

// placeBelow searches level by level. It gives up on a tie, unless only one of the places
// concerns the sandbox, and on plain words such as "enabled" far from where they stand.
func (v *validator) placeBelow(start *Node, member *syntax.Node) []string {
	type place struct {
		entry *Node
		path  []string
	}
	depth := 1
	if isCompound(member.Key) {
		depth = 3
	}
	for level := []place{{start, nil}}; depth > 0; depth-- {
		var next, found, sandboxed []place
		for _, table := range level {
			for key := range table.entry.Keys() {
				if key.Types&Table == 0 || !key.Offered() {
					continue
				}
				inner := place{key, append(slices.Clip(table.path), key.Name)}
				next = append(next, inner)
				if target := key.keyLike(member.Key); target != nil && v.fits(target, member) {
					found = append(found, place{target, append(slices.Clip(inner.path), target.Name)})
					if target.Has(TagSandbox) {
						sandboxed = append(sandboxed, found[len(found)-1])
					}
				}
			}
		}
		switch {
		case len(found) == 1:
			return found[0].path
		case len(sandboxed) == 1:
			return sandboxed[0].path
		case len(found) > 1:
			return nil
		}
		level = next
	}
	return nil
}

func (n *Node) keyLike(name string) *Node {
	for key := range n.Keys() {
		if sameWords(key.Name, name) {
			return key
		}
	}
	return nil
}

// enclosingPlace recognises a setting that has slipped into a table that takes any key, where rest
// describes it. If it is valid there too, it counts only under a TOML header, which is where keys
// slip, and only with a name that nobody would choose by chance, or one that the top level lacks.
func (v *validator) enclosingPlace(rest *Node, member *syntax.Node) []string {
	if v.trial || member.Kind == syntax.Invalid || member.Kind == syntax.Table && rest.Types&Table != 0 {
		return nil
	}
	if v.faultOf(rest, member) != 0 || isUnderHeader(member) && (isCompound(member.Key) || v.isWantedAtTop(member)) {
		return v.placeAbove(member)
	}
	// In JSON only variables are told from settings: those start in lower case, and have no underscore.
	if key := member.Key; key != "" && 'a' <= key[0] && key[0] <= 'z' && !strings.Contains(key, "_") && rest.Has(TagVariables) && v.isJSON() {
		if isCompound(key) {
			return v.placeFor(member)
		}
		return v.placeAbove(member)
	}
	return nil
}

func (v *validator) isWantedAtTop(member *syntax.Node) bool {
	return v.root.Key(member.Key) != nil && topOf(member).Get(member.Key) == nil
}

func topOf(value *syntax.Node) *syntax.Node {
	for value.Parent != nil {
		value = value.Parent
	}
	return value
}

// isUnderHeader tells a member of a TOML section from one of an inline table or a JSON object.
func isUnderHeader(member *syntax.Node) bool { return member.KeySpan.Start >= member.Parent.Span.End }

// insideArray reports whether a path of keys alone cannot name the value.
func insideArray(value *syntax.Node) bool {
	for ; value != nil; value = value.Parent {
		if value.Kind == syntax.Array {
			return true
		}
	}
	return false
}
