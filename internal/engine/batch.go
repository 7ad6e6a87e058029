package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/store"
)

// A batch is the input of one update, with ids in place of keys.
type batch struct {
	edges    *edgeEdits
	baskets  *spill.Shuffle[basketEvent]
	removals *spill.Shuffle[uint32] // the sequence of each removal of a vertex
	queued   int64
	feed     store.Feed // that of the graph, or else of the first change that has one
}

// imported is the sequence of an import's rows, which follow the queue.
const imported = math.MaxUint32

func (u *update) newBatch() *batch {
	return &batch{
		edges:    u.newEdgeEdits(),
		baskets:  spill.NewShuffle[basketEvent](u.space),
		removals: spill.NewShuffle[uint32](u.space),
		feed:     u.tx.FedBy,
	}
}

func (b *batch) seal() error {
	if b.queued >= imported {
		return fmt.Errorf("one update takes at most %d changes", uint32(imported-1))
	}
	return errors.Join(b.edges.seal(), b.baskets.Seal(), b.removals.Seal())
}

func (b *batch) close() {
	b.edges.close()
	b.baskets.Close()
	b.removals.Close()
}

// gather takes the queue and then the import, stores their vertices, and returns what they do to
// the edges.
func (u *update) gather(ctx context.Context) (*edgeEdits, error) {
	b, err := u.takeQueue(ctx)
	if u.reloading() && err == nil {
		b.edges.fromScratch = true
	} else if err == nil && u.replacing() {
		b.close()
		b = u.newBatch()
		b.feed, b.edges.fromScratch, u.tx.Baskets, u.tx.HasHashtags = "", true, 0, false
		if !u.tx.HasMessages {
			u.tx.RestartClock(u.file.KeepClock)
		}
		u.result.Changes = 0 // they are dropped, not applied
		err = u.tx.Empty(store.Baskets, store.Holders)
	}
	if err == nil && u.file != nil {
		err = u.readImport(ctx, b)
	}
	if err == nil {
		err = u.tx.SetFeed(b.feed)
	}
	if err != nil {
		return nil, err
	}
	if b.feed == store.ByBaskets {
		return b.edges, u.countBaskets(ctx, b)
	}
	return b.edges, u.cutRemovedVertices(ctx, b)
}

func (u *update) takeQueue(ctx context.Context) (*batch, error) {
	for {
		before := u.tx.State
		b, keys := u.newBatch(), u.newKeyLog()
		mixed, err := u.readQueue(ctx, b, keys)
		if err != nil {
			return nil, err
		}
		collisions, err := u.storeVertices(ctx, keys, false)
		if err != nil || len(collisions) == 0 && !mixed {
			u.result.Changes = b.queued
			return b, err
		}

		// The batch holds only ids, so it is gathered again without what has to be set aside.
		b.close()
		var rejected int64
		if mixed {
			rejected, err = u.tx.Reject(ctx, b.feed.Refuses(), nil, "the graph is fed by "+string(b.feed))
		} else {
			rejected, err = u.tx.Reject(ctx, nil, collisions.newcomers(), "a key has the same hash as another key")
		}
		if err != nil {
			return nil, err
		}
		u.tx.State = before
		u.result.Rejected += rejected
	}
}

// progressRows is how many rows are read between two reports.
const progressRows = 1 << 16

// readQueue fills the batch, and reports whether the queue has changes that its feed refuses. That
// can happen until the first update has told the queue what to refuse.
func (u *update) readQueue(ctx context.Context, b *batch, keys *keyLog) (mixed bool, err error) {
	edges, baskets, removals := changeWriter{b.edges.changes.writer()}, u.newBasketWriter(b), b.removals.Writer()
	var seen []store.Op
	imports := make(queuedImports)
	err = u.tx.TakeQueue(ctx, func(c store.Change) {
		if b.queued++; b.queued%progressRows == 0 {
			u.report("reading the queue", b.queued, 0)
		}
		if !slices.Contains(seen, c.Op) {
			seen = append(seen, c.Op)
		}
		if c.Origin == store.FromHashtags {
			u.tx.HasHashtags = true
		} else if c.Op == store.AddBasket || c.Op == store.AddVertex {
			u.tx.HasOtherInput = true
		}
		switch sequence := uint32(b.queued); c.Op {
		case store.SetEdge, store.IncrementEdge:
			b.feed = cmp.Or(b.feed, store.ByEdges)
			change := edgeChange{weight: c.Weight, sequence: sequence, increment: c.Op == store.IncrementEdge}
			edges.add(keys.add(c.Source), keys.add(c.Target), imports.mark(change, c.Origin))
		case store.RemoveEdge:
			edges.add(keys.mention(c.Source), keys.mention(c.Target), edgeChange{sequence: sequence})
		case store.AddVertex:
			keys.pin(c.Source)
		case store.RemoveVertex:
			removals.Add(keys.remove(c.Source), sequence)
		case store.AddBasket:
			b.feed = cmp.Or(b.feed, store.ByBaskets)
			for _, item := range c.Items {
				baskets.add(c.Source, keys.add(item), c.At, c.QueuedAt, int32(c.Weight), sequence)
			}
		case store.RemoveBasket:
			baskets.remove(c.Source, sequence)
		}
	})
	edges.release()
	baskets.Release()
	removals.Release()
	mixed = slices.ContainsFunc(b.feed.Refuses(), func(op store.Op) bool { return slices.Contains(seen, op) })
	return mixed, errors.Join(err, b.seal())
}
