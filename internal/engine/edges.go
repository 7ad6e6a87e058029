package engine

import (
	"context"
	"errors"
	"maps"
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

// editEdges applies the batch to the neighbourhoods, and starts a walker at each fork.
func (u *update) editEdges(ctx context.Context, b *batch) (*frontier, error) {
	defer b.close()
	f := u.newFrontier()
	f.ranges = u.plan(b.changes.len()+b.rows.len(), b.changes.bytes()+b.rows.bytes(), edgeListBytes,
		max(u.edgeBytes(), u.walkBytes()))
	var growth int64
	err := u.each(ctx, "storing edges", f.ranges, func(ctx context.Context, r spill.Range) error {
		return b.changes.drain(r, func(outChanges, inChanges []radix.Record[edgeChange]) error {
			return b.rows.drain(r, func(outRows, inRows []radix.Record[rrw.Neighbour]) error {
				out := &side{update: u, table: store.Edges, changes: outChanges, rows: outRows}
				in := &side{update: u, table: store.Incoming, changes: inChanges, rows: inRows}
				err := u.editRange(ctx, r, out, in, f)
				u.locked(func() {
					growth += out.growth
					u.result.Imported.Edges += out.counts.Edges
					u.result.Imported.Repeats += out.counts.Repeats
					u.result.Imported.Weightless += out.counts.Weightless
					u.totals.add(out.totals, in.totals, b.changes.directed)
				})
				return err
			})
		})
	})
	if !b.changes.directed {
		growth /= 2
	}
	if u.rebuild {
		u.tx.Edges = 0
	}
	u.tx.Edges += growth
	return f, errors.Join(err, f.walkers.Seal())
}

func (u *update) editRange(ctx context.Context, r spill.Range, out, in *side, f *frontier) error {
	sides := []*side{out}
	if u.tx.Settings.Directed || (u.tx.Built != nil && u.tx.Built.Directed) {
		sides = append(sides, in)
	}
	vertices := union(radix.Keys(out.changes), radix.Keys(in.changes), radix.Keys(out.rows), radix.Keys(in.rows))
	scope := u.scope(r, vertices)
	for _, s := range sides {
		var err error
		if s.sheet, err = u.tx.LoadEdges(ctx, s.table, scope); err != nil {
			return err
		}
		vertices = union(vertices, s.sheet.Vertices())
	}
	if u.rebuild {
		out.copy = store.NewEdgeCopy()
	}

	legs := f.writer()
	defer legs.release()
	repairs := make(map[rrw.ID]*rrw.Repair)
	for _, vertex := range vertices {
		outEdit, err := out.edit(vertex)
		inEdit := outEdit
		if err == nil && len(sides) > 1 {
			inEdit, err = in.edit(vertex)
		}
		if err != nil {
			return err
		}
		if u.rebuild {
			legs.startAll(outEdit.after, u.tx.Settings.Walks)
			continue
		}
		repair := rrw.NewRepair(outEdit.before, outEdit.after, outEdit.changes, inEdit.before.Ring, inEdit.changes)
		for number := range uint16(u.tx.Settings.Walks) {
			legs.fork(repair, vertex, rrw.Visit{Walk: rrw.Walk{Start: vertex, Number: number}, From: vertex})
		}
		if repair.AffectsVisits() {
			repairs[vertex] = repair
		}
	}

	err := u.tx.EachVisit(ctx, slices.Collect(maps.Keys(repairs)), func(vertex rrw.ID, visits []rrw.Visit) {
		repair := repairs[vertex]
		for _, visit := range visits {
			legs.fork(repair, vertex, visit)
		}
	})
	if err == nil && u.rebuild {
		err = f.keepCopy(u.space, r, out.copy)
	}
	for _, s := range sides {
		if err == nil {
			err = s.sheet.Write()
		}
	}
	return err
}

func union(lists ...[]rrw.ID) []rrw.ID {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}
