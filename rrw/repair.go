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
	Origin Origin
}

// An Origin stands for the neighbour that a walk came from: it is the first [OriginBits] of that
// neighbour's place on the ring. Visits take the most storage, and a whole id would add half to it.
type Origin uint32

// OriginBits is enough that few neighbours share an origin, even among a million.
const OriginBits = 22

// Origin returns the origin of a step from one vertex to another.
func (s Seed) Origin(from, to ID) Origin { return originAt(s.ringOrder(to).of(from)) }

func originAt(place uint64) Origin { return Origin(place >> (64 - OriginBits)) }

func (o Origin) firstPlace() uint64 { return uint64(o) << (64 - OriginBits) }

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
	mayForkFrom   []uint64 // a bit for each share of the origins, set if walks from there may fork here

	// Building the reach takes passes over the ring, so it pays only after many visits have been stepped.
	reach           reach
	changes         []Reweighting // the input of the reach
	stepsUntilReach int           // starts at 0 for a small vertex, which therefore never builds one
}

// A span is the weights w with low <= w < high.
type span struct{ low, high float64 }

func (c Reweighting) crossed() span { return span{min(c.Old, c.New), max(c.Old, c.New)} }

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
		spans[i] = change.crossed()
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.low, b.low) })
	for _, s := range spans {
		if last := len(r.crossed) - 1; last >= 0 && s.low <= r.crossed[last].high {
			r.crossed[last].high = max(r.crossed[last].high, s.high)
		} else {
			r.crossed = append(r.crossed, s)
		}
	}
	r.markOrigins()
	const smallVertex, edgesPerStep = 2 * Window, 16
	if r.AffectsVisits() && len(after.Edges) > smallVertex {
		r.changes, r.stepsUntilReach = slices.Clone(outChanges), len(after.Edges)/edgesPerStep
	}
	return r
}

// AffectsVisits reports whether any walk from elsewhere could fork here. If not, there is no need
// to look at the visits at all.
func (r *Repair) AffectsVisits() bool { return r.mayForkFrom != nil }

func (r *Repair) markOrigins() {
	mark := func(from ID) {
		if r.mayForkFrom == nil {
			r.mayForkFrom = make([]uint64, 1+len(r.incoming.Edges)/8)
		}
		bit := r.originBit(originAt(r.incoming.Place(from)))
		r.mayForkFrom[bit/64] |= 1 << (bit % 64)
	}
	for from, weight := range r.reweighted {
		if weight > 0 && r.eligibleMayDiffer(r.incoming.Weight(from), weight) {
			mark(from)
		}
	}
	// Most edges of a big vertex share their weight with the previous edge, so its answer is reused.
	var weight float64
	var crossed bool
	for _, edge := range r.incoming.Edges {
		if edge.Weight != weight {
			weight, crossed = edge.Weight, r.isCrossed(edge.Weight)
		}
		if crossed {
			if _, reweighted := r.reweighted[edge.ID]; !reweighted {
				mark(edge.ID)
			}
		}
	}
}

func (r *Repair) originBit(origin Origin) uint {
	return uint(radix.Bucket(origin.firstPlace(), 64*len(r.mayForkFrom)))
}

// Forks yields the step that a visit now takes, if it is not the one that it took before. It does
// so for each neighbour that has the visit's origin: [Splice] ignores a fork that is not on the path.
// Call it only if [Repair.AffectsVisits].
func (r *Repair) Forks(visit Visit, yield func(from ID, next Neighbour)) {
	if bit := r.originBit(visit.Origin); r.mayForkFrom[bit/64]&(1<<(bit%64)) == 0 {
		return
	}
	edges := r.incoming.Edges
	for _, edge := range edges[r.incoming.order.search(edges, visit.Origin.firstPlace(), 1):] {
		if originAt(r.incoming.Place(edge.ID)) != visit.Origin {
			return
		}
		weight, reweighted := r.reweighted[edge.ID]
		if !reweighted {
			weight = edge.Weight
		}
		if weight == 0 {
			continue // the edge is gone, so the walk forks before it gets here
		}
		if next, forks := r.fork(visit.Walk, edge.Weight, weight); forks {
			yield(edge.ID, next)
		}
	}
}

// ForkAtStart returns the first step of a walk from this vertex, if it is not the one that it took before.
func (r *Repair) ForkAtStart(number uint16) (next Neighbour, forks bool) {
	return r.fork(Walk{r.after.Vertex, number}, 0, 0)
}

// fork compares the steps of a walk that used to arrive on one weight, and now does on another.
func (r *Repair) fork(walk Walk, oldArrival, newArrival float64) (next Neighbour, forks bool) {
	if (oldArrival == newArrival && r.outOfReach(walk, newArrival)) || !r.eligibleMayDiffer(oldArrival, newArrival) {
		return Neighbour{}, false
	}
	r.stepsUntilReach--
	if r.stepsUntilReach == 0 {
		r.reach = newReach(r.before.Ring, r.after.Ring, r.changes)
	}
	old, _, _ := r.before.Step(walk, oldArrival)
	next, _, _ = r.after.Step(walk, newArrival)
	return next, next.ID != old.ID || (next.Weight == 0) != (old.Weight == 0)
}

func (r *Repair) outOfReach(walk Walk, arrival float64) bool {
	if r.reach == nil {
		return false
	}
	point, _ := r.after.seed.draw(walk, r.after.Vertex)
	return !r.reach.covers(point, arrival)
}

// eligibleMayDiffer compares the neighbours that were eligible with those that are now. They
// are the same if no changed edge crossed the higher of the two weights, and the neighbourhood that
// goes with the lower weight has no edge between the two.
func (r *Repair) eligibleMayDiffer(oldArrival, newArrival float64) bool {
	switch {
	case r.isCrossed(max(oldArrival, newArrival)):
		return true
	case oldArrival < newArrival:
		return r.before.mayHaveWeight(oldArrival, newArrival)
	case newArrival < oldArrival:
		return r.after.mayHaveWeight(newArrival, oldArrival)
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
