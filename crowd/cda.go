package crowd

import (
	"math"
	"math/big"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/rrwd/rrwd/internal/unionfind"
)

// signatures is the method [CDA], the paper's Algorithm 2.
type signatures struct {
	stream  *Stream
	epsilon float64
	trees   []permutedIndex
	holders map[uint64][]*author // of each signature, by serial
}

// A permutedIndex holds signatures with their bits in an order of its own.
type permutedIndex struct {
	SignatureIndex
	there, back []int
}

func newSignatures(s *Stream) *signatures {
	c := s.config
	g := &signatures{stream: s, epsilon: float64(c.minSimilarity()), holders: map[uint64][]*author{}}
	p := c.SignatureBits
	for !big.NewInt(int64(p)).ProbablyPrime(0) {
		p++
	}
	random := rand.NewPCG(uint64(c.Seed), 0)
	for range c.PrefixTrees {
		tree := permutedIndex{SignatureIndex: &prefixTree{}, back: make([]int, c.SignatureBits)}
		if c.NewIndex != nil {
			tree.SignatureIndex = c.NewIndex()
		}
		// (ax + b) mod p, passing over the places that a signature shorter than p does not have.
		a, b := 1+int(random.Uint64()%uint64(p-1)), int(random.Uint64()%uint64(p))
		for x := range p {
			if to := (a*x + b) % p; to < c.SignatureBits {
				tree.back[to], tree.there = len(tree.there), append(tree.there, to)
			}
		}
		g.trees = append(g.trees, tree)
	}
	return g
}

func permute(signature uint64, places []int) (permuted uint64) {
	for from, to := range places {
		permuted |= (signature >> from & 1) << to
	}
	return permuted
}

// sign notes on which side of each random hyperplane a vector lies. A term's coordinates are drawn
// from its hash, so no hyperplane is stored.
func (g *signatures) sign(vector []entry) (signature uint64) {
	var source rand.PCG
	gaussian, sides := rand.New(&source), make([]float64, g.stream.config.SignatureBits)
	for _, e := range vector {
		source.Seed(uint64(g.stream.config.Seed), g.stream.vocabulary.terms[e.term].hash)
		for i := range sides {
			sides[i] += float64(e.value) * gaussian.NormFloat64()
		}
	}
	for i, side := range sides {
		if side >= 0 {
			signature |= 1 << i
		}
	}
	return signature
}

func (g *signatures) add(a *author) {
	a.signature, a.label = g.sign(a.vector), a.serial
	if len(a.vector) == 0 {
		return
	}
	if nearest, cosine := g.nearest(a.signature); cosine >= g.epsilon {
		a.label = nearest.label
	}
	g.restore(a)
}

// nearest asks each tree, and estimates the cosine from the bits that differ (equation 7).
func (g *signatures) nearest(signature uint64) (nearest *author, cosine float64) {
	length := g.stream.config.SignatureBits
	fewest := length
	for _, tree := range g.trees {
		permuted, found := tree.Nearest(permute(signature, tree.there))
		other := permute(permuted, tree.back)
		if differing := bits.OnesCount64(other ^ signature); found && differing < fewest {
			fewest, nearest = differing, g.holders[other][0]
		}
	}
	return nearest, math.Cos(math.Pi * float64(fewest) / float64(length))
}

func (g *signatures) restore(a *author) {
	if len(a.vector) == 0 {
		return
	}
	if g.holders[a.signature] = append(g.holders[a.signature], a); len(g.holders[a.signature]) == 1 {
		for _, tree := range g.trees {
			tree.Insert(permute(a.signature, tree.there))
		}
	}
}

func (g *signatures) remove(a *author) {
	holders := g.holders[a.signature]
	i, held := slices.BinarySearchFunc(holders, a, bySerial)
	switch {
	case !held:
	case len(holders) > 1:
		g.holders[a.signature] = slices.Delete(holders, i, i+1)
	default:
		delete(g.holders, a.signature)
		for _, tree := range g.trees {
			tree.Delete(permute(a.signature, tree.there))
		}
	}
}

func (g *signatures) join(active []*author, groups unionfind.Sets) {
	first := map[int64]int32{}
	for _, a := range active {
		if place, found := first[a.label]; found {
			groups.Join(place, a.place)
		} else {
			first[a.label] = a.place
		}
	}
}
