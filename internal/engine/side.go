package engine

import (
	"cmp"
	"slices"

	"github.com/rrwd/rrwd/internal/radix"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// A side is the outgoing, or the incoming, edges of a range of vertices while changes are applied.
type side struct {
	*update
	table   store.Table
	sheet   *store.EdgeSheet
	copy    *store.EdgeCopy
	changes []radix.Record[edgeChange] // those not yet applied, by vertex

	growth int64 // a rebuild counts from nothing
	counts store.ImportCounts
	totals edgeTotals

	changeSorter radix.Sorter[edgeChange]
	edgeSorter   radix.Sorter[rrw.Neighbour]
	reweightings []rrw.Reweighting
}

// An edit is what a batch did to one neighbourhood.
type edit struct {
	before, after *rrw.Neighbourhood
	changes       []rrw.Reweighting // valid until the next edit
}

// edit applies the changes of a vertex. Vertices must come in order.
func (s *side) edit(vertex rrw.ID) (edit, error) {
	before, err := s.sheet.Get(vertex)
	if err != nil {
		return edit{}, err
	}
	ring := before.Ring
	if s.replacing() {
		ring = rrw.NewRing(s.seed, vertex, nil)
	} else if s.rebuild {
		ring = rrw.NewRing(s.seed, vertex, ring.Edges).Sorted(&s.edgeSorter)
	}

	own := 0
	for ; own < len(s.changes) && s.changes[own].Key == vertex; own++ {
		s.changes[own].Key = ring.Place(s.changes[own].Value.neighbour)
	}
	s.changeSorter.Sort(s.changes[:own])
	s.reweightings = s.reweightings[:0]
	for _, group := range radix.Groups(s.changes[:own]) {
		neighbour := group[0].Value.neighbour
		old := ring.Weight(neighbour)
		if weight := s.fold(vertex, old, group); weight != old {
			s.reweightings = append(s.reweightings, rrw.Reweighting{Neighbour: neighbour, Old: old, New: weight})
		}
	}
	s.changes = s.changes[own:]

	after := before
	if s.rebuild || len(s.reweightings) > 0 {
		after = rrw.Index(ring.With(s.reweightings), before.Tiers)
		s.sheet.Put(after, s.copy)
	}
	if s.growth += int64(len(after.Edges)); !s.rebuild {
		s.growth -= int64(len(before.Edges))
	}
	if s.verifying {
		s.totals.count(after.Ring)
	}
	return edit{before, after, s.reweightings}, nil
}

// fold applies the changes of one edge, one by one, to its weight.
func (s *side) fold(vertex rrw.ID, weight float64, changes []radix.Record[edgeChange]) float64 {
	if len(changes) > 1 { // the removal of a vertex joins the batch late
		slices.SortFunc(changes, func(a, b radix.Record[edgeChange]) int {
			return cmp.Compare(a.Value.sequence, b.Value.sequence)
		})
	}
	for i := range changes {
		switch change := &changes[i].Value; change.kind {
		case setWeight:
			weight = change.weight
		case addWeight:
			weight = rrw.Increment(weight, change.weight)
		case fileRow: // and so are all that follow
			total := change.weight
			for _, repeat := range changes[i+1:] {
				total = s.file.Combine(total, repeat.Value.weight)
			}
			if s.tx.Settings.Directed || vertex < change.neighbour {
				s.countRows(total, len(changes)-i)
			}
			return s.file.apply(weight, total)
		}
	}
	return weight
}

func (s *side) countRows(total float64, rows int) {
	s.counts.Repeats += int64(rows - 1)
	if total > 0 {
		s.counts.Edges++
	} else {
		s.counts.Weightless++
	}
}
