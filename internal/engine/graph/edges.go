package graph

import (
	"context"
	"slices"

	"github.com/rrwd/rrwd/internal/engine/work"
	"github.com/rrwd/rrwd/internal/radix"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
	"github.com/rrwd/rrwd/store/graphstore"
)

// edgeListBytes estimates the edges of a changed vertex. It is above the mean, since big vertices change
// most often.
const edgeListBytes = 16 << 10

// An edgePass applies edits to a pair of edge tables.
type edgePass struct {
	*edgeEdits
	stage              string
	outgoing, incoming graphstore.Table
	ranges             []spill.Range
	// newSink returns the sink for one range, given the scope of its rows and the outgoing edges there.
	newSink func(context.Context, spill.Range, graphstore.Scope, *graphstore.EdgeRows) (editSink, error)
}

// An editSink is shown each edited vertex of a range, and works out what that means for the next stage.
type editSink interface {
	// edited is called in order of vertex. In an undirected graph, in is out.
	edited(out, in edit)
	finish(context.Context) error
}

func (rp *repair) newEdgePass(stage string, edits *edgeEdits, outgoing, incoming graphstore.Table) *edgePass {
	ranges := rp.plan(edits.len(), edits.bytes(), edgeListBytes, max(work.EdgeBytes(rp.size), rp.walkBytes()))
	return &edgePass{edgeEdits: edits, stage: stage, outgoing: outgoing, incoming: incoming, ranges: ranges}
}

func (rp *repair) editEdges(ctx context.Context, p *edgePass) error {
	defer p.close()
	return rp.ForEachRange(ctx, p.stage, p.ranges, func(ctx context.Context, r spill.Range) error {
		return p.changes.drain(r, func(outChanges, inChanges []radix.Record[edgeChange]) error {
			return p.rows.drain(r, func(outRows, inRows []radix.Record[rrw.Neighbour]) error {
				out := &side{repair: rp, pass: p, table: p.outgoing, changes: outChanges, rows: outRows}
				in := &side{repair: rp, pass: p, table: p.incoming, changes: inChanges, rows: inRows}
				moved, err := rp.editRange(ctx, p, r, out, in)
				if err != nil || p.outgoing != graphstore.Edges { // only the pass over the given weights is counted
					return err
				}
				return rp.countEdits(out, in, moved)
			})
		})
	})
}

// countEdits adds what was done to the two sides of a range to the totals, and logs its gains.
func (rp *repair) countEdits(out, in *side, moved []rrw.ID) error {
	done := Totals{Growth: store.Size{Edges: out.growth}, ChangedEnds: out.changed + in.changed, checksums: out.checksums}
	if rp.settings.Directed { // the reverse of an edge is then an incoming one
		done.checksums.backward = in.checksums.backward
	}
	if rp.settings.Communities {
		done.Moved = moved
	}
	if rp.fromEdges {
		done.Imported = out.counts
	}
	rp.totals.add(done)
	if !rp.logged || !rp.fromEdges {
		return nil
	}
	return rp.tables.WriteActivity(out.activity)
}

// editRange applies the edits of a range, and returns the vertices that got their first edge or lost their last.
func (rp *repair) editRange(ctx context.Context, p *edgePass, r spill.Range, out, in *side) (moved []rrw.ID, err error) {
	sides := []*side{out}
	if p.changes.directed {
		sides = append(sides, in)
	}
	vertices := union(radix.Keys(out.changes), radix.Keys(in.changes), radix.Keys(out.rows), radix.Keys(in.rows))
	rows := scope(rp.rebuild, r, vertices)
	for _, s := range sides {
		if s.stored, err = rp.tables.LoadEdges(ctx, s.table, rows); err != nil {
			return nil, err
		}
		vertices = union(vertices, s.stored.Vertices())
	}
	sink, err := p.newSink(ctx, r, rows, out.stored)
	if err != nil {
		return nil, err
	}
	for _, vertex := range vertices {
		var edits [2]edit
		for i, s := range sides {
			if edits[i], err = s.edit(vertex); err != nil {
				return nil, err
			}
		}
		outgoing, incoming := edits[0], edits[len(sides)-1]
		hadEdges := len(outgoing.before.Edges)+len(incoming.before.Edges) > 0
		if hasEdges := len(outgoing.after.Edges)+len(incoming.after.Edges) > 0; hasEdges != hadEdges {
			moved = append(moved, vertex)
		}
		sink.edited(outgoing, incoming)
	}
	for _, s := range sides {
		if err := s.stored.Write(); err != nil {
			return nil, err
		}
	}
	return moved, sink.finish(ctx)
}

func union(lists ...[]rrw.ID) []rrw.ID { return sortedSet(slices.Concat(lists...)) }
