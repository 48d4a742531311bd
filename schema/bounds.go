package schema

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
)

func isEmpty(value *syntax.Node) bool { return value.Text == "" && len(value.Children) == 0 }

func (n *Node) inBounds(value *syntax.Node) bool {
	switch value.Kind {
	case syntax.String:
		return utf8.RuneCountInString(value.Text) <= int(n.bound("maxlen", math.MaxInt32)) && n.matches(value.Text)
	case syntax.Integer, syntax.Float:
		number := numberOf(value)
		return number >= n.bound("min", math.Inf(-1)) && number <= n.bound("max", math.MaxFloat64) &&
			number > n.bound("above", math.Inf(-1))
	case syntax.Array, syntax.Table:
		return len(value.Children) <= int(n.bound("maxitems", math.MaxInt32))
	default:
		return true
	}
}

func (n *Node) bound(name string, absent float64) float64 {
	text, ok := n.Attribute(name)
	if !ok {
		return absent
	}
	bound, _ := strconv.ParseFloat(text, 64) // Parse has checked it
	return bound
}

func numberOf(value *syntax.Node) float64 {
	if integer, ok := value.Int(); ok {
		return float64(integer)
	}
	number, _ := strconv.ParseFloat(strings.ReplaceAll(value.Text, "_", ""), 64) // too large gives infinity
	return number
}

// compiled holds the catalogues' patterns that some document has needed, by their text.
var compiled sync.Map

func (n *Node) matches(text string) bool {
	pattern, ok := n.Attribute("pattern")
	if !ok {
		return true
	}
	expression, ok := compiled.Load(pattern)
	if !ok {
		expression, _ = compiled.LoadOrStore(pattern, regexp.MustCompile(pattern)) // Check has compiled it
	}
	return expression.(*regexp.Regexp).MatchString(text)
}
