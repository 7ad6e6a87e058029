package rrw

import (
	"math"

	"github.com/rrwd/rrwd/internal/radix"
)

// Window is the most eligible neighbours that one step chooses among.
const Window = 64

// Step returns the edge that a walk follows after it arrived on an edge of the given weight (0 at
// its start). If no neighbour is eligible the walk ends, and the edge has weight 0.
//
// A neighbour is eligible if its edge is strictly heavier than arrival. Among the first [Window] of
// them from the walk's point on the ring, the walk takes the one that it prefers.
//
// If the step needs an arc that is not loaded, ok is false and missing names the arc.
func (n *Neighbourhood) Step(walk Walk, arrival float64) (next Neighbour, missing Arc, ok bool) {
	point, preference := n.seed.draw(walk, n.Vertex)
	tier := n.tierFor(arrival)
	arcs := n.Tiers[tier].Arcs
	home := radix.Share(point, len(arcs))
	if arcs[home] == nil {
		return Neighbour{}, Arc{tier, home}, false
	}
	from := 0
	if len(arcs) > 1 || len(arcs[home]) > Window {
		from = n.order.search(arcs[home], point, len(arcs))
	}

	var w window
	w.fill(arcs[home][from:], arrival)
	for i := 1; i < len(arcs) && w.len < Window; i++ {
		arc := (home + i) % len(arcs)
		if arcs[arc] == nil {
			return Neighbour{}, Arc{tier, arc}, false
		}
		w.fill(arcs[arc], arrival)
	}
	w.fill(arcs[home][:from], arrival)
	return w.choose(preference), Arc{}, true
}

type window struct {
	eligible [Window]Neighbour
	len      uint
}

// fill takes eligible edges until the window is full. It writes every edge and counts only the
// eligible ones, since a branch on eligibility would be mispredicted all the time.
func (w *window) fill(edges []Neighbour, arrival float64) {
	filled := w.len
	for _, edge := range edges {
		if filled >= Window {
			break
		}
		w.eligible[filled] = edge
		var eligible uint
		if edge.Weight > arrival {
			eligible = 1
		}
		filled += eligible
	}
	w.len = filled
}

// choose carries the values of the best edge along, and not its index, which compiles without a branch.
func (w *window) choose(preference order) Neighbour {
	var id, weight uint64
	lowest := uint64(math.MaxUint64)
	for _, edge := range w.eligible[:w.len] {
		rank, bits := preference.of(edge.ID), math.Float64bits(edge.Weight)
		if rank <= lowest {
			lowest, id, weight = rank, edge.ID, bits
		}
	}
	return Neighbour{id, math.Float64frombits(weight)}
}
