package crowd

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"

	"github.com/rrwd/rrwd/internal/unionfind"
)

const (
	// probes is how many signatures each tree is asked about: an author's own, and those that differ
	// from it in one of the leading bits. Even close neighbours differ in a third of their bits.
	probes = 12
	// followedLinks is how many of an author's best links lead on to further candidates.
	followedLinks = 10
)

// signatures is the method [CDA].
type signatures struct {
	stream      *Stream
	bySerial    map[int64]*author
	trees       []*permutedIndex
	authorsWith map[uint64][]*author // for each signature, sorted by serial
}

// A permutedIndex holds signatures with their bits in an order of its own.
type permutedIndex struct {
	SignatureIndex
	forward, inverse permutation
}

// A permutation has, for each four bits of a signature and each of their values, those bits in their new places.
type permutation [MaxSignatureBits / 4][16]uint64

func (p *permutation) move(from, to int) {
	for value := range p[from/4] {
		p[from/4][value] |= uint64(value>>(from%4)&1) << to
	}
}

func (p *permutation) apply(signature uint64) (permuted uint64) {
	for i := range p {
		permuted |= p[i][signature>>(4*i)&15]
	}
	return permuted
}

func newSignatures(s *Stream) *signatures {
	c := s.config
	g := &signatures{stream: s, bySerial: map[int64]*author{}, authorsWith: map[uint64][]*author{}}
	p := c.SignatureBits
	for !big.NewInt(int64(p)).ProbablyPrime(0) {
		p++
	}
	random := rand.NewPCG(uint64(c.Seed), 0)
	for range c.PrefixTrees {
		tree := &permutedIndex{SignatureIndex: &prefixTree{}}
		if c.NewIndex != nil {
			tree.SignatureIndex = c.NewIndex()
		}
		// The permutation is (ax + b) mod p. Results beyond the length of a signature are skipped.
		a, b := 1+int(random.Uint64()%uint64(p-1)), int(random.Uint64()%uint64(p))
		from := 0
		for x := range p {
			if to := (a*x + b) % p; to < c.SignatureBits {
				tree.forward.move(from, to)
				tree.inverse.move(to, from)
				from++
			}
		}
		g.trees = append(g.trees, tree)
	}
	return g
}

// sign notes on which side of each random hyperplane a vector lies. A term's coordinates are drawn
// from its hash, so no hyperplane is stored. Unless counts are raw, popular terms are scaled up: the
// rare ones that weigh most in a vector are those that its neighbours lack.
func (g *signatures) sign(vector []entry) (signature uint64) {
	s := g.stream
	var source rand.PCG
	gaussian, sides := rand.New(&source), make([]float64, s.config.SignatureBits)
	for _, e := range vector {
		t, weight := &s.vocabulary.terms[e.term], float64(e.value)
		if !s.config.RawCounts {
			weight *= math.Sqrt(t.score.at(s.clock, s.vocabulary.halfLife))
		}
		source.Seed(uint64(s.config.Seed), t.hash)
		for i := range sides {
			sides[i] += weight * gaussian.NormFloat64()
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
	a.signature = g.sign(a.vector)
	g.stream.link(a, g.propose(a.signature))
	g.stream.link(a, g.around(a))
	g.restore(a)
}

// propose asks each tree for the authors whose signatures have the longest prefixes in common with the probes.
func (g *signatures) propose(signature uint64) (candidates []*author) {
	bits := g.stream.config.SignatureBits
	var found []uint64
	for _, tree := range g.trees {
		own := tree.forward.apply(signature)
		for i := range min(probes, bits+1) {
			flipped := uint64(min(i, 1)) << (bits - i)
			if permuted, ok := tree.Nearest(own ^ flipped); ok {
				found = append(found, tree.inverse.apply(permuted))
			}
		}
	}
	slices.Sort(found)
	for _, nearest := range slices.Compact(found) {
		authors := g.authorsWith[nearest]
		candidates = append(candidates, authors[len(authors)-1])
	}
	return candidates
}

// around returns the authors that one is linked to, and those that the best of them are linked to.
// Signatures tell faint likeness from none too seldom to find most neighbours by themselves.
func (g *signatures) around(a *author) (candidates []*author) {
	for i, l := range a.links {
		near := g.bySerial[l.serial]
		candidates = append(candidates, near)
		if i >= followedLinks {
			continue
		}
		for _, next := range near.links {
			if b := g.bySerial[next.serial]; b != nil {
				candidates = append(candidates, b)
			}
		}
	}
	slices.SortFunc(candidates, bySerial)
	return slices.Compact(candidates)
}

func (g *signatures) restore(a *author) {
	if len(a.vector) == 0 {
		return
	}
	g.bySerial[a.serial] = a
	g.authorsWith[a.signature] = append(g.authorsWith[a.signature], a)
	if len(g.authorsWith[a.signature]) == 1 {
		for _, tree := range g.trees {
			tree.Insert(tree.forward.apply(a.signature))
		}
	}
}

func (g *signatures) remove(a *author) {
	delete(g.bySerial, a.serial)
	authors := g.authorsWith[a.signature]
	i, found := slices.BinarySearchFunc(authors, a, bySerial)
	switch {
	case !found:
	case len(authors) > 1:
		g.authorsWith[a.signature] = slices.Delete(authors, i, i+1)
	default:
		delete(g.authorsWith, a.signature)
		for _, tree := range g.trees {
			tree.Delete(tree.forward.apply(a.signature))
		}
	}
}

func (g *signatures) join(_ []*author, groups unionfind.Sets) {
	g.stream.joinLinked(groups, func(serial int64) *author { return g.bySerial[serial] })
}
