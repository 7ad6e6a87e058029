package crowd

import (
	"cmp"
	"math"
	"slices"

	"github.com/rrwd/rrwd/internal/unionfind"
)

const (
	// Two groups are fragments of one conversation if the cosine of their centroids is this high.
	minMergeCosine = 0.2
	// Only a link this strong makes two groups worth comparing.
	minBridgeCosine = minMergeCosine / 2
	// A centroid sums this many of each member's heaviest terms.
	centroidTerms = 16
)

// A pair is two indexes into the active authors, and how strongly they belong together.
type pair struct {
	a, b     int32
	strength float32
}

// bestPairs holds the strongest pair so far for each active author.
type bestPairs []pair

func (f bestPairs) offer(p pair) {
	for _, place := range [...]int32{p.a, p.b} {
		if p.strength > f[place].strength {
			f[place] = p
		}
	}
}

// join uses only the best pair of each author. Using all that are strong enough, as Property 2
// does, chains unrelated conversations together.
func (f bestPairs) join(groups unionfind.Sets) {
	for _, p := range f {
		if p.strength > 0 {
			groups.Join(p.a, p.b)
		}
	}
}

func (n *neighbours) join(active []*author, groups unionfind.Sets) {
	pairs, totals := n.pairs[:0], make([]float32, len(active))
	for _, a := range active {
		for _, l := range a.links {
			if b := n.authorOf(l.serial); b != nil {
				pairs = append(pairs, pair{a.place, b.place, l.cosine})
				totals[a.place] += l.cosine
				totals[b.place] += l.cosine
			}
		}
	}
	n.pairs = pairs

	// An author who is a little like everyone says little about anyone, so a link counts for less
	// the more links its ends have: cosine / (total a * total b)^(3/8).
	for i, total := range totals {
		totals[i] = float32(math.Sqrt(math.Sqrt(float64(total) * math.Sqrt(float64(total)))))
	}
	best, epsilon := make(bestPairs, len(active)), n.stream.config.minSimilarity()
	for _, p := range pairs {
		if p.strength >= epsilon {
			best.offer(pair{p.a, p.b, p.strength / (totals[p.a] * totals[p.b])})
		}
	}
	best.join(groups)

	bridges := slices.DeleteFunc(pairs, func(p pair) bool { return p.strength < max(minBridgeCosine, epsilon) })
	n.stream.joinFragments(active, groups, bridges)
}

// joinFragments joins each group to the most similar one that a bridge leads to, until no two are
// similar enough. Without it, a big event would be many crowds of three or four.
func (s *Stream) joinFragments(active []*author, groups unionfind.Sets, bridges []pair) {
	const maxRounds = 16
	best := make(bestPairs, len(active))
	for range maxRounds {
		bridges = pairsOfGroups(groups, bridges)
		centroids := s.centroids(active, groups, bridges)
		clear(best)
		similar := false
		for rest := bridges; len(rest) > 0; {
			a := rest[0].a
			undo := scatter(centroids[a], s.termValues())
			for ; len(rest) > 0 && rest[0].a == a; rest = rest[1:] {
				if cosine := dot(centroids[rest[0].b], s.scratch); cosine >= minMergeCosine {
					best.offer(pair{a, rest[0].b, cosine})
					similar = true
				}
			}
			undo()
		}
		if !similar {
			return
		}
		best.join(groups)
	}
}

// pairsOfGroups turns pairs of authors into the distinct pairs of their groups' roots, in order. The
// lower root comes first, and is most often that of the larger group.
func pairsOfGroups(groups unionfind.Sets, pairs []pair) []pair {
	distinct := pairs[:0]
	for _, p := range pairs {
		if a, b := groups.Root(p.a), groups.Root(p.b); a != b {
			distinct = append(distinct, pair{a: min(a, b), b: max(a, b)})
		}
	}
	slices.SortFunc(distinct, func(p, q pair) int { return cmp.Compare(int64(p.a)<<32|int64(p.b), int64(q.a)<<32|int64(q.b)) })
	return slices.Compact(distinct)
}

// centroids returns, by root, the mean direction of each group that has a bridge.
func (s *Stream) centroids(active []*author, groups unionfind.Sets, bridges []pair) [][]entry {
	if len(bridges) == 0 {
		return nil
	}
	members := make([]int, len(active))
	for _, a := range active {
		members[groups.Root(a.place)]++
	}
	centroids := make([][]entry, len(active))
	s.weights = growTo(s.weights[:cap(s.weights)], len(active)*centroidTerms)
	free := s.weights
	for _, p := range bridges {
		for _, root := range [...]int32{p.a, p.b} {
			if room := members[root] * centroidTerms; centroids[root] == nil {
				centroids[root], free = free[:0:room], free[room:]
			}
		}
	}
	for _, a := range active {
		if root := groups.Root(a.place); centroids[root] != nil {
			centroids[root] = append(centroids[root], a.vector[:min(len(a.vector), centroidTerms)]...)
		}
	}
	for root, entries := range centroids {
		if entries != nil {
			centroids[root] = normalise(s.sum(entries))
		}
	}
	return centroids
}
