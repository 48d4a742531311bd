package schema

import "fmt"

// resolveReferences first completes the definitions that are themselves references,
// so that their users inherit all of it.
func (p *parser) resolveReferences() error {
	// Reading a definition may add references.
	for i := 0; i < len(p.references); i++ {
		ref := p.references[i]
		if err := p.read(p.sectionOf(ref.name)); err != nil {
			return err
		}
		if ref.from.definition != nil {
			return fmt.Errorf("catalogue line %d: a type may name only one definition outside brackets", ref.from.Line)
		}
		if ref.from.definition = p.definitions[ref.name]; ref.from.definition == nil {
			return fmt.Errorf("catalogue line %d: %s is not defined", ref.from.Line, ref.name)
		}
	}
	for _, ref := range p.references {
		if !resolve(ref.from, p.resolved, len(p.definitions)) {
			return fmt.Errorf("catalogue line %d: %s is defined as itself", ref.from.Line, ref.name)
		}
	}
	p.references = p.references[:0]
	return nil
}

func resolve(node *Node, resolved map[*Node]bool, hopsLeft int) bool {
	if node.definition == nil || resolved[node] {
		return true
	}
	if hopsLeft == 0 || !resolve(node.definition, resolved, hopsLeft-1) {
		return false
	}
	node.inherit(node.definition)
	if node.role == roleDefinition {
		resolved[node] = true
	}
	return true
}

func (n *Node) inherit(definition *Node) {
	n.Types |= definition.Types
	n.flags |= definition.flags
	if n.Doc == "" {
		n.Doc = definition.Doc
	}
	if n.Elem == nil {
		n.Elem = definition.Elem
	}
	if n.Rest == nil {
		n.Rest = definition.Rest
	}
	if n.children == nil {
		n.children = definition.children
		return
	}
	for _, child := range definition.children {
		if child.role == roleCase || n.child(child.role, child.Name) == nil {
			n.children = append(n.children, child)
		}
	}
}
