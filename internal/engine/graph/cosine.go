package graph

import (
	"context"
	"errors"

	"github.com/rrwd/rrwd/internal/radix"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store/graphstore"
)

// An edgeWithPopularity is an edge with the popularity of its Neighbour. The record's key is the other
// end.
type edgeWithPopularity struct {
	rrw.Neighbour
	popularity rrw.Popularity
	isSource   bool // the neighbour is the edge's source
}

// weigh applies edits to the given edges, and returns what that does to their cosine weights.
// Those need the popularity of both ends, so each edge is sent from one end to the other.
func (rp *repair) weigh(ctx context.Context, edits *edgeEdits) (*edgeEdits, error) {
	halves := spill.NewShuffle[edgeWithPopularity](rp.Space)
	defer halves.Close()
	pass := rp.newEdgePass("storing weights", edits, graphstore.Edges, graphstore.Incoming)
	pass.newSink = func(ctx context.Context, _ spill.Range, rows graphstore.Scope, _ *graphstore.EdgeRows) (editSink, error) {
		stored, err := rp.tables.LoadPopularity(ctx, rows)
		return weigher{rp, stored, halves.Writer()}, err
	}
	if err := errors.Join(rp.editEdges(ctx, pass), halves.Seal(), rp.tx.Flush()); err != nil {
		return nil, err
	}

	similar := newEdgeEdits(rp.env)
	similar.fromScratch = rp.rebuild
	err := rp.ForEachRange(ctx, "weighing edges", rp.Split(4*halves.Bytes()), func(ctx context.Context, r spill.Range) error {
		return halves.Drain(r, func(halves []radix.Record[edgeWithPopularity]) error {
			stored, err := rp.tables.LoadPopularity(ctx, graphstore.Only(radix.Keys(halves)))
			rows := rowWriter{similar.rows.writer()}
			defer rows.release()
			for vertex, group := range radix.Groups(halves) {
				popularity, _ := stored.Get(vertex) // without one, the vertex has lost all its edges
				for _, half := range group {
					source, target := vertex, half.Value.ID
					if half.Value.isSource {
						source, target = target, source
					}
					rows.add(source, target, rrw.Cosine(half.Value.Weight, half.Value.popularity, popularity))
				}
			}
			return err
		})
	})
	return similar, errors.Join(err, similar.seal())
}

// A weigher keeps the popularity of vertices, and sends off the edges whose cosine weights may change.
type weigher struct {
	*repair
	popularities graphstore.PopularityRows
	halves       *spill.Writer[edgeWithPopularity]
}

func (w weigher) edited(out, in edit) {
	vertex, directed := out.after.Vertex, w.settings.Directed
	var incoming rrw.Ring
	if directed {
		incoming = in.after.Ring
	}
	old, had := w.popularities.Get(vertex)
	popularity := rrw.PopularityOf(out.after.Ring, incoming)
	if len(out.after.Edges)+len(incoming.Edges) > 0 {
		w.popularities.Put(vertex, popularity)
	}
	send := func(edge rrw.Neighbour, isSource bool) {
		w.halves.Add(edge.ID, edgeWithPopularity{rrw.Neighbour{ID: vertex, Weight: edge.Weight}, popularity, isSource})
	}

	// Where both ends see an edge, its source sends it, or in an undirected graph its first end.
	sends := func(neighbour rrw.ID) bool { return directed || vertex < neighbour }
	if w.rebuild {
		for _, edge := range out.after.Edges {
			if sends(edge.ID) {
				send(edge, true)
			}
		}
		return
	}
	for _, change := range out.changes {
		if sends(change.Neighbour) {
			send(rrw.Neighbour{ID: change.Neighbour, Weight: change.New}, true)
		}
	}
	if had && popularity != old {
		for _, edge := range out.after.Edges {
			send(edge, true)
		}
		for _, edge := range incoming.Edges {
			send(edge, false)
		}
	}
}

func (w weigher) finish(context.Context) error {
	w.halves.Release()
	w.popularities.DropTheRest()
	return w.popularities.Write()
}
