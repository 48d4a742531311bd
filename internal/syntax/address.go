package syntax

import "slices"

// address finds a node again after the text has changed. A nil address finds nothing.
type address []link

// link is a key, or the index of an element.
type link struct {
	key   string
	index int // -1 for a key
}

func addressAt(keys []string) address {
	return mapSlice(keys, func(key string) link { return link{key, -1} })
}

func addressOf(node *Node) address {
	switch {
	case node == nil:
		return nil
	case node.Parent == nil:
		return address{}
	case node.Parent.Kind == Array:
		return append(addressOf(node.Parent), link{index: node.Parent.elementsUpTo(node.Span.Start) - 1})
	default:
		return addressOf(node.Parent).member(node.Key)
	}
}

func (a address) member(key string) address { return append(slices.Clip(a), link{key, -1}) }

func (a address) keys() []string { return mapSlice(a, func(l link) string { return l.key }) }

func (a address) within(ancestor address) bool {
	return a != nil && len(a) >= len(ancestor) && slices.Equal(a[:len(ancestor)], ancestor)
}

// nearest returns the last node that exists on the way to target, and the rest of the way.
func (e *editor) nearest(target address) (node *Node, rest address) {
	node = e.current().Root
	for ; len(target) > 0; target = target[1:] {
		var next *Node
		if l := target[0]; l.index < 0 {
			next = node.member(l.key)
		} else if l.index < len(node.Elements()) {
			next = node.Children[l.index]
		}
		if next == nil {
			break
		}
		node = next
	}
	return node, target
}

func (e *editor) find(target address) *Node {
	if node, rest := e.nearest(target); target != nil && len(rest) == 0 {
		return node
	}
	return nil
}

// retarget tells later changes that a node has moved, or has gone if to is nil.
func (e *editor) retarget(from, to address) {
	for i, target := range e.targets {
		switch {
		case !target.within(from):
		case to == nil:
			e.targets[i] = nil
		default:
			e.targets[i] = slices.Concat(to, target[len(from):])
		}
	}
}

// forget tells later changes that nodes are about to go, which renumbers their siblings.
func (e *editor) forget(gone map[*Node]bool) {
	places := map[*Node][]int{} // of the elements that go, by array
	for node := range gone {
		if node.Parent.Is(Array) {
			places[node.Parent] = append(places[node.Parent], node.Parent.elementsUpTo(node.Span.Start)-1)
		}
	}
	for _, indexes := range places {
		slices.Sort(indexes)
	}
	for i, target := range e.targets {
		node := e.find(target)
		e.targets[i] = addressOf(node)
		for depth := len(e.targets[i]) - 1; depth >= 0; depth, node = depth-1, node.Parent {
			if gone[node] {
				e.targets[i] = nil
				break
			}
			before, _ := slices.BinarySearch(places[node.Parent], target[depth].index)
			e.targets[i][depth].index -= before
		}
	}
}
