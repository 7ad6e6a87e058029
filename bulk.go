package rrwd

import (
	"context"
	"iter"

	"github.com/rrwd/rrwd/internal/seq"
	"github.com/rrwd/rrwd/store"
)

// AddVertices queues many new vertices: all of them, or after an error none.
func (s *Session) AddVertices(ctx context.Context, keys iter.Seq[string]) error {
	return s.enqueueKeys(ctx, store.AddVertex, "vertex", keys)
}

// RemoveVertices queues the removal of many vertices: all of them, or after an error none.
func (s *Session) RemoveVertices(ctx context.Context, keys iter.Seq[string]) error {
	return s.enqueueKeys(ctx, store.RemoveVertex, "vertex", keys)
}

// RemoveBaskets queues the removal of many baskets: all of them, or after an error none.
func (s *Session) RemoveBaskets(ctx context.Context, ids iter.Seq[string]) error {
	return s.enqueueKeys(ctx, store.RemoveBasket, "basket", ids)
}

// RemoveAuthors queues erasing many authors: all of them, or after an error none.
func (s *Session) RemoveAuthors(ctx context.Context, authors iter.Seq[string]) error {
	return s.enqueueKeys(ctx, store.RemoveAuthor, "author", authors)
}

// RemoveEdges queues the removal of many edges, whatever their weights: all of them, or after an
// error none.
func (s *Session) RemoveEdges(ctx context.Context, edges iter.Seq[Edge]) error {
	ends := seq.Map(seq.Infallible(edges), func(e Edge) Edge { return Edge{e.Source, e.Target, 0} })
	return s.store.EnqueueEdges(ctx, store.RemoveEdge, validated(ends, Edge.Validate, Edge.stored))
}

func (s *Session) enqueueKeys(ctx context.Context, op store.Op, role string, keys iter.Seq[string]) error {
	validate := func(key string) error { return validateKey(role, key) }
	return s.store.EnqueueKeys(ctx, op, validated(seq.Infallible(keys), validate, func(key string) string { return key }))
}
