package crowd

import "math/bits"

// A SignatureIndex is a set of signatures that finds one with a long prefix in common with another.
type SignatureIndex interface {
	Insert(signature uint64) // which is not in the set
	Nearest(signature uint64) (nearest uint64, found bool)
}

// A prefixTree is the paper's index (section 3.2.2), with each run of single children as one node.
type prefixTree struct{ root *prefixNode }

// A prefixNode is a leaf with a signature, or forks at the first bit in which its leaves differ.
type prefixNode struct {
	signature uint64
	fork      uint64 // that bit, or 0
	children  [2]*prefixNode
}

func (n *prefixNode) towards(signature uint64) **prefixNode {
	return &n.children[min(signature&n.fork, 1)]
}

// Nearest follows the signature's bits from the root, and the other branch where there is only that.
func (t *prefixTree) Nearest(signature uint64) (uint64, bool) {
	n := t.root
	if n == nil {
		return 0, false
	}
	for n.fork != 0 {
		n = *n.towards(signature)
	}
	return n.signature, true
}

func (t *prefixTree) Insert(signature uint64) {
	leaf := &prefixNode{signature: signature}
	nearest, found := t.Nearest(signature)
	if !found {
		t.root = leaf
		return
	}
	fork := &prefixNode{fork: 1 << (bits.Len64(nearest^signature) - 1)}
	place := &t.root
	for (*place).fork > fork.fork {
		place = (*place).towards(signature)
	}
	*fork.towards(signature), *fork.towards(nearest) = leaf, *place
	*place = fork
}
