package engine

import (
	"context"
	"slices"

	"github.com/rrwd/rrwd/internal/radix"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// edgeListBytes is about what it takes to load a changed vertex. Changes favour the big ones.
const edgeListBytes = 16 << 10

// edgeBytes is about the memory that all edges take once loaded.
func (u *update) edgeBytes() int64 { return u.tx.Edges * 2 * 24 }

// walkBytes is about the memory that all walks, or all visits, take once loaded.
func (u *update) walkBytes() int64 { return u.tx.Vertices * int64(u.tx.Settings.Walks) * 100 }

// An edgePass applies edits to a pair of edge tables.
type edgePass struct {
	*edgeEdits
	stage              string
	outgoing, incoming store.Table
	ranges             []spill.Range
	// follow returns what is told of the edited vertices of a range, whose rows are in a scope.
	follow func(context.Context, spill.Range, store.Scope, *store.EdgeSheet) (follower, error)
}

// A follower works out what edits mean for the next stage.
type follower interface {
	// edited is called in order of vertex. In an undirected graph, in is out.
	edited(out, in edit)
	finish(context.Context) error
}

func (u *update) newEdgePass(stage string, edits *edgeEdits, outgoing, incoming store.Table) *edgePass {
	ranges := u.plan(edits.len(), edits.bytes(), edgeListBytes, max(u.edgeBytes(), u.walkBytes()))
	return &edgePass{edgeEdits: edits, stage: stage, outgoing: outgoing, incoming: incoming, ranges: ranges}
}

func (u *update) editEdges(ctx context.Context, p *edgePass) error {
	defer p.close()
	given := p.outgoing == store.Edges
	var growth int64
	err := u.each(ctx, p.stage, p.ranges, func(ctx context.Context, r spill.Range) error {
		return p.changes.drain(r, func(outChanges, inChanges []radix.Record[edgeChange]) error {
			return p.rows.drain(r, func(outRows, inRows []radix.Record[rrw.Neighbour]) error {
				out := &side{update: u, pass: p, table: p.outgoing, changes: outChanges, rows: outRows}
				in := &side{update: u, pass: p, table: p.incoming, changes: inChanges, rows: inRows}
				if err := u.editRange(ctx, p, r, out, in); err != nil || !given {
					return err
				}
				u.locked(func() {
					growth += out.growth
					u.totals.add(out.totals, in.totals, p.changes.directed)
					if u.tx.FedBy == store.ByEdges {
						u.result.Imported.Add(out.counts)
					}
				})
				if u.logged && u.tx.FedBy == store.ByEdges {
					return u.tx.WriteActivity(out.activity)
				}
				return nil
			})
		})
	})
	if !p.changes.directed {
		growth /= 2
	}
	if given && u.rebuild {
		u.tx.Edges = 0
	}
	u.tx.Edges += growth
	return err
}

func (u *update) editRange(ctx context.Context, p *edgePass, r spill.Range, out, in *side) (err error) {
	sides := []*side{out}
	if p.changes.directed {
		sides = append(sides, in)
	}
	vertices := union(radix.Keys(out.changes), radix.Keys(in.changes), radix.Keys(out.rows), radix.Keys(in.rows))
	rows := scope(u.rebuild, r, vertices)
	for _, s := range sides {
		if s.sheet, err = u.tx.LoadEdges(ctx, s.table, rows); err != nil {
			return err
		}
		vertices = union(vertices, s.sheet.Vertices())
	}
	next, err := p.follow(ctx, r, rows, out.sheet)
	if err != nil {
		return err
	}
	for _, vertex := range vertices {
		var edits [2]edit
		for i, s := range sides {
			if edits[i], err = s.edit(vertex); err != nil {
				return err
			}
		}
		if p.outgoing == store.Edges {
			u.noteEdges(vertex, edits[0], edits[len(sides)-1])
		}
		next.edited(edits[0], edits[len(sides)-1])
	}
	for _, s := range sides {
		if err := s.sheet.Write(); err != nil {
			return err
		}
	}
	return next.finish(ctx)
}

func union(lists ...[]rrw.ID) []rrw.ID { return sortedSet(slices.Concat(lists...)) }
