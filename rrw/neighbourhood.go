package rrw

import (
	"slices"
	"sort"

	"github.com/rrwd/rrwd/internal/radix"
)

const (
	arcEdges  = 128          // the edges in a newly cut arc, on average
	topEdges  = 2 * arcEdges // the most edges in the top tier
	tierRatio = 8            // a new tier holds about one in so many edges of the tier below
	maxTiers  = 32
)

// A Neighbourhood indexes the ring of a vertex so that a step looks at a few hundred edges at any
// degree. Its shape never affects which step is taken.
//
// The first tier is the whole ring, and each further tier repeats the heaviest edges of the one
// below. A step scans the highest tier that has all its eligible edges, where they are dense. Tiers
// are cut into arcs, which can be loaded one by one. The top tier is a single arc.
type Neighbourhood struct {
	Ring  // Edges is nil unless every arc is loaded
	Tiers []Tier
}

// A Tier is the edges that are heavier than some weight, in ring order.
type Tier struct {
	Above float64
	Arcs  [][]Neighbour // equal shares of the ring; nil is an arc that is not loaded
}

// An Arc names one arc of a neighbourhood.
type Arc struct{ Tier, Index int }

// NewNeighbourhood builds the neighbourhood of a ring. It keeps the shape of previous tiers while that still
// suits, so that a small change alters few arcs. A ring that fits in one tier always has just one.
func NewNeighbourhood(ring Ring, previous []Tier) *Neighbourhood {
	if ring.Edges == nil {
		ring.Edges = []Neighbour{}
	}
	n := &Neighbourhood{Ring: ring}
	if !n.cutAsBefore(previous) {
		n.cutAfresh()
	}
	return n
}

func (n *Neighbourhood) cutAfresh() {
	n.Tiers = n.Tiers[:0]
	edges, above := n.Edges, 0.0
	for len(edges) > topEdges && len(n.Tiers) < maxTiers-1 {
		n.addTier(above, edges, (len(edges)+arcEdges-1)/arcEdges)
		// Ring order is random, so the first edges are a fair sample.
		var sample [topEdges]float64
		for i := range sample {
			sample[i] = edges[i].Weight
		}
		slices.Sort(sample[:])
		above = sample[topEdges-topEdges/tierRatio]
		edges, _ = heavier(edges, above)
	}
	n.addTier(above, edges, 1)
}

// cutAsBefore cuts the ring as before, and reports whether arcs and tiers are still of fair sizes.
func (n *Neighbourhood) cutAsBefore(previous []Tier) bool {
	if len(previous) < 2 || len(n.Edges) <= topEdges {
		return false
	}
	edges := n.Edges
	for i, next := range previous[1:] {
		arcs := len(previous[i].Arcs)
		upper, ties := heavier(edges, next.Above)
		if perArc := len(edges) / arcs; perArc < arcEdges/2 || perArc > 2*arcEdges {
			return false
		}
		if sparsest := len(upper) + ties; sparsest*4*tierRatio < len(edges) {
			return false
		}
		n.addTier(previous[i].Above, edges, arcs)
		edges = upper
	}
	n.addTier(previous[len(previous)-1].Above, edges, 1)
	return len(edges) <= topEdges
}

func (n *Neighbourhood) addTier(above float64, edges []Neighbour, arcs int) {
	tier := Tier{Above: above, Arcs: make([][]Neighbour, arcs)}
	for arc := range arcs - 1 {
		end := sort.Search(len(edges), func(i int) bool { return radix.Bucket(n.Place(edges[i].ID), arcs) > arc })
		tier.Arcs[arc], edges = edges[:end], edges[end:]
	}
	tier.Arcs[arcs-1] = edges
	n.Tiers = append(n.Tiers, tier)
}

// heavier returns the edges above a weight, and the number that have exactly that weight.
func heavier(edges []Neighbour, weight float64) (above []Neighbour, ties int) {
	above = make([]Neighbour, 0, len(edges)/tierRatio)
	for _, edge := range edges {
		if edge.Weight > weight {
			above = append(above, edge)
		} else if edge.Weight == weight {
			ties++
		}
	}
	return above, ties
}

// tierFor returns the highest tier that holds every edge heavier than a weight.
func (n *Neighbourhood) tierFor(weight float64) int {
	tier := len(n.Tiers) - 1
	for n.Tiers[tier].Above > weight {
		tier--
	}
	return tier
}
