package graph

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/rrwd/rrwd/internal/engine/work"
	"github.com/rrwd/rrwd/internal/radix"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rank"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store/graphstore"
)

// lastRemovals gives the sequence of each vertex's last removal, which undoes all before it.
type lastRemovals map[rrw.ID]uint32

// eachRemoved calls use with the vertices that the batch removes, one range at a time.
func eachRemoved(ctx context.Context, e env, b *batch, use func(context.Context, spill.Range, lastRemovals) error) error {
	if b.removals.Len() == 0 {
		return nil
	}
	ranges := e.Split(max(b.edges.changes.bytes()+b.removals.Bytes(), min(work.EdgeBytes(e.size), b.removals.Len()*edgeListBytes)))
	err := e.ForEachRange(ctx, "removing vertices", ranges, func(ctx context.Context, r spill.Range) error {
		return b.removals.Drain(r, func(removals []radix.Record[uint32]) error {
			if len(removals) == 0 {
				return nil
			}
			last := make(lastRemovals)
			for _, removal := range removals {
				last[removal.Key] = removal.Value
			}
			return use(ctx, r, last)
		})
	})
	return errors.Join(err, b.seal())
}

func (l lastRemovals) vertices() []rrw.ID { return slices.Collect(maps.Keys(l)) }

// cutRemovedVertices adds to the batch the removal of every edge that a removed vertex can have:
// those that are stored, and those that the queue names.
func cutRemovedVertices(ctx context.Context, e env, b *batch) error {
	changes := b.edges.changes
	return eachRemoved(ctx, e, b, func(ctx context.Context, r spill.Range, last lastRemovals) error {
		w := changeWriter{changes.writer()}
		defer w.release()
		err := eachEdgeOf(ctx, e, last, r, graphstore.Edges, changes.outgoing, func(removed, other rrw.ID) {
			w.add(removed, other, edgeChange{sequence: last[removed]})
		})
		if err != nil || !changes.directed {
			return err
		}
		return eachEdgeOf(ctx, e, last, r, graphstore.Incoming, changes.incoming, func(removed, other rrw.ID) {
			w.add(other, removed, edgeChange{sequence: last[removed]})
		})
	})
}

func eachEdgeOf(ctx context.Context, e env, last lastRemovals, r spill.Range,
	table graphstore.Table, changes *spill.Shuffle[edgeChange], cut func(removed, other rrw.ID),
) error {
	stored, err := e.tables.LoadEdges(ctx, table, graphstore.Only(last.vertices()))
	if err != nil {
		return err
	}
	for vertex := range last {
		n, err := stored.Get(vertex)
		if err != nil {
			return err
		}
		for _, edge := range n.Edges {
			cut(vertex, edge.ID)
		}
	}
	return changes.Read(r, func(changes []radix.Record[edgeChange]) error {
		for _, change := range changes {
			if change.Value.sequence < last[change.Key] {
				cut(change.Key, change.Value.neighbour)
			}
		}
		return nil
	})
}

// touchBasketsOfRemoved adds the baskets that hold removed vertices to the batch, and returns those vertices.
func touchBasketsOfRemoved(ctx context.Context, e env, b *batch) (lastRemovals, error) {
	all := work.Shared[lastRemovals]{Value: make(lastRemovals)}
	err := eachRemoved(ctx, e, b, func(ctx context.Context, _ spill.Range, last lastRemovals) error {
		all.Change(func(all *lastRemovals) { maps.Copy(*all, last) })
		w := newBasketWriter(b)
		defer w.Release()
		return e.tables.EachItemSales(ctx, graphstore.Only(last.vertices()), func(_ rrw.ID, sales []rank.Sale) {
			for _, sale := range sales {
				w.touch(sale.Basket)
			}
		})
	})
	return all.Value, err
}
