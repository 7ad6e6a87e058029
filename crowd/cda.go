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
	stream      *Stream
	epsilon     float64
	trees       []permutedIndex
	authorsWith map[uint64][]*author // for each signature, sorted by serial
}

// A permutedIndex holds signatures with their bits in an order of its own.
type permutedIndex struct {
	SignatureIndex
	forward, inverse []int // the permutation, and its inverse
}

func newSignatures(s *Stream) *signatures {
	c := s.config
	g := &signatures{stream: s, epsilon: float64(c.minSimilarity()), authorsWith: map[uint64][]*author{}}
	p := c.SignatureBits
	for !big.NewInt(int64(p)).ProbablyPrime(0) {
		p++
	}
	random := rand.NewPCG(uint64(c.Seed), 0)
	for range c.PrefixTrees {
		tree := permutedIndex{SignatureIndex: &prefixTree{}, inverse: make([]int, c.SignatureBits)}
		if c.NewIndex != nil {
			tree.SignatureIndex = c.NewIndex()
		}
		// The permutation is (ax + b) mod p. Results beyond the length of a signature are skipped.
		a, b := 1+int(random.Uint64()%uint64(p-1)), int(random.Uint64()%uint64(p))
		for x := range p {
			if to := (a*x + b) % p; to < c.SignatureBits {
				tree.inverse[to], tree.forward = len(tree.forward), append(tree.forward, to)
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
		permuted, found := tree.Nearest(permute(signature, tree.forward))
		other := permute(permuted, tree.inverse)
		if differing := bits.OnesCount64(other ^ signature); found && differing < fewest {
			fewest, nearest = differing, g.authorsWith[other][0]
		}
	}
	return nearest, math.Cos(math.Pi * float64(fewest) / float64(length))
}

func (g *signatures) restore(a *author) {
	if len(a.vector) == 0 {
		return
	}
	g.authorsWith[a.signature] = append(g.authorsWith[a.signature], a)
	if len(g.authorsWith[a.signature]) == 1 {
		for _, tree := range g.trees {
			tree.Insert(permute(a.signature, tree.forward))
		}
	}
}

func (g *signatures) remove(a *author) {
	authors := g.authorsWith[a.signature]
	i, found := slices.BinarySearchFunc(authors, a, bySerial)
	switch {
	case !found:
	case len(authors) > 1:
		g.authorsWith[a.signature] = slices.Delete(authors, i, i+1)
	default:
		delete(g.authorsWith, a.signature)
		for _, tree := range g.trees {
			tree.Delete(permute(a.signature, tree.forward))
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
