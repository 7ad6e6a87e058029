package crowd

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/rrwd/rrwd/internal/leiden"
	"github.com/rrwd/rrwd/internal/unionfind"
)

const (
	// Two fragments need these cosines between the directions of their centroids, and between the sums. Any
	// two large groups have directions that are alike in everyday words, so without the second a large stream
	// would become one crowd.
	minMergeCosine, minSumCosine = 0.25, 0.15
	centroidTerms                = 128
	memberTerms                  = 32 // the heaviest of each vector, which count for a centroid
)

// A bridge says that two groups have a link. Its ends are voices, the lower first.
type bridge struct {
	a, b   int32
	cosine float32 // of the groups' centroids
}

// A centroid is the heaviest terms of the sum of some vectors.
type centroid struct {
	sum []entry
	// direction has the square roots of the sum. Fragments of an event differ in their leading tag and
	// share the words below it, whereas two earthquakes share the leading word and little else.
	direction []entry
}

// takeCentroid empties the population's tally into a centroid.
func (p *population) takeCentroid() centroid {
	sum := p.tally.take(make([]entry, 0, len(p.tally.terms)))
	if len(sum) > centroidTerms {
		sum = slices.Clone(p.tally.heaviest(sum, centroidTerms))
	}
	direction := make([]entry, len(sum))
	for i, e := range sum {
		direction[i] = entry{e.term, float32(math.Sqrt(float64(e.value)))}
	}
	return centroid{sum, normalise(direction)}
}

// likeness returns the cosine of two centroids, or 0 if their groups are not fragments of one crowd.
func (p *population) likeness(a, b centroid) float32 {
	product := func(x, y []entry) float32 {
		defer p.tally.clear()
		p.tally.addAll(x)
		return p.tally.dot(y)
	}
	cosine := product(a.direction, b.direction)
	if cosine < minMergeCosine || product(a.sum, b.sum) < minSumCosine*length(a.sum)*length(b.sum) {
		return 0
	}
	return cosine
}

// members yields the root of each group, with its voices in order.
func members(groups unionfind.Sets) iter.Seq2[int32, []int32] {
	roots := make([]int32, len(groups))
	for voice := range groups {
		roots[voice] = groups.Root(int32(voice))
	}
	return func(yield func(int32, []int32) bool) {
		for root, voices := range leiden.Groups(roots, len(roots)) {
			if len(voices) > 0 && !yield(root, voices) {
				return
			}
		}
	}
}

// joinFragments joins linked groups while their centroids are similar, the most similar first.
// Modularity cuts a big event into pieces, and this puts them together again.
func (p *population) joinFragments(groups unionfind.Sets, found links) {
	centroids, lastFrom := map[int32]centroid{}, make([]int32, len(groups))
	var bridges []bridge
	for root, voices := range members(groups) {
		for _, voice := range voices {
			vector := p.voices[voice].vector
			p.tally.addAll(vector[:min(len(vector), memberTerms)])
			for _, l := range found.of(voice) {
				if other := groups.Root(l.To); other != root && lastFrom[other] != root+1 {
					lastFrom[other], bridges = root+1, append(bridges, bridge{a: root, b: other})
				}
			}
		}
		centroids[root] = p.takeCentroid()
	}
	for joined := true; joined; {
		bridges = betweenGroups(groups, bridges)
		var similar []bridge
		for _, x := range bridges {
			if x.cosine = p.likeness(centroids[x.a], centroids[x.b]); x.cosine > 0 {
				similar = append(similar, x)
			}
		}
		slices.SortStableFunc(similar, func(x, y bridge) int { return cmp.Compare(y.cosine, x.cosine) })
		joined = len(similar) > 0
		for _, x := range similar {
			// Either group may have grown since, and a chain of similar pairs must not join unlike ends.
			a, b := groups.Root(x.a), groups.Root(x.b)
			if a != b && p.likeness(centroids[a], centroids[b]) > 0 {
				groups.Join(a, b)
				p.tally.addAll(centroids[a].sum)
				p.tally.addAll(centroids[b].sum)
				centroids[groups.Root(a)] = p.takeCentroid()
			}
		}
	}
}

// betweenGroups moves the ends of bridges to the roots of their groups, and leaves one bridge for
// each pair of groups.
func betweenGroups(groups unionfind.Sets, bridges []bridge) []bridge {
	between := bridges[:0]
	for _, x := range bridges {
		if a, b := groups.Root(x.a), groups.Root(x.b); a != b {
			between = append(between, bridge{a: min(a, b), b: max(a, b)})
		}
	}
	slices.SortFunc(between, func(x, y bridge) int { return cmp.Or(int(x.a-y.a), int(x.b-y.b)) })
	return slices.Compact(between)
}
