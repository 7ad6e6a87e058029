package leiden

import (
	"iter"
	"math"
	"slices"
)

// Groups yields each of count groups with its nodes in order, given the group of each node.
func Groups(group []Node, count int) iter.Seq2[Node, []Node] {
	return func(yield func(Node, []Node) bool) {
		next := make([]int32, count+1)
		for _, g := range group {
			next[g+1]++
		}
		for g := range count {
			next[g+1] += next[g]
		}
		members := make([]Node, len(group))
		for node, g := range group {
			members[next[g]] = Node(node)
			next[g]++
		}
		start := int32(0)
		for g, end := range next[:count] {
			if !yield(Node(g), members[start:end]) {
				return
			}
			start = end
		}
	}
}

// renumber numbers the groups, which are below limit, from 0 in the order of their first nodes. It
// returns how many there are.
func renumber(group []Node, limit int) (count int) {
	numbers := make([]Node, limit) // one too high, so that 0 is none
	for node, g := range group {
		if numbers[g] == 0 {
			count++
			numbers[g] = Node(count)
		}
		group[node] = numbers[g] - 1
	}
	return count
}

// Singletons returns the partition in which each of n nodes is alone.
func Singletons(n int) []Node {
	group := make([]Node, n)
	for node := range group {
		group[node] = Node(node)
	}
	return group
}

// A tally adds up the weight of some edges by the group that they lead to.
type tally struct {
	weight  []float64
	touched []Node
}

func newTally(groups int) *tally { return &tally{weight: make([]float64, groups)} }

func (t *tally) add(group Node, weight float32) {
	if t.weight[group] == 0 {
		t.touched = append(t.touched, group)
	}
	t.weight[group] += float64(weight)
}

func (t *tally) addAll(edges []Edge, group []Node) {
	// This is the innermost loop, and a branch in it would be guessed wrongly half of the time.
	count, touched := len(t.touched), slices.Grow(t.touched, len(edges))[:len(t.touched)+len(edges)]
	for _, edge := range edges {
		to := group[edge.To]
		touched[count] = to
		count += int((math.Float64bits(t.weight[to]) - 1) >> 63) // 1 for a weight of 0
		t.weight[to] += float64(edge.Weight)
	}
	t.touched = touched[:count]
}

func (t *tally) reset() {
	for _, group := range t.touched {
		t.weight[group] = 0
	}
	t.touched = t.touched[:0]
}

// best returns the group that a node should move to, and the gain. The node stays unless the gain
// exceeds the margin. A group is worth the node's weight to it, minus price times its volume. The
// volumes must not include the node. It resets the tally.
func (t *tally) best(volumes []float64, from Node, price, margin float64) (to Node, gain float64) {
	defer t.reset()
	// The conversions keep processors from fusing two steps, so that all of them round alike.
	staying := t.weight[from] - float64(price*volumes[from])
	to, highest := from, staying+margin
	for _, group := range t.touched {
		if worth := t.weight[group] - float64(price*volumes[group]); worth > highest {
			to, highest = group, worth
		}
	}
	return to, highest - staying
}
