package schema

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// Check finds what is too costly for Parse to look for at every start: repeated entries,
// replacements, defaults and cases that name nothing, and bad patterns.
func Check(root *Node) error {
	c := checker{root: root, seen: map[*Node]bool{}}
	c.check(root)
	return errors.Join(c.slips...)
}

type checker struct {
	root  *Node
	seen  map[*Node]bool
	slips []error
}

func (c *checker) fail(n *Node, format string, args ...any) {
	c.slips = append(c.slips, fmt.Errorf("catalogue line %d: %s", n.Line, fmt.Sprintf(format, args...)))
}

func (c *checker) check(n *Node) {
	if n == nil || c.seen[n] {
		return
	}
	c.seen[n] = true
	if pattern, ok := n.Attribute("pattern"); ok {
		if _, err := regexp.Compile(pattern); err != nil {
			c.fail(n, "%v", err)
		}
	}
	if value, ok := n.Default(); ok && n.role == roleKey && n.Types == String && n.IsEnum() && n.Value(value) == nil {
		c.fail(n, "the default %q is not one of the values", value)
	}
	for _, child := range n.entries() {
		if !c.seen[child] {
			c.checkChild(n, child)
		}
		c.check(child)
	}
	c.check(n.Elem)
	c.check(n.Rest)
}

func (c *checker) checkChild(parent, child *Node) {
	switch {
	case child.role == roleCase:
		for value := range strings.SplitSeq(child.attributes, ",") {
			if parent.Key(child.Name).Value(value) == nil {
				c.fail(child, "%q is not a value of the key %s", value, child.Name)
			}
		}
	case parent.child(child.role, child.Name) != child:
		c.fail(child, "%s is listed twice", child.Name)
	case child.Replacement() != "" && !c.exists(parent, child.Replacement()):
		c.fail(child, "the replacement %s does not exist", child.Replacement())
	}
}

func (c *checker) exists(parent *Node, replacement string) bool {
	if path, fromTop := strings.CutPrefix(replacement, "/"); fromTop {
		return c.root.Find(strings.Split(path, ".")...) != nil
	}
	return parent.Value(replacement) != nil || parent.Find(strings.Split(replacement, ".")...) != nil
}
