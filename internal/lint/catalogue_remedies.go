package lint

import (
	"slices"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/policy"
	"github.com/sbx-ls/sbx-ls/schema"
)

// mostValuesOffered is the length up to which each allowed value is a fix of its own.
const mostValuesOffered = 6

func (p *pass) problemRemedies(problem *schema.Problem) []policy.Remedy {
	node := problem.Value
	var converted []syntax.Change
	if problem.Converted != nil {
		converted = []syntax.Change{syntax.Replace{Node: node, Value: problem.Converted}}
	}
	switch {
	case problem.Twin != nil:
		return p.twinRemedies(problem, converted)
	case problem.Parts != nil:
		return p.partsRemedy(problem)
	case problem.Belongs != nil:
		return p.moveRemedy(problem, converted)
	case problem.Suggestion != "" && problem.OnKey():
		return p.edit("Rename it to "+problem.Suggestion, append(converted, syntax.Rename{Node: node, Key: problem.Suggestion})...)
	case problem.Suggestion != "":
		return p.writeValue(node, problem.Suggestion)
	case converted != nil && !problem.OnKey():
		return p.writeValue(node, problem.Converted)
	case problem.Kind == schema.MissingKey:
		return p.addRemedy(problem)
	case !problem.OnKey():
		return p.valueChoices(node)
	case isNeedless(problem.Entry) && len(node.Children) == 0:
		return p.edit("Remove it", syntax.Remove{Node: node})
	}
	return choices(p.edit("Remove it", syntax.Remove{Node: node}))
}

// isNeedless reports whether a key is ignored, and has nothing to take its place.
func isNeedless(entry *schema.Node) bool {
	return entry.Has(schema.TagNeedless) || entry.Retired() == schema.Ignored && entry.Doc == "" && entry.Replacement() == ""
}

func (p *pass) edit(title string, changes ...syntax.Change) []policy.Remedy {
	return []policy.Remedy{policy.Edit(title, p.layer.Path, changes...)}
}

// writeValue spells the value in the title only if it is not the user's own text, which may be a secret.
func (p *pass) writeValue(node *syntax.Node, value any) []policy.Remedy {
	title := "Write " + syntax.FormatValue(p.layer.Doc.Language, value)
	switch value.(type) {
	case []any, []string:
		title = "Make it an array"
	default:
		if value == node.Text {
			title = "Put it in quotes"
		}
	}
	return p.edit(title, syntax.Replace{Node: node, Value: value})
}

func (p *pass) moveRemedy(problem *schema.Problem, converted []syntax.Change) []policy.Remedy {
	title := "Move it to " + syntax.FormatPath(p.layer.Doc.Language, problem.Belongs)
	if len(problem.Belongs) == 1 {
		title = "Move it to the top level, as " + problem.Belongs[0]
	}
	remedies := p.edit(title, append(converted, syntax.Move{Node: problem.Value, Path: problem.Belongs})...)
	remedies[0].Choice = inOldProfile(problem.Value)
	return remedies
}

// inOldProfile reports whether a key was written for one profile, and so perhaps not for all use.
func inOldProfile(node *syntax.Node) bool { return node.Path()[0] == "profiles" }

func (p *pass) partsRemedy(problem *schema.Problem) []policy.Remedy {
	var changes []syntax.Change
	for _, part := range problem.Parts {
		changes = append(changes, syntax.Move{Node: part.Value, Path: part.Belongs})
	}
	if problem.Kind == schema.WrongType {
		return p.edit("Put the name in quotes", changes...)
	}
	return p.edit("Move its keys to where they belong", append(changes, syntax.Remove{Node: problem.Value})...)
}

// twinRemedies settles a key whose right spelling is set too.
func (p *pass) twinRemedies(problem *schema.Problem, converted []syntax.Change) []policy.Remedy {
	node, twin, remove := problem.Value, problem.Twin, syntax.Remove{Node: problem.Value}
	name, value := syntax.FormatPath(p.layer.Doc.Language, twin.Path()), problem.Converted
	if value == nil {
		value = node.Value()
	}
	switch {
	case twin.Kind == syntax.Array || twin.Kind == syntax.Table:
		merge := p.edit("Merge it into "+name, append(converted, syntax.Move{Node: node, Path: twin.Path()})...)
		merge[0].Choice = inOldProfile(node)
		return append(merge, choices(p.edit("Remove it", remove))...)
	case len(node.Children) == 0 && twin.Value() == value && !inOldProfile(node):
		return p.edit("Remove it, as "+name+" says the same", remove)
	}
	return choices(slices.Concat(
		p.edit("Remove it, and keep "+name, remove),
		p.edit("Give its value to "+name, syntax.Replace{Node: twin, Value: value}, remove)))
}

// addRemedy adds a required list, empty.
func (p *pass) addRemedy(problem *schema.Problem) []policy.Remedy {
	path := problem.Value.Path()
	if !problem.Entry.Accepts(syntax.Array) || p.layer.Root().Get(path...) != problem.Value {
		return nil
	}
	return p.edit("Add an empty "+problem.Entry.Name, syntax.Set{Path: append(path, problem.Entry.Name), Value: []any{}})
}

func (p *pass) valueChoices(node *syntax.Node) (remedies []policy.Remedy) {
	entry := schema.Lookup(p.layer.Dialect.Catalogue(), node)
	if !entry.IsEnum() || len(node.Children) > 0 {
		return nil
	}
	for value := range entry.Values() {
		if value.Offered() {
			remedies = append(remedies, p.writeValue(node, value.Name)...)
		}
	}
	if len(remedies) > mostValuesOffered {
		return nil
	}
	return choices(remedies)
}
