package rrwd

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"

	"github.com/rrwd/rrwd/internal/seq"
	"github.com/rrwd/rrwd/store"
)

// AddVertex queues a new vertex. Adding an edge adds its ends too.
func (s *Session) AddVertex(ctx context.Context, key string) error {
	return s.enqueue(ctx, validateKey("vertex", key), store.AddVertex, key)
}

// RemoveVertex queues the removal of a vertex and its edges, and strikes it from baskets.
func (s *Session) RemoveVertex(ctx context.Context, key string) error {
	return s.enqueue(ctx, validateKey("vertex", key), store.RemoveVertex, key)
}

// AddEdge is [Session.UpdateEdge].
func (s *Session) AddEdge(ctx context.Context, source, target string, weight float64) error {
	return s.UpdateEdge(ctx, source, target, weight)
}

// UpdateEdge queues setting the weight of an edge, which need not exist yet.
func (s *Session) UpdateEdge(ctx context.Context, source, target string, weight float64) error {
	return s.enqueue(ctx, Edge{source, target, weight}.Validate(), store.SetEdge, source, target, weight)
}

// IncrementEdge queues adding an amount to the weight of an edge. The amount may be negative, and
// the weight stops at 0.
func (s *Session) IncrementEdge(ctx context.Context, source, target string, amount float64) error {
	return s.enqueue(ctx, validateIncrement(Edge{source, target, amount}), store.IncrementEdge, source, target, amount)
}

// RemoveEdge queues the removal of an edge. Its ends stay.
func (s *Session) RemoveEdge(ctx context.Context, source, target string) error {
	return s.enqueue(ctx, Edge{source, target, 0}.Validate(), store.RemoveEdge, source, target)
}

// UpdateEdges queues setting the weights of many edges: all of them, or after an error none.
func (s *Session) UpdateEdges(ctx context.Context, edges iter.Seq[Edge]) error {
	return s.store.EnqueueEdges(ctx, store.SetEdge, validated(seq.Infallible(edges), Edge.Validate, Edge.stored))
}

// IncrementEdges queues adding each edge's Weight, as an amount: all of them, or after an error none.
func (s *Session) IncrementEdges(ctx context.Context, edges iter.Seq[Edge]) error {
	return s.store.EnqueueEdges(ctx, store.IncrementEdge, validated(seq.Infallible(edges), validateIncrement, Edge.stored))
}

// enqueue refuses a bad change before the server sees it, which spares the caller's transaction.
func (s *Session) enqueue(ctx context.Context, invalid error, op store.Op, args ...any) error {
	if invalid != nil {
		return invalid
	}
	return s.store.Enqueue(ctx, op, args...)
}

func validateIncrement(e Edge) error {
	var amount error
	if math.IsNaN(e.Weight) || math.IsInf(e.Weight, 0) {
		amount = fmt.Errorf("%w: amount %v is not a finite number", ErrInvalid, e.Weight)
	}
	return cmp.Or(Edge{e.Source, e.Target, 0}.Validate(), amount)
}

// validated converts rows, and ends with an error at the first that is refused.
func validated[T, Stored any](rows iter.Seq2[T, error], validate func(T) error, convert func(T) Stored) iter.Seq2[Stored, error] {
	return func(yield func(Stored, error) bool) {
		number := 0
		for row, err := range rows {
			if number++; err == nil {
				if err = validate(row); err != nil {
					err = fmt.Errorf("row %d: %w", number, err)
				}
			}
			if !yield(convert(row), err) || err != nil {
				return
			}
		}
	}
}

func (e Edge) stored() store.Edge { return store.Edge(e) }
