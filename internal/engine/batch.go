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
	kind      changeKind
}

type changeKind uint8

const (
	setWeight changeKind = iota
	addWeight
	fileRow // rows of an import for the same edge are first combined into one change
)

// A batch is the changes of one update, by vertex. In an undirected graph an edge is outgoing at
// both ends.
type batch struct {
	outgoing, incoming *spill.Shuffle[edgeChange]
	removals           *spill.Shuffle[uint32] // the sequence of each removal of a vertex
	sequence           int64
	directed           bool
}

func (u *update) newBatch() *batch {
	return &batch{
		outgoing: spill.NewShuffle[edgeChange](u.space),
		incoming: spill.NewShuffle[edgeChange](u.space),
		removals: spill.NewShuffle[uint32](u.space),
		directed: u.tx.Settings.Directed,
	}
}

func (b *batch) seal() error {
	if b.sequence > math.MaxUint32 {
		return fmt.Errorf("one update takes at most %d changes", uint32(math.MaxUint32))
	}
	return errors.Join(b.outgoing.Seal(), b.incoming.Seal(), b.removals.Seal())
}

func (b *batch) close() {
	b.outgoing.Close()
	b.incoming.Close()
	b.removals.Close()
}

// An edgeWriter sends each change of an edge to both of its ends.
type edgeWriter struct {
	source, target *spill.Writer[edgeChange]
}

func (b *batch) edgeWriter() edgeWriter {
	w := edgeWriter{source: b.outgoing.Writer()}
	if w.target = w.source; b.directed {
		w.target = b.incoming.Writer()
	}
	return w
}

func (w edgeWriter) add(source, target rrw.ID, kind changeKind, weight float64, sequence uint32) {
	if source != target {
		w.source.Add(source, edgeChange{target, weight, sequence, kind})
		w.target.Add(target, edgeChange{source, weight, sequence, kind})
	}
}

func (w edgeWriter) release() {
	if w.source.Release(); w.target != w.source {
		w.target.Release()
	}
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
		edges, removals := b.edgeWriter(), b.removals.Writer()
		err := u.tx.TakeQueue(ctx, func(c store.Change) {
			b.sequence++
			switch sequence := uint32(b.sequence); c.Op {
			case store.SetEdge:
				edges.add(keys.add(c.Source), keys.add(c.Target), setWeight, c.Weight, sequence)
			case store.IncrementEdge:
				edges.add(keys.add(c.Source), keys.add(c.Target), addWeight, c.Weight, sequence)
			case store.RemoveEdge:
				edges.add(keys.mention(c.Source), keys.mention(c.Target), setWeight, 0, sequence)
			case store.AddVertex:
				keys.add(c.Source)
			case store.RemoveVertex:
				removals.Add(keys.remove(c.Source), sequence)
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
	ranges := u.plan(b.removals.Len(), b.outgoing.Bytes()+b.removals.Bytes(), edgeListBytes, u.edgeBytes())
	err := u.each(ctx, "removing vertices", ranges, func(ctx context.Context, r spill.Range) error {
		return b.removals.Read(r, func(removals []radix.Record[uint32]) error {
			if len(removals) == 0 {
				return nil
			}
			w := b.edgeWriter()
			defer w.release()
			err := u.eachEdgeOf(ctx, removals, r, store.Edges, b.outgoing, func(removed, other rrw.ID, sequence uint32) {
				w.add(removed, other, setWeight, 0, sequence)
			})
			if err != nil || !b.directed {
				return err
			}
			return u.eachEdgeOf(ctx, removals, r, store.Incoming, b.incoming, func(removed, other rrw.ID, sequence uint32) {
				w.add(other, removed, setWeight, 0, sequence)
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
