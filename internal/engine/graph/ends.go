package graph

import (
	"errors"

	"github.com/rrwd/rrwd/internal/radix"
	"github.com/rrwd/rrwd/internal/spill"
	"github.com/rrwd/rrwd/rrw"
)

// ends holds records about edges, each at both ends of its edge. In an undirected graph an edge is
// outgoing at both.
type ends[T any] struct {
	outgoing, incoming *spill.Shuffle[T]
	directed           bool
}

func newEnds[T any](e env) ends[T] {
	return ends[T]{spill.NewShuffle[T](e.Space), spill.NewShuffle[T](e.Space), e.settings.Directed}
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
	w.target = w.source
	if e.directed {
		w.target = e.incoming.Writer()
	}
	return w
}

func (w endWriter[T]) release() {
	w.source.Release()
	if w.target != w.source {
		w.target.Release()
	}
}

// An edgeChange is a queued change of an edge, as one of its ends sees it.
type edgeChange struct {
	neighbour rrw.ID
	weight    float64
	sequence  uint32
	increment bool // the weight is added, not set
	// repeats says how to combine the changes of this edge that have the same sequence. Those are rows of one
	// queued import.
	repeats Repeats
}

type changeWriter struct{ endWriter[edgeChange] }

func (w changeWriter) add(source, target rrw.ID, change edgeChange) {
	if source != target {
		change.neighbour = target
		w.source.Add(source, change)
		change.neighbour = source
		w.target.Add(target, change)
	}
}

type rowWriter struct{ endWriter[rrw.Neighbour] }

func (w rowWriter) add(source, target rrw.ID, weight float64) {
	if source != target {
		w.source.Add(source, rrw.Neighbour{ID: target, Weight: weight})
		w.target.Add(target, rrw.Neighbour{ID: source, Weight: weight})
	}
}

// edgeEdits is all that one update does to a table of edges. The changes are applied first, one by one.
// Then combine folds the weights of an edge's rows into a total, and apply gives the new weight from the
// old one and that total.
type edgeEdits struct {
	changes        ends[edgeChange]
	rows           ends[rrw.Neighbour]
	combine, apply func(a, b float64) float64
	fromScratch    bool // the stored edges are dropped first
}

func newEdgeEdits(e env) *edgeEdits {
	return &edgeEdits{changes: newEnds[edgeChange](e), rows: newEnds[rrw.Neighbour](e), combine: second, apply: second}
}

func second(_, b float64) float64 { return b }

// len counts both ends of each record.
func (e *edgeEdits) len() int64   { return e.changes.len() + e.rows.len() }
func (e *edgeEdits) bytes() int64 { return e.changes.bytes() + e.rows.bytes() }
func (e *edgeEdits) seal() error  { return errors.Join(e.changes.seal(), e.rows.seal()) }

func (e *edgeEdits) close() {
	e.changes.close()
	e.rows.close()
}
