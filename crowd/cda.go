package crowd

import (
	"context"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
)

const (
	// probes is how many signatures each tree is asked about: a voice's own, and those that differ
	// from it in one of the leading bits. Even close neighbours differ in a third of their bits.
	probes = 12
	// followedLinks is how many of a voice's best links lead on to further candidates.
	followedLinks = 10
)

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

func newTrees(c Config) (trees []*permutedIndex) {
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
		trees = append(trees, tree)
	}
	return trees
}

// sign notes on which side of each random hyperplane a vector lies. A term's coordinates are drawn
// from its hash, so no hyperplane is stored. Unless counts are raw, popular terms are scaled up: the
// rare ones that weigh most in a vector are those that its neighbours lack.
func (p *population) sign(vector []entry) (signature uint64) {
	var source rand.PCG
	gaussian, sides := rand.New(&source), make([]float64, p.config.SignatureBits)
	for _, e := range vector {
		weight := float64(e.value)
		if !p.config.RawCounts {
			weight *= math.Sqrt(float64(p.scores[e.term].voices))
		}
		source.Seed(uint64(p.config.Seed), p.vocabulary.terms[e.term].hash)
		for i := range sides {
			sides[i] += float64(weight * gaussian.NormFloat64())
		}
	}
	for i, side := range sides {
		if side >= 0 {
			signature |= 1 << i
		}
	}
	return signature
}

// proposedByTrees links each voice to earlier ones, for the method [CDA]. As in the paper's
// Algorithm 2, the trees propose the voices whose signatures have the longest prefixes in common with
// its own. The true cosine then decides.
func (p *population) proposedByTrees(ctx context.Context) (links, error) {
	found, trees, bits := p.newLinks(), newTrees(*p.config), p.config.SignatureBits
	latestWith, triedFor := map[uint64]int32{}, make([]int32, len(p.voices))
	try := func(voice, other int32) {
		if triedFor[other] != voice {
			triedFor[other] = voice
			found.offer(voice, other, p.compare(p.tally, p.voices[other].vector))
		}
	}
	for voice := range int32(len(p.voices)) {
		vector := p.voices[voice].vector
		if len(vector) == 0 || ctx.Err() != nil {
			continue
		}
		p.tally.addAll(vector)
		signature := p.sign(vector)
		_, known := latestWith[signature]
		for _, tree := range trees {
			own := tree.forward.apply(signature)
			for i := range min(probes, bits+1) {
				flipped := uint64(min(i, 1)) << (bits - i)
				if nearest, exists := tree.Nearest(own ^ flipped); exists {
					try(voice, latestWith[tree.inverse.apply(nearest)])
				}
			}
			if !known {
				tree.Insert(own)
			}
		}
		latestWith[signature] = voice
		// Signatures seldom tell a faint likeness from none, so the links of the best finds are tried too.
		best := found.of(voice)
		for _, near := range slices.Clone(best[:min(len(best), followedLinks)]) {
			for _, next := range found.of(near.To) {
				try(voice, next.To)
			}
		}
		p.tally.clear()
	}
	return found, ctx.Err()
}
