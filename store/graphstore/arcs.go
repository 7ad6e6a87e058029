package graphstore

import (
	"context"

	"github.com/rrwd/rrwd/internal/codec"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// An ArcReader loads just the arcs of stored neighbourhoods that steps ask for.
type ArcReader struct {
	*rowSet
	requested map[arcOf]bool
	sorter    rrw.RingSorter
}

type arcOf struct {
	*rrw.Neighbourhood
	rrw.Arc
}

func (a arcOf) part() int32 { return codec.ArcPart(a.Arc, len(a.Tiers)) }

// fill loads the arc from its neighbourhood's rows, and reports whether it is there.
func (a arcOf) fill(rows []row) bool {
	edges, ok := codec.UnpackArc(nil, findPart(rows, a.part()))
	a.Tiers[a.Tier].Arcs[a.Index] = edges
	return ok
}

// ReadArcs loads the top tier of each of the vertices.
func (t *Tables) ReadArcs(ctx context.Context, vertices []rrw.ID) (*ArcReader, error) {
	table, _ := WalkedEdges(t.settings)
	r := &ArcReader{rowSet: t.newRowSet(table), requested: make(map[arcOf]bool)}
	r.fresh = store.OwnWrites
	return r, r.loadParts(ctx, columns{vertices: Signed(vertices), parts: make([]int32, len(vertices))})
}

// Top returns the neighbourhood of one of the vertices, with only its top tier loaded.
func (r *ArcReader) Top(vertex rrw.ID) (*rrw.Neighbourhood, error) {
	return unpackStoredTop(rrw.Seed(r.tables.settings.Seed), vertex, findPart(r.stored[vertex], 0), &r.sorter)
}

// Request notes an arc for [ArcReader.Fetch]. It returns false: the arc is not loaded yet.
func (r *ArcReader) Request(n *rrw.Neighbourhood, arc rrw.Arc) bool {
	r.requested[arcOf{n, arc}] = true
	return false
}

// Fetch loads the requested arcs in one round trip.
func (r *ArcReader) Fetch(ctx context.Context) error {
	var wanted columns
	for arc := range r.requested {
		wanted.add(row{vertex: arc.Vertex, part: arc.part()})
	}
	if err := r.loadParts(ctx, wanted); err != nil {
		return err
	}
	for arc := range r.requested {
		if !arc.fill(r.stored[arc.Vertex]) {
			return damagedEdges(arc.Vertex)
		}
	}
	clear(r.requested)
	return nil
}
