package rrw

import (
	"cmp"
	"slices"
	"sort"

	"github.com/rrwd/rrwd/internal/radix"
)

// A Visit is a walk's arrival at a vertex.
type Visit struct {
	Walk
	From ID
}

// A Repair finds the visits to one vertex whose next step a batch of changes alters.
//
// A step depends only on the set of eligible neighbours. That set changes if an edge's weight
// crosses the weight that the walk arrived on, or if that weight crosses an edge's. Such visits
// are stepped in the old and the new neighbourhood, and those that differ are forks.
type Repair struct {
	before, after *Neighbourhood
	crossed       []span // sorted and disjoint
	incoming      Ring   // before the changes
	reweighted    map[ID]float64
	suspects      []uint64 // a bit for each hash of the neighbours whose walks may fork here
}

// A span is the weights w with low <= w < high.
type span struct{ low, high float64 }

// NewRepair prepares the repair of a vertex whose outgoing edges changed from before to after, and
// whose incoming edges were incoming. In an undirected graph both directions are the same edges.
func NewRepair(before, after *Neighbourhood, outChanges []Reweighting, incoming Ring, inChanges []Reweighting) *Repair {
	r := &Repair{before: before, after: after, incoming: incoming, reweighted: make(map[ID]float64)}
	for _, change := range inChanges {
		if change.Old > 0 { // no walk has arrived on a new edge
			r.reweighted[change.Neighbour] = change.New
		}
	}
	spans := make([]span, len(outChanges))
	for i, change := range outChanges {
		spans[i] = span{min(change.Old, change.New), max(change.Old, change.New)}
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.low, b.low) })
	for _, s := range spans {
		if last := len(r.crossed) - 1; last >= 0 && s.low <= r.crossed[last].high {
			r.crossed[last].high = max(r.crossed[last].high, s.high)
		} else {
			r.crossed = append(r.crossed, s)
		}
	}
	r.findSuspects()
	return r
}

// AffectsVisits reports whether any walk from elsewhere could fork here. If not, there is no need
// to look at the visits at all.
func (r *Repair) AffectsVisits() bool { return r.suspects != nil }

func (r *Repair) findSuspects() {
	suspect := func(from ID) {
		if r.suspects == nil {
			r.suspects = make([]uint64, 1+len(r.incoming.Edges)/8)
		}
		r.suspects[radix.Share(from, len(r.suspects))] |= 1 << (from % 64)
	}
	for from, weight := range r.reweighted {
		if weight > 0 && r.eligibleMayDiffer(r.incoming.Weight(from), weight) {
			suspect(from)
		}
	}
	// Most edges of a big vertex weigh as much as the one before.
	var weight float64
	var crossed bool
	for _, edge := range r.incoming.Edges {
		if edge.Weight != weight {
			weight, crossed = edge.Weight, r.isCrossed(edge.Weight)
		}
		if crossed {
			if _, reweighted := r.reweighted[edge.ID]; !reweighted {
				suspect(edge.ID)
			}
		}
	}
}

func (r *Repair) isSuspect(from ID) bool {
	return r.suspects != nil && r.suspects[radix.Share(from, len(r.suspects))]&(1<<(from%64)) != 0
}

// Fork returns the step that a visit now takes, if it is not the one that it took before. A walk's
// start is a visit from the vertex itself.
func (r *Repair) Fork(visit Visit) (next Neighbour, forks bool) {
	var was, is float64
	if visit.From != r.after.Vertex {
		if !r.isSuspect(visit.From) {
			return Neighbour{}, false
		}
		was = r.incoming.Weight(visit.From)
		var reweighted bool
		if is, reweighted = r.reweighted[visit.From]; !reweighted {
			is = was
		}
		if is == 0 {
			return Neighbour{}, false // the edge is gone, so the walk forks before it gets here
		}
	}
	if !r.eligibleMayDiffer(was, is) {
		return Neighbour{}, false
	}
	old, _, _ := r.before.Step(visit.Walk, was)
	next, _, _ = r.after.Step(visit.Walk, is)
	return next, next.ID != old.ID || (next.Weight == 0) != (old.Weight == 0)
}

// eligibleMayDiffer compares the neighbours above was, before, with those above is, after. They
// are the same if no edge crossed the higher of the two weights, and none lies between them on the
// side that has the lower.
func (r *Repair) eligibleMayDiffer(was, is float64) bool {
	switch {
	case r.isCrossed(max(was, is)):
		return true
	case was < is:
		return r.before.mayHaveWeight(was, is)
	case is < was:
		return r.after.mayHaveWeight(is, was)
	}
	return false
}

func (r *Repair) isCrossed(weight float64) bool {
	i := sort.Search(len(r.crossed), func(i int) bool { return r.crossed[i].high > weight })
	return i < len(r.crossed) && r.crossed[i].low <= weight
}

// mayHaveWeight is false only if no edge has a weight w with above < w <= upTo. It looks no further
// than the top tier, which keeps it cheap.
func (n *Neighbourhood) mayHaveWeight(above, upTo float64) bool {
	top := n.Tiers[len(n.Tiers)-1]
	return above < top.Above || slices.ContainsFunc(top.Arcs[0], func(edge Neighbour) bool {
		return above < edge.Weight && edge.Weight <= upTo
	})
}
