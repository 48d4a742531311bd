package claude

import (
	"iter"
	"slices"

	"github.com/sbx-ls/sbx-ls/internal/syntax"
	"github.com/sbx-ls/sbx-ls/policy"
)

// setting is a value in a layer. The zero setting is one that no layer has.
type setting struct {
	layer *layer
	*syntax.Node
}

func (s setting) exists() bool { return s.Node != nil }

func (s setting) at() policy.Origin {
	if !s.exists() {
		return policy.Default
	}
	return s.layer.At(s.Node)
}

func (s setting) atKey() policy.Origin { return s.layer.AtKey(s.Node) }

// get returns a layer's value, unless Claude Code does not read it there.
func (c *config) get(l *layer, keys ...string) setting {
	node := l.Root()
	for _, key := range keys {
		if node = node.Get(key); node == nil || c.dropped[node] {
			return setting{}
		}
	}
	return setting{l, node}
}

// find returns the highest layer's value among those that satisfy wanted.
func (c *config) find(wanted func(setting) bool, keys ...string) setting {
	for _, l := range slices.Backward(c.layers) {
		if s := c.get(l, keys...); s.exists() && wanted(s) {
			return s
		}
	}
	return setting{}
}

// top returns the value that wins.
func (c *config) top(keys ...string) setting { return c.find(setting.exists, keys...) }

// anyTrue is for the switches that no layer can turn off again.
func (c *config) anyTrue(keys ...string) setting { return c.find(setting.IsTrue, keys...) }

// elements yields the union of an array over all layers, lowest first.
func (c *config) elements(kind syntax.Kind, keys ...string) iter.Seq[setting] {
	return func(yield func(setting) bool) {
		for _, l := range c.layers {
			for _, node := range c.get(l, keys...).Elements() {
				if node.Kind == kind && !c.dropped[node] && !yield(setting{l, node}) {
					return
				}
			}
		}
	}
}

func (c *config) drop(s setting) {
	if c.dropped == nil {
		c.dropped = map[*syntax.Node]bool{}
	}
	c.dropped[s.Node] = true
}
