package rrw

import (
	"math"
	"slices"

	"github.com/rrwd/rrwd/internal/radix"
)

// A Neighbour is the far end of an edge, and the edge's weight.
type Neighbour struct {
	ID     ID
	Weight float64
}

// A Ring is the edges of one vertex, in the order of their places.
type Ring struct {
	Vertex ID
	Edges  []Neighbour
	seed   Seed
	order  order
}

// NewRing returns the ring of a vertex whose edges are in ring order already.
func NewRing(seed Seed, vertex ID, edges []Neighbour) Ring {
	return Ring{Vertex: vertex, Edges: edges, seed: seed, order: seed.ringOrder(vertex)}
}

// Place returns where a neighbour lies on the ring.
func (r *Ring) Place(neighbour ID) uint64 { return r.order.of(neighbour) }

// A RingSorter puts edges in ring order. It keeps its working memory, and the zero value is ready.
type RingSorter struct {
	sorter radix.Sorter[Neighbour]
	placed []radix.Record[Neighbour]
}

// Sort returns the ring of a vertex, and sorts the edges in place for that.
func (s *RingSorter) Sort(seed Seed, vertex ID, edges []Neighbour) Ring {
	r := NewRing(seed, vertex, edges)
	s.placed = slices.Grow(s.placed[:0], len(edges))
	for _, edge := range edges {
		s.placed = append(s.placed, radix.Record[Neighbour]{Key: r.Place(edge.ID), Value: edge})
	}
	s.sorter.Sort(s.placed)
	for i := range edges {
		edges[i] = s.placed[i].Value
	}
	return r
}

// search returns the index of the first edge at or after a place. The ring is cut into a number of
// equal arcs, and edges is the arc that holds the place. Places are spread evenly, so this is an
// interpolation search.
func (o order) search(edges []Neighbour, place uint64, arcs int) int {
	if len(edges) == 0 {
		return 0
	}
	expected := func(place uint64) int { return radix.Bucket(place*uint64(arcs), len(edges)) }
	i := expected(place)
	for size := len(edges); size > 16; size /= 16 {
		i = min(max(i+expected(place)-expected(o.of(edges[i].ID)), 0), len(edges)-1)
	}
	for i > 0 && o.of(edges[i-1].ID) >= place {
		i--
	}
	for i < len(edges) && o.of(edges[i].ID) < place {
		i++
	}
	return i
}

// Weight returns the weight of the edge to a neighbour, or 0 if there is none.
func (r *Ring) Weight(neighbour ID) float64 {
	if i := r.order.search(r.Edges, r.Place(neighbour), 1); i < len(r.Edges) && r.Edges[i].ID == neighbour {
		return r.Edges[i].Weight
	}
	return 0
}

// A Reweighting is a change of one edge. An absent edge has weight 0.
type Reweighting struct {
	Neighbour ID
	Old, New  float64
}

// With returns the ring after changes, which must be in ring order, one for each neighbour.
func (r Ring) With(changes []Reweighting) Ring {
	if len(changes) == 0 {
		return r
	}
	old, kept := r.Edges, 0
	r.Edges = make([]Neighbour, 0, len(old)+len(changes))
	for _, change := range changes {
		if kept < len(old) {
			i := r.order.search(old, r.Place(change.Neighbour), 1)
			r.Edges, kept = append(r.Edges, old[kept:i]...), i
		}
		if change.Old > 0 {
			kept++
		}
		if change.New > 0 {
			r.Edges = append(r.Edges, Neighbour{change.Neighbour, change.New})
		}
	}
	r.Edges = append(r.Edges, old[kept:]...)
	return r
}

// Increment adds an amount to a weight. The sum stops at 0 and at the largest float. What is left
// of a weight after rounding errors, as in 0.1 + 0.2 - 0.3, counts as 0.
func Increment(weight, amount float64) float64 {
	const residue = 1e-12
	sum := weight + amount
	if sum <= 0 || sum < residue*weight {
		return 0
	}
	return min(sum, math.MaxFloat64)
}
