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

// lastRemovals gives the sequence of each vertex's last removal, which undoes all before it.
type lastRemovals map[rrw.ID]uint32

// eachRemoved calls work with the vertices that the batch removes, one range at a time.
func (u *update) eachRemoved(ctx context.Context, b *batch, work func(context.Context, spill.Range, lastRemovals) error) error {
	if b.removals.Len() == 0 {
		return nil
	}
	ranges := u.plan(b.removals.Len(), b.edges.changes.bytes()+b.removals.Bytes(), edgeListBytes, u.edgeBytes())
	err := u.each(ctx, "removing vertices", ranges, func(ctx context.Context, r spill.Range) error {
		return b.removals.Drain(r, func(removals []radix.Record[uint32]) error {
			if len(removals) == 0 {
				return nil
			}
			last := make(lastRemovals)
			for _, removal := range removals {
				last[removal.Key] = removal.Value
			}
			return work(ctx, r, last)
		})
	})
	return errors.Join(err, b.seal())
}

func (l lastRemovals) vertices() []rrw.ID { return slices.Collect(maps.Keys(l)) }

// cutRemovedVertices adds to the batch the removal of every edge that a removed vertex can have:
// those that are stored, and those that the queue names.
func (u *update) cutRemovedVertices(ctx context.Context, b *batch) error {
	changes := b.edges.changes
	return u.eachRemoved(ctx, b, func(ctx context.Context, r spill.Range, last lastRemovals) error {
		w := changeWriter{changes.writer()}
		defer w.release()
		err := u.eachEdgeOf(ctx, last, r, store.Edges, changes.outgoing, func(removed, other rrw.ID) {
			w.add(removed, other, edgeChange{sequence: last[removed]})
		})
		if err != nil || !changes.directed {
			return err
		}
		return u.eachEdgeOf(ctx, last, r, store.Incoming, changes.incoming, func(removed, other rrw.ID) {
			w.add(other, removed, edgeChange{sequence: last[removed]})
		})
	})
}

func (u *update) eachEdgeOf(ctx context.Context, last lastRemovals, r spill.Range,
	table store.Table, changes *spill.Shuffle[edgeChange], cut func(removed, other rrw.ID),
) error {
	stored, err := u.tx.LoadEdges(ctx, table, store.Only(last.vertices()))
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

// strikeRemovedVertices has the baskets that hold removed vertices looked at, and returns those.
func (u *update) strikeRemovedVertices(ctx context.Context, b *batch) (lastRemovals, error) {
	all := make(lastRemovals)
	return all, u.eachRemoved(ctx, b, func(ctx context.Context, _ spill.Range, last lastRemovals) error {
		u.locked(func() { maps.Copy(all, last) })
		w := u.newBasketWriter(b)
		defer w.Release()
		return u.tx.EachHolder(ctx, last.vertices(), func(_ rrw.ID, baskets []rrw.ID) {
			for _, basket := range baskets {
				w.touch(basket)
			}
		})
	})
}
