package graph

import (
	"cmp"
	"slices"

	"github.com/rrwd/rrwd/internal/radix"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store/graphstore"
)

// A side is the outgoing, or the incoming, edges of a range of vertices while changes are applied.
type side struct {
	*repair
	pass    *edgePass
	table   graphstore.Table
	stored  *graphstore.EdgeRows
	changes []radix.Record[edgeChange]    // those not yet applied, by vertex
	rows    []radix.Record[rrw.Neighbour] // likewise

	growth    int64 // in edges; a rebuild counts from nothing
	counts    ImportCounts
	changed   int64 // edges
	checksums edgeChecksums
	activity  graphstore.ActivityLog

	changeSorter radix.Sorter[edgeChange]
	edgeSorter   radix.Sorter[rrw.Neighbour]
	ringSorter   rrw.RingSorter
	reweightings []rrw.Reweighting
}

// An edit is what a batch did to one neighbourhood.
type edit struct {
	before, after *rrw.Neighbourhood
	changes       []rrw.Reweighting // valid until the next edit
}

// edit applies the changes of a vertex. Vertices must come in order.
func (s *side) edit(vertex rrw.ID) (edit, error) {
	before, err := s.stored.Get(vertex)
	if err != nil {
		return edit{}, err
	}
	ring := before.Ring
	if s.pass.fromScratch {
		ring = rrw.NewRing(s.seed, vertex, nil)
	} else if s.rebuild {
		ring = s.ringSorter.Sort(s.seed, vertex, slices.Clone(ring.Edges))
	}

	changes := takeRecordsOf(&s.changes, vertex, &s.changeSorter, func(c *edgeChange) uint64 { return ring.Place(c.neighbour) })
	rows := takeRecordsOf(&s.rows, vertex, &s.edgeSorter, func(r *rrw.Neighbour) uint64 { return ring.Place(r.ID) })
	s.reweightings = s.reweightings[:0]
	gains := 0
	for len(changes) > 0 || len(rows) > 0 {
		var edge rrw.Reweighting
		var place uint64
		if len(rows) == 0 || len(changes) > 0 && changes[0].Key < rows[0].Key {
			place, edge.Neighbour = changes[0].Key, changes[0].Value.neighbour
		} else {
			place, edge.Neighbour = rows[0].Key, rows[0].Value.ID
		}
		edge.Old = ring.Weight(edge.Neighbour)
		edge.New = s.foldRows(vertex, foldChanges(edge.Old, radix.CutPrefix(&changes, place)), radix.CutPrefix(&rows, place))
		if edge.New != edge.Old {
			s.reweightings = append(s.reweightings, edge)
		}
		if edge.New > edge.Old && (!s.reload || edge.New > before.Weight(edge.Neighbour)) {
			gains++
		}
	}
	s.activity.Add(vertex, gains)

	after := before
	if s.rebuild || len(s.reweightings) > 0 {
		after = rrw.NewNeighbourhood(ring.With(s.reweightings), before.Tiers)
		s.stored.Put(after)
	}
	s.changed += int64(len(s.reweightings))
	s.growth += int64(len(after.Edges))
	if !s.rebuild {
		s.growth -= int64(len(before.Edges))
	}
	if s.tx.ReadOnly {
		s.checksums.add(after.Ring)
	}
	return edit{before, after, s.reweightings}, nil
}

// takeRecordsOf cuts the records of a vertex off the front, and sorts them by their place on its ring.
func takeRecordsOf[T any](records *[]radix.Record[T], vertex rrw.ID, sorter *radix.Sorter[T], place func(*T) uint64) []radix.Record[T] {
	own := radix.CutPrefix(records, vertex)
	sorter.SortBy(own, place)
	return own
}

// foldChanges applies the changes of one edge, one by one, to its weight.
func foldChanges(weight float64, changes []radix.Record[edgeChange]) float64 {
	if len(changes) > 1 { // removals of vertices were added to the batch out of order
		slices.SortStableFunc(changes, func(a, b radix.Record[edgeChange]) int {
			return cmp.Compare(a.Value.sequence, b.Value.sequence)
		})
	}
	for len(changes) > 0 {
		change := changes[0].Value
		for changes = changes[1:]; len(changes) > 0 && changes[0].Value.sequence == change.sequence; changes = changes[1:] {
			change.weight = change.repeats.combine(change.weight, changes[0].Value.weight)
		}
		if change.increment {
			weight = rrw.Increment(weight, change.weight)
		} else {
			weight = change.weight
		}
	}
	return weight
}

// foldRows combines the rows of one edge, and applies the total to its weight.
func (s *side) foldRows(vertex rrw.ID, weight float64, rows []radix.Record[rrw.Neighbour]) float64 {
	if len(rows) == 0 {
		return weight
	}
	total := rows[0].Value.Weight
	for _, repeat := range rows[1:] {
		total = s.pass.combine(total, repeat.Value.Weight)
	}
	// The first of an edge's two ends counts it.
	var counted int64
	if s.settings.Directed || vertex < rows[0].Value.ID {
		counted = 1
	}
	s.counts.Repeats += counted * int64(len(rows)-1)
	if total > 0 {
		s.counts.Edges += counted
	} else {
		s.counts.Weightless += counted
	}
	return s.pass.apply(weight, total)
}
