package rules

import (
	"slices"

	"go.starlark.net/syntax"

	"github.com/sbx-ls/sbx-ls/internal/text"
)

// MaxDepth is how deeply expressions and blocks may nest.
const MaxDepth = 500

// rewrite gives the replaced strings their meaning, and puts the budget's checks around whatever
// can build a large value or take long in one step.
func (r *reader) rewrite(program *syntax.File) error {
	var visited []syntax.Node
	var err error
	depth := 0
	syntax.Walk(program, func(node syntax.Node) bool {
		switch {
		case node == nil:
			depth--
			return true
		case err != nil:
			return false
		case depth == MaxDepth:
			err = pastLimit(text.Span{}, "it nests deeper than the limit of %d levels", MaxDepth)
			return false
		}
		depth++
		visited = append(visited, node)
		err = r.restore(node)
		return true
	})
	if err != nil {
		return err
	}
	if !isDeclarative(program, visited) {
		for _, node := range visited {
			meter(node)
		}
	}
	return nil
}

// isDeclarative reports whether a file only calls prefix_rule on constants, as nearly all
// do. Its cost is then bounded by its size.
func isDeclarative(program *syntax.File, nodes []syntax.Node) bool {
	return !slices.ContainsFunc(nodes, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.ExprStmt, *syntax.Ident, *syntax.Literal, *syntax.ListExpr, *syntax.ParenExpr:
			return false
		case *syntax.BinaryExpr:
			return node.Op != syntax.EQ
		case *syntax.CallExpr:
			name, _ := node.Fn.(*syntax.Ident)
			return name == nil || name.Name != "prefix_rule"
		}
		return node != program
	})
}

func (r *reader) restore(node syntax.Node) (err error) {
	switch node := node.(type) {
	case *syntax.ParenExpr:
		if l, ok := r.replaced[r.offset(node.Lparen)]; ok {
			var meaning syntax.Expr
			if meaning, err = r.expression(l, node.Lparen); err == nil {
				node.X = meaning
			}
		}
	case *syntax.CallExpr:
		r.calls[r.offset(node.Lparen)] = node
	case *syntax.LoadStmt:
		err = positioned{Error{Span: r.wordAt(node.Load), Message: "A rules file cannot load another. Codex reads every .rules file in the folder anyway."}}
	}
	return err
}

func meter(node syntax.Node) {
	switch node := node.(type) {
	case *syntax.CallExpr:
		node.Fn = wrap(meterCall, node.Fn)
	case *syntax.BinaryExpr:
		switch node.Op {
		case syntax.AND, syntax.OR, syntax.EQ:
		case syntax.STAR, syntax.PERCENT:
			node.X, node.Y = wrap(meterLeft, node.X), wrap(meterProduct, node.Y)
		default:
			node.X, node.Y = wrap(meterValue, node.X), wrap(meterValue, node.Y)
		}
	case *syntax.AssignStmt:
		if node.Op == syntax.STAR_EQ || node.Op == syntax.PERCENT_EQ {
			node.RHS = wrap(meterProduct, wrap(meterLeft, node.LHS), node.RHS)
		} else if node.Op != syntax.EQ {
			node.RHS = wrap(meterValue, node.LHS, node.RHS)
		}
	case *syntax.SliceExpr:
		node.X = wrap(meterValue, node.X)
	case *syntax.IndexExpr:
		node.Y = wrap(meterValue, node.Y)
	case *syntax.DictEntry:
		node.Key = wrap(meterValue, node.Key)
	}
}

// wrap calls one of the budget's functions, each of which returns its last argument.
func wrap(function string, arguments ...syntax.Expr) syntax.Expr {
	start, end := arguments[len(arguments)-1].Span()
	end.Col-- // so that the call spans what it wraps
	return &syntax.CallExpr{Fn: &syntax.Ident{NamePos: start, Name: function}, Lparen: start, Args: arguments, Rparen: end}
}
