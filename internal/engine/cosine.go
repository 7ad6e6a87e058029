package engine

import (
	"context"
	"errors"

	"github.com/rrwd/rrwd/internal/radix"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// A halfWeighed is an edge with the popularity of one end. Its key is the other end.
type halfWeighed struct {
	rrw.Neighbour
	popularity rrw.Popularity
	isSource   bool // the neighbour is the edge's source
}

// weigh applies edits to the given edges, and returns what that does to their cosine weights.
// Those need the popularity of both ends, so each edge is sent from one end to the other.
func (u *update) weigh(ctx context.Context, edits *edgeEdits) (*edgeEdits, error) {
	halves := spill.NewShuffle[halfWeighed](u.space)
	defer halves.Close()
	pass := u.newEdgePass("storing weights", edits, store.Edges, store.Incoming)
	pass.follow = func(ctx context.Context, _ spill.Range, rows store.Scope, _ *store.EdgeSheet) (follower, error) {
		sheet, err := u.tx.LoadPopularity(ctx, rows)
		return weigher{u, sheet, halves.Writer()}, err
	}
	if err := errors.Join(u.editEdges(ctx, pass), halves.Seal(), u.tx.Flush()); err != nil {
		return nil, err
	}

	similar := u.newEdgeEdits()
	similar.fromScratch = u.rebuild
	err := u.each(ctx, "weighing edges", u.split(4*halves.Bytes()), func(ctx context.Context, r spill.Range) error {
		return halves.Drain(r, func(halves []radix.Record[halfWeighed]) error {
			sheet, err := u.tx.LoadPopularity(ctx, store.Only(radix.Keys(halves)))
			rows := rowWriter{similar.rows.writer()}
			defer rows.release()
			for vertex, group := range radix.Groups(halves) {
				popularity, _ := sheet.Get(vertex) // without one, the vertex has lost all its edges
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
	*update
	sheet  store.PopularitySheet
	halves *spill.Writer[halfWeighed]
}

func (w weigher) edited(out, in edit) {
	vertex, directed := out.after.Vertex, w.tx.Settings.Directed
	var incoming rrw.Ring
	if directed {
		incoming = in.after.Ring
	}
	old, had := w.sheet.Get(vertex)
	popularity := rrw.PopularityOf(out.after.Ring, incoming)
	if len(out.after.Edges)+len(incoming.Edges) > 0 {
		w.sheet.Put(vertex, popularity)
	}
	send := func(edge rrw.Neighbour, isSource bool) {
		w.halves.Add(edge.ID, halfWeighed{rrw.Neighbour{ID: vertex, Weight: edge.Weight}, popularity, isSource})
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
	w.sheet.DropTheRest()
	return w.sheet.Write()
}
