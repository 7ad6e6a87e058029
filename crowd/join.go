package crowd

import (
	"context"
	"math"
	"slices"

	"github.com/rrwd/rrwd/internal/leiden"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/internal/unionfind"
)

// resolutionScale makes communities a little smaller than modularity would, since fragments can be
// joined afterwards and lumps cannot be parted.
const resolutionScale = 1.35

// A pair is two indexes into the active authors, and how strongly they belong together.
type pair struct {
	a, b     int32
	strength float32
}

// joinLinked makes crowds of authors who have links. It joins those who use the very same terms, then
// the communities of the links, then the communities that are about the same thing, and last it lets
// go of the members who are not.
func (s *Stream) joinLinked(crowds unionfind.Sets, authorOf func(serial int64) *author) {
	s.joinEchoes(crowds)
	s.pairs = s.pairs[:0]
	for _, a := range s.active {
		for _, l := range a.links {
			if b := authorOf(l.serial); b != nil {
				s.pairs = append(s.pairs, pair{a.place, b.place, l.cosine})
			}
		}
	}
	scaleLocally(s.pairs, len(s.active))
	groups := slices.Clone(crowds)
	pairs := betweenGroups(groups, s.pairs)
	joinCommunities(groups, pairs)
	s.joinFragments(groups, pairs)
	for _, members := range s.membersByRoot(groups) {
		members = s.withoutStrays(members)
		for _, a := range members {
			crowds.Join(members[0].place, a.place)
		}
	}
}

// joinEchoes joins the authors whose profiles have the same terms. As one node, a storm of copies
// can neither be cut up nor outweigh the rest of the graph.
func (s *Stream) joinEchoes(groups unionfind.Sets) {
	first := make(map[uint64]int32, len(s.active))
	for _, a := range s.active {
		if len(a.vector) == 0 {
			continue
		}
		if a.fingerprint == 0 {
			for _, e := range a.profile.counts {
				hash := s.vocabulary.terms[e.term].hash
				a.fingerprint += hash * (hash>>32 | 1) // the hashes of similar words are too regular to be summed as they are
			}
		}
		if place, found := first[a.fingerprint]; found {
			groups.Join(place, a.place)
		} else {
			first[a.fingerprint] = a.place
		}
	}
}

// scaleLocally measures each link against the tenth best at its two ends. So people who tell of an
// event in their own words hold together as firmly as those who copy a headline.
func scaleLocally(pairs []pair, authors int) {
	const rank = 10
	best, room := make([][]link, authors), make([]link, authors*rank)
	for i := range best {
		best[i] = room[i*rank : i*rank : (i+1)*rank]
	}
	for _, p := range pairs {
		best[p.a], best[p.b] = keepBest(best[p.a], link{cosine: p.strength}), keepBest(best[p.b], link{cosine: p.strength})
	}
	for i, p := range pairs {
		a, b := best[p.a], best[p.b]
		pairs[i].strength /= float32(math.Sqrt(float64(a[len(a)-1].cosine * b[len(b)-1].cosine)))
	}
}

// betweenGroups turns pairs of authors into pairs of their groups' roots, in place and with the
// lower root first. It drops those within a group.
func betweenGroups(groups unionfind.Sets, pairs []pair) []pair {
	between := pairs[:0]
	for _, p := range pairs {
		if a, b := groups.Root(p.a), groups.Root(p.b); a != b {
			between = append(between, pair{min(a, b), max(a, b), p.strength})
		}
	}
	return between
}

// joinCommunities joins the groups that Leiden puts into one community.
func joinCommunities(groups unionfind.Sets, pairs []pair) {
	if len(pairs) == 0 {
		return
	}
	graph := graphOf(len(groups), pairs)
	defer graph.Close()
	// The graph is in memory and the context never ends, so this cannot fail.
	found, _ := leiden.Partition(context.Background(), graph, leiden.Singletons(len(groups)), leiden.Options{Scale: resolutionScale})
	for _, members := range leiden.Groups(found.Community, found.Count) {
		for _, member := range members[1:] {
			groups.Join(members[0], member)
		}
	}
}

func graphOf(nodes int, pairs []pair) *leiden.Graph {
	degrees := make([]int32, nodes)
	for _, p := range pairs {
		degrees[p.a]++
		degrees[p.b]++
	}
	rows, free := make([][]leiden.Edge, nodes), make([]leiden.Edge, 2*len(pairs))
	for node, degree := range degrees {
		rows[node], free = free[:0:degree], free[degree:]
	}
	for _, p := range pairs {
		rows[p.a] = append(rows[p.a], leiden.Edge{To: p.b, Weight: p.strength})
		rows[p.b] = append(rows[p.b], leiden.Edge{To: p.a, Weight: p.strength})
	}
	graph := leiden.NewGraph(spill.NewSpace(math.MaxInt64, 0), nodes)
	for node, edges := range rows {
		graph.Set(leiden.Node(node), edges)
	}
	return graph
}

// membersByRoot returns the members of each group, at the place of its root.
func (s *Stream) membersByRoot(groups unionfind.Sets) [][]*author {
	members := make([][]*author, len(s.active))
	for _, a := range s.active {
		root := groups.Root(a.place)
		members[root] = append(members[root], a)
	}
	return members
}

// withoutStrays removes, in place, the members who are far less like the others than is usual in
// their group. Leiden finds a community for anyone who has a link, however faint.
func (s *Stream) withoutStrays(members []*author) []*author {
	const (
		minShareOfUsual = 0.3
		// A mean cosine of ampleFit is always enough, or many near copies would drive out everyone else.
		ampleFit = 0.04
	)
	if len(members) <= 2 {
		return members
	}
	totals := s.termValues()
	for _, a := range members {
		for _, e := range a.vector {
			totals[e.term] += e.value
		}
	}
	fits, usual := make([]float64, len(members)), 0.0
	for i, a := range members {
		fits[i] = float64(dot(a.vector, totals)-1) / float64(len(members)-1)
		usual += fits[i] / float64(len(members))
	}
	kept := members[:0]
	for i, a := range members {
		for _, e := range a.vector {
			totals[e.term] = 0
		}
		if fits[i] >= min(minShareOfUsual*usual, ampleFit) {
			kept = append(kept, a)
		}
	}
	return kept
}
