package graph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/rrwd/rrwd/internal/clock"
	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/store"
	"github.com/rrwd/rrwd/store/graphstore"
)

// A batch is the input of one update, with ids in place of keys. A change's sequence is its place
// in the queue, from 1.
type batch struct {
	edges    *edgeEdits
	baskets  *spill.Shuffle[basketEvent]
	removals *spill.Shuffle[uint32] // the sequence of each removal of a vertex
	queued   int64
	input    store.InputKind // that of the graph, or else of the first change that has one
}

// imported is the sequence of an import's rows, which follow the queue.
const imported = math.MaxUint32

func newBatch(e env, input store.InputKind) *batch {
	return &batch{edges: newEdgeEdits(e), baskets: spill.NewShuffle[basketEvent](e.Space), removals: spill.NewShuffle[uint32](e.Space), input: input}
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

// An intake reads the input of an update.
type intake struct {
	env
	clock  *clock.Clock
	totals *tally
}

// readInput takes the queue and then the import, if there is one, and stores their vertices.
func readInput(ctx context.Context, e env, state store.State, clock *clock.Clock, file *Import) (b *batch, _ Totals, err error) {
	in := &intake{env: e, clock: clock, totals: new(tally)}
	if file != nil && file.Replace && !file.Reload {
		b, err = newBatch(e, ""), in.dropInput(ctx)
	} else {
		b, err = in.takeQueue(ctx, state.Input)
	}
	if err == nil && file != nil {
		err = in.readImport(ctx, b, file)
	}
	if err == nil && b.input != state.Input {
		err = graphstore.SetInput(e.tx, b.input)
	}
	if err == nil && b.input != store.BasketInput {
		err = cutRemovedVertices(ctx, e, b)
	}
	return b, in.totals.Value, err
}

// dropInput drops the queue and the baskets, for an import that replaces the graph.
func (in *intake) dropInput(ctx context.Context) error {
	if err := graphstore.DropQueue(ctx, in.tx); err != nil {
		return err
	}
	return in.tables.Empty(graphstore.Baskets, graphstore.Sales)
}

// takeQueue reads the queue into a batch. If some changes cannot be applied, it sets them aside, restores
// the clock and reads the queue again, since they cannot be picked out of a batch.
func (in *intake) takeQueue(ctx context.Context, input store.InputKind) (*batch, error) {
	for untouched := *in.clock; ; *in.clock = untouched {
		b, keys := newBatch(in.env, input), newKeyLog(in.env)
		mixed, err := in.readQueue(ctx, b, keys)
		if err != nil {
			return nil, err
		}
		collisions, err := in.storeVertices(ctx, keys, false)
		if err != nil || len(collisions) == 0 && !mixed {
			return b, err
		}
		b.close()
		var rejected int64
		if mixed {
			rejected, err = graphstore.Reject(ctx, in.tx, graphstore.Refused(b.input), nil, "the graph is fed by "+string(b.input))
		} else {
			rejected, err = graphstore.Reject(ctx, in.tx, nil, collisions.newcomers(), "a key has the same hash as another key")
		}
		if err != nil {
			return nil, err
		}
		in.totals.Value = Totals{Rejected: in.totals.Value.Rejected + rejected}
	}
}

// progressRows is how many rows are read between two reports.
const progressRows = 1 << 16

// readQueue fills the batch, and reports whether the queue mixes edges and baskets. That can happen
// until the first update has told the queue which to refuse.
func (in *intake) readQueue(ctx context.Context, b *batch, keys *keyLog) (mixed bool, err error) {
	edges, baskets, removals := changeWriter{b.edges.changes.writer()}, newBasketWriter(b), b.removals.Writer()
	totals, imports := &in.totals.Value, make(queuedImports)
	var seen []store.Op
	var unknown error
	err = graphstore.TakeQueue(ctx, in.tx, func(c store.Change, queuedAt time.Time) {
		b.queued++
		if b.queued%progressRows == 0 {
			in.Report("reading the queue", b.queued, 0)
		}
		if !slices.Contains(seen, c.Op) {
			seen = append(seen, c.Op)
		}
		switch sequence := uint32(b.queued); c.Op {
		case graphstore.SetEdge, graphstore.IncrementEdge:
			b.input = cmp.Or(b.input, store.EdgeInput)
			change := edgeChange{weight: c.Weight, sequence: sequence, increment: c.Op == graphstore.IncrementEdge}
			edges.add(keys.add(c.Source), keys.add(c.Target), imports.join(change, c.Body))
		case graphstore.RemoveEdge:
			edges.add(keys.mention(c.Source), keys.mention(c.Target), edgeChange{sequence: sequence})
		case graphstore.AddVertex:
			keys.pin(c.Source)
			totals.FromOtherInput = true
		case graphstore.RemoveVertex:
			removals.Add(keys.remove(c.Source), sequence)
		case graphstore.AddBasket:
			b.input = cmp.Or(b.input, store.BasketInput)
			if c.Body == graphstore.FromHashtags {
				totals.FromHashtags = true
			} else {
				totals.FromOtherInput, sequence = true, imports.join(edgeChange{sequence: sequence}, c.Body).sequence
			}
			for _, item := range c.Items {
				in.observe(c.At, queuedAt)
				baskets.add(c.Source, keys.add(item), c.At, int32(c.Weight), sequence)
			}
		case graphstore.RemoveBasket:
			baskets.remove(c.Source, sequence)
		default:
			unknown = fmt.Errorf("%w: the queue has a change of the unknown kind %q", fault.ErrDamaged, c.Op)
		}
	})
	edges.release()
	baskets.Release()
	removals.Release()
	totals.Changes = b.queued
	mixed = slices.ContainsFunc(graphstore.Refused(b.input), func(op store.Op) bool { return slices.Contains(seen, op) })
	return mixed, errors.Join(err, unknown, b.seal())
}

// observe passes the time of an item to the clock, if the item has one.
func (in *intake) observe(at, arrived time.Time) {
	if !at.IsZero() {
		in.clock.Observe(at, arrived)
	}
}
