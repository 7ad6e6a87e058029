package graphstore

import (
	"context"
	"fmt"
	"slices"

	"github.com/rrwd/rrwd/internal/codec"
	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/rrw"
)

// unpackTop returns a neighbourhood with only its top tier loaded. No row means no edges.
func unpackTop(seed rrw.Seed, vertex rrw.ID, data []byte) (*rrw.Neighbourhood, error) {
	if data == nil {
		return rrw.NewNeighbourhood(rrw.NewRing(seed, vertex, nil), nil), nil
	}
	tiers, ok := codec.UnpackTiers(data)
	if !ok {
		return nil, damagedEdges(vertex)
	}
	return &rrw.Neighbourhood{Ring: rrw.NewRing(seed, vertex, nil), Tiers: tiers}, nil
}

// rowSeed orders the stored edges of a vertex that has only one row, whatever the setting seed is. So a
// change of seed rewrites few rows. It equals the default seed, which therefore needs no sorting.
const rowSeed rrw.Seed = 1

// unpackStoredTop is unpackTop for a row of a table, as opposed to one of an [EdgeCopy].
func unpackStoredTop(seed rrw.Seed, vertex rrw.ID, data []byte, sorter *rrw.RingSorter) (*rrw.Neighbourhood, error) {
	n, err := unpackTop(seed, vertex, data)
	if err == nil && len(n.Tiers) == 1 && seed != rowSeed {
		sorter.Sort(seed, vertex, n.Tiers[0].Arcs[0])
	}
	return n, err
}

func damagedEdges(vertex rrw.ID) error {
	return fmt.Errorf("%w: the edges of vertex %d cannot be read", fault.ErrDamaged, int64(vertex))
}

// EdgeRows are the whole neighbourhoods of some vertices, to be read and replaced.
type EdgeRows struct {
	*rowSet
	// Copy, if set, gets every neighbourhood that is put.
	Copy *EdgeCopy

	sorter rrw.RingSorter
	edges  []rrw.Neighbour
	packed []byte
	rows   []row
}

// LoadEdges reads the neighbourhoods of a scope from a table of edges.
func (t *Tables) LoadEdges(ctx context.Context, table Table, scope Scope) (*EdgeRows, error) {
	s := &EdgeRows{rowSet: t.newRowSet(table)}
	return s, s.load(ctx, scope)
}

// Get returns the stored neighbourhood of a vertex, in the order that it was built in.
func (s *EdgeRows) Get(vertex rrw.ID) (*rrw.Neighbourhood, error) {
	var seed rrw.Seed
	if s.tables.built != nil {
		seed = rrw.Seed(s.tables.built.Seed)
	}
	rows := s.stored[vertex]
	n, err := unpackStoredTop(seed, vertex, findPart(rows, 0), &s.sorter)
	if err != nil {
		return nil, err
	}
	if len(n.Tiers) == 1 {
		n.Edges = n.Tiers[0].Arcs[0]
		return n, nil
	}
	total := 0
	for _, r := range rows {
		total += codec.ArcLength(r.data)
	}
	var ok bool
	edges := make([]rrw.Neighbour, 0, total)
	for t, tier := range n.Tiers[:len(n.Tiers)-1] {
		for i := range tier.Arcs {
			start := len(edges)
			edges, ok = codec.UnpackArc(edges, findPart(rows, codec.ArcPart(rrw.Arc{Tier: t, Index: i}, len(n.Tiers))))
			if !ok {
				return nil, damagedEdges(vertex)
			}
			tier.Arcs[i] = edges[start:]
		}
		if t == 0 {
			n.Edges = edges
		}
	}
	return n, nil
}

// Put replaces the neighbourhood of a vertex.
func (s *EdgeRows) Put(n *rrw.Neighbourhood) {
	s.packed, s.rows = s.packed[:0], s.rows[:0]
	for t, tier := range n.Tiers {
		var described []rrw.Tier
		if t == len(n.Tiers)-1 {
			described = n.Tiers
		}
		for i, arc := range tier.Arcs {
			start := len(s.packed)
			s.packed = codec.PackArc(s.packed, arc, described)
			s.rows = append(s.rows, row{n.Vertex, codec.ArcPart(rrw.Arc{Tier: t, Index: i}, len(n.Tiers)), s.packed[start:]})
		}
	}
	if len(n.Edges) == 0 {
		s.rows = s.rows[:0]
	}
	slices.SortFunc(s.rows, byPart)
	if s.Copy != nil {
		s.Copy.add(n.Vertex, s.rows)
	}
	if len(s.rows) == 1 && rrw.Seed(s.tables.settings.Seed) != rowSeed {
		s.edges = append(s.edges[:0], n.Edges...)
		s.rows[0].data = codec.PackArc(s.packed[:0], s.sorter.Sort(rowSeed, n.Vertex, s.edges).Edges, nil)
	}
	s.replace(n.Vertex, s.rows)
}
