package engine

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/rrwd/rrwd/internal/radix"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// An edgeChange is a change of an edge, as one of its ends sees it.
type edgeChange struct {
	neighbour rrw.ID
	weight    float64
	sequence  uint32
	increment bool // the weight is added, not set
}

// ends holds records about edges, each at both ends of its edge. In an undirected graph an edge is
// outgoing at both.
type ends[T any] struct {
	outgoing, incoming *spill.Shuffle[T]
	directed           bool
}

func newEnds[T any](u *update) ends[T] {
	return ends[T]{spill.NewShuffle[T](u.space), spill.NewShuffle[T](u.space), u.tx.Settings.Directed}
}

func (e ends[T]) len() int64   { return e.outgoing.Len() + e.incoming.Len() }
func (e ends[T]) bytes() int64 { return e.outgoing.Bytes() + e.incoming.Bytes() }
func (e ends[T]) seal() error  { return errors.Join(e.outgoing.Seal(), e.incoming.Seal()) }

func (e ends[T]) close() {
	e.outgoing.Close()
	e.incoming.Close()
}

func (e ends[T]) drain(r spill.Range, use func(outgoing, incoming []radix.Record[T]) error) error {
	return e.outgoing.Drain(r, func(outgoing []radix.Record[T]) error {
		return e.incoming.Drain(r, func(incoming []radix.Record[T]) error { return use(outgoing, incoming) })
	})
}

type endWriter[T any] struct{ source, target *spill.Writer[T] }

func (e ends[T]) writer() endWriter[T] {
	w := endWriter[T]{source: e.outgoing.Writer()}
	if w.target = w.source; e.directed {
		w.target = e.incoming.Writer()
	}
	return w
}

func (w endWriter[T]) release() {
	if w.source.Release(); w.target != w.source {
		w.target.Release()
	}
}

// A changeWriter adds changes of edges to a batch.
type changeWriter struct{ endWriter[edgeChange] }

func (w changeWriter) add(source, target rrw.ID, change edgeChange) {
	if source != target {
		change.neighbour = target
		w.source.Add(source, change)
		change.neighbour = source
		w.target.Add(target, change)
	}
}

// A batch is the input of one update, by vertex.
type batch struct {
	changes  ends[edgeChange]
	rows     ends[rrw.Neighbour]    // of an import, which follow the changes
	removals *spill.Shuffle[uint32] // the sequence of each removal of a vertex
	sequence int64
}

func (u *update) newBatch() *batch {
	return &batch{changes: newEnds[edgeChange](u), rows: newEnds[rrw.Neighbour](u), removals: spill.NewShuffle[uint32](u.space)}
}

func (b *batch) seal() error {
	if b.sequence > math.MaxUint32 {
		return fmt.Errorf("one update takes at most %d changes", uint32(math.MaxUint32))
	}
	return errors.Join(b.changes.seal(), b.rows.seal(), b.removals.Seal())
}

func (b *batch) close() {
	b.changes.close()
	b.rows.close()
	b.removals.Close()
}

// gather takes the queue and then the import, stores their vertices, and returns their edges.
func (u *update) gather(ctx context.Context) (*batch, error) {
	b, err := u.takeQueue(ctx)
	if err != nil {
		return nil, err
	}
	if u.replacing() {
		b.close()
		b = u.newBatch()
	}
	if err := u.cutRemovedVertices(ctx, b); err != nil {
		return nil, err
	}
	if u.file != nil {
		return b, u.readImport(ctx, b)
	}
	return b, nil
}

const collisionReason = "a key has the same hash as another key"

func (u *update) takeQueue(ctx context.Context) (*batch, error) {
	for {
		b, keys := u.newBatch(), u.newKeyLog()
		edges, removals := changeWriter{b.changes.writer()}, b.removals.Writer()
		err := u.tx.TakeQueue(ctx, func(c store.Change) {
			b.sequence++
			change := edgeChange{weight: c.Weight, sequence: uint32(b.sequence), increment: c.Op == store.IncrementEdge}
			switch c.Op {
			case store.SetEdge, store.IncrementEdge:
				edges.add(keys.add(c.Source), keys.add(c.Target), change)
			case store.RemoveEdge:
				edges.add(keys.mention(c.Source), keys.mention(c.Target), edgeChange{sequence: change.sequence})
			case store.AddVertex:
				keys.add(c.Source)
			case store.RemoveVertex:
				removals.Add(keys.remove(c.Source), change.sequence)
			}
			if b.sequence%progressRows == 0 {
				u.report("reading the queue", b.sequence, 0)
			}
		})
		edges.release()
		removals.Release()
		if err := errors.Join(err, b.seal()); err != nil {
			return nil, err
		}
		collisions, err := u.storeVertices(ctx, keys, false)
		if err != nil || len(collisions) == 0 {
			u.result.Changes = b.sequence
			return b, err
		}

		// The batch holds only ids, so it is gathered again without the keys that collide.
		b.close()
		rejected, err := u.tx.RejectKeys(ctx, collisions.newcomers(), collisionReason)
		if err != nil {
			return nil, err
		}
		u.result.Rejected += rejected
	}
}

// progressRows is how many rows are read between two reports.
const progressRows = 1 << 16

// cutRemovedVertices adds to the batch the removal of every edge that a removed vertex can have:
// those that are stored, and those that the batch names.
func (u *update) cutRemovedVertices(ctx context.Context, b *batch) error {
	if b.removals.Len() == 0 {
		return nil
	}
	ranges := u.plan(b.removals.Len(), b.changes.bytes()+b.removals.Bytes(), edgeListBytes, u.edgeBytes())
	err := u.each(ctx, "removing vertices", ranges, func(ctx context.Context, r spill.Range) error {
		return b.removals.Read(r, func(removals []radix.Record[uint32]) error {
			if len(removals) == 0 {
				return nil
			}
			w := changeWriter{b.changes.writer()}
			defer w.release()
			err := u.eachEdgeOf(ctx, removals, r, store.Edges, b.changes.outgoing, func(removed, other rrw.ID, sequence uint32) {
				w.add(removed, other, edgeChange{sequence: sequence})
			})
			if err != nil || !b.changes.directed {
				return err
			}
			return u.eachEdgeOf(ctx, removals, r, store.Incoming, b.changes.incoming, func(removed, other rrw.ID, sequence uint32) {
				w.add(other, removed, edgeChange{sequence: sequence})
			})
		})
	})
	return errors.Join(err, b.seal())
}

func (u *update) eachEdgeOf(ctx context.Context, removals []radix.Record[uint32], r spill.Range,
	table store.Table, changes *spill.Shuffle[edgeChange], cut func(removed, other rrw.ID, sequence uint32),
) error {
	stored, err := u.tx.LoadEdges(ctx, table, store.Only(radix.Keys(removals)))
	if err != nil {
		return err
	}
	// The last removal of a vertex undoes all that came before it.
	last := make(map[rrw.ID]uint32)
	for vertex, group := range radix.Groups(removals) {
		last[vertex] = group[len(group)-1].Value
		n, err := stored.Get(vertex)
		if err != nil {
			return err
		}
		for _, edge := range n.Edges {
			cut(vertex, edge.ID, last[vertex])
		}
	}
	return changes.Read(r, func(changes []radix.Record[edgeChange]) error {
		for _, change := range changes {
			if sequence := last[change.Key]; change.Value.sequence < sequence {
				cut(change.Key, change.Value.neighbour, sequence)
			}
		}
		return nil
	})
}
