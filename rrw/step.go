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
	home := radix.Bucket(point, len(arcs))
	if arcs[home] == nil {
		return Neighbour{}, Arc{tier, home}, false
	}
	from := 0
	if len(arcs) > 1 || len(arcs[home]) > Window {
		from = n.order.search(arcs[home], point, len(arcs))
	}

	w := window{preference: preference, room: Window, lowest: math.MaxUint64}
	if arrival > n.Tiers[tier].Above {
		w.above = arrival
	}
	w.add(arcs[home][from:])
	for i := 1; i < len(arcs) && w.room > 0; i++ {
		arc := (home + i) % len(arcs)
		if arcs[arc] == nil {
			return Neighbour{}, Arc{tier, arc}, false
		}
		w.add(arcs[arc])
	}
	w.add(arcs[home][:from])
	return w.best, Arc{}, true
}

// Narrow drops from the top tier, in place, the edges that are not heavier than arrival. That saves
// later steps from filtering them out, but no later step may arrive on a lower weight.
func (n *Neighbourhood) Narrow(arrival float64) {
	if top := &n.Tiers[len(n.Tiers)-1]; arrival > top.Above {
		top.Above, top.Arcs[0] = arrival, copyHeavier(top.Arcs[0], top.Arcs[0], arrival)
	}
}

// A window is the eligible edges that a step has seen so far.
type window struct {
	preference order
	above      float64 // edges must be heavier than this; 0 if all are
	room       int
	best       Neighbour
	lowest     uint64 // the rank of best
}

func (w *window) add(edges []Neighbour) {
	if w.room == 0 || len(edges) == 0 {
		return
	}
	if w.above > 0 {
		edges = copyHeavier(make([]Neighbour, Window)[:w.room], edges, w.above)
	}
	edges = edges[:min(len(edges), w.room)]
	w.room -= len(edges)
	// Keeping the best edge's values instead of its index lets the loop compile without a branch.
	preference, lowest, id, weight := w.preference, w.lowest, w.best.ID, math.Float64bits(w.best.Weight)
	for _, edge := range edges {
		rank, bits := preference.of(edge.ID), math.Float64bits(edge.Weight)
		if rank <= lowest {
			lowest, id, weight = rank, edge.ID, bits
		}
	}
	w.lowest, w.best = lowest, Neighbour{id, math.Float64frombits(weight)}
}

// copyHeavier copies the edges above a weight, as many as fit. It writes every edge but counts only
// the heavier ones, since a branch on the weight would be mispredicted all the time.
func copyHeavier(into, edges []Neighbour, weight float64) []Neighbour {
	var filled uint
	for _, edge := range edges {
		if filled >= uint(len(into)) {
			break
		}
		into[filled] = edge
		var heavier uint
		if edge.Weight > weight {
			heavier = 1
		}
		filled += heavier
	}
	return into[:filled]
}
