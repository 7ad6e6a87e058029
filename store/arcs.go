package store

import (
	"context"

	"github.com/rrwd/rrwd/rrw"
)

// An ArcReader loads just the arcs of stored neighbourhoods that steps ask for.
type ArcReader struct {
	*sheet
	requested map[arcOf]bool
	sorter    rrw.RingSorter
}

type arcOf struct {
	*rrw.Neighbourhood
	rrw.Arc
}

func (a arcOf) part() int32 { return arcPart(a.Arc, len(a.Tiers)) }

// fill loads the arc from its neighbourhood's rows, and reports whether it is there.
func (a arcOf) fill(rows []row) bool {
	edges := unpackArc(nil, findPart(rows, a.part()))
	a.Tiers[a.Tier].Arcs[a.Index] = edges
	return edges != nil
}

// ReadArcs loads the top tier of each of the vertices.
func (t *Tx) ReadArcs(ctx context.Context, vertices []rrw.ID) (*ArcReader, error) {
	table, _ := t.Settings.WalkedEdges()
	r := &ArcReader{sheet: t.newSheet(table), requested: make(map[arcOf]bool)}
	r.fresh = ownWrites
	return r, r.loadParts(ctx, columns{vertices: signed(vertices), parts: make([]int32, len(vertices))})
}

// Top returns the neighbourhood of one of the vertices, with only its top tier loaded.
func (r *ArcReader) Top(vertex rrw.ID) (*rrw.Neighbourhood, error) {
	return unpackStoredTop(rrw.Seed(r.tx.Settings.Seed), vertex, findPart(r.stored[vertex], 0), &r.sorter)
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
