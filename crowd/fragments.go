package crowd

import (
	"cmp"
	"math"
	"slices"

	"github.com/rrwd/rrwd/internal/unionfind"
)

const (
	minMergeCosine = 0.22 // between the centroids of two fragments
	centroidTerms  = 128
	memberTerms    = 32 // the heaviest of each vector, which count for a centroid
)

// A centroid is the heaviest terms of the sum of some vectors.
type centroid struct {
	sum []entry
	// direction has the square roots of the sum. Fragments of an event differ in their leading tag and
	// share the words below it, whereas two earthquakes share the leading word and little else.
	direction []entry
}

func (s *Stream) centroidOf(entries []entry) centroid {
	sum := s.sum(entries)
	if len(sum) > centroidTerms {
		sum = s.heaviest(sum, centroidTerms)
	}
	direction := make([]entry, len(sum))
	for i, e := range sum {
		direction[i] = entry{e.term, float32(math.Sqrt(float64(e.value)))}
	}
	return centroid{slices.Clone(sum), normalise(direction)}
}

func (s *Stream) cosine(a, b centroid) float32 {
	defer scatter(a.direction, s.termValues())()
	return dot(b.direction, s.scratch)
}

// joinFragments joins linked groups while their centroids are similar, the most similar first.
// Modularity cuts a big event into pieces, and this puts them together again.
func (s *Stream) joinFragments(groups unionfind.Sets, links []pair) {
	bridges := distinct(betweenGroups(groups, links))
	centroids := s.centroids(groups, bridges)
	for joined := true; joined; bridges = distinct(betweenGroups(groups, bridges)) {
		var similar []pair
		for _, p := range bridges {
			if p.strength = s.cosine(centroids[p.a], centroids[p.b]); p.strength >= minMergeCosine {
				similar = append(similar, p)
			}
		}
		slices.SortStableFunc(similar, func(p, q pair) int { return cmp.Compare(q.strength, p.strength) })
		joined = len(similar) > 0
		for _, p := range similar {
			// Either group may have grown since, and a chain of similar pairs must not join unlike ends.
			a, b := groups.Root(p.a), groups.Root(p.b)
			if a != b && s.cosine(centroids[a], centroids[b]) >= minMergeCosine {
				groups.Join(a, b)
				centroids[groups.Root(a)] = s.centroidOf(slices.Concat(centroids[a].sum, centroids[b].sum))
			}
		}
	}
}

// distinct sorts pairs by their ends, and keeps one of each.
func distinct(pairs []pair) []pair {
	ends := make([]int64, len(pairs))
	for i, p := range pairs {
		ends[i] = int64(p.a)<<32 | int64(p.b)
	}
	slices.Sort(ends)
	pairs = pairs[:0]
	for _, both := range slices.Compact(ends) {
		pairs = append(pairs, pair{a: int32(both >> 32), b: int32(both)})
	}
	return pairs
}

// centroids returns, by root, the centroid of each group that has a bridge.
func (s *Stream) centroids(groups unionfind.Sets, bridges []pair) []centroid {
	members, centroids := s.membersByRoot(groups), make([]centroid, len(s.active))
	for _, p := range bridges {
		for _, root := range [...]int32{p.a, p.b} {
			if centroids[root].sum != nil {
				continue
			}
			s.weights = s.weights[:0]
			for _, a := range members[root] {
				s.weights = append(s.weights, a.vector[:min(len(a.vector), memberTerms)]...)
			}
			centroids[root] = s.centroidOf(s.weights)
		}
	}
	return centroids
}
