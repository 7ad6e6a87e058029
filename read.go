package rrwd

import (
	"context"
	"fmt"
	"iter"

	"github.com/rrwd/rrwd/internal/engine"
	"github.com/rrwd/rrwd/internal/seq"
	"github.com/rrwd/rrwd/store"
)

type (
	// A Member is a vertex in the cluster of another.
	Member = store.Member
	// A Membership is a row of the clusters view.
	Membership = store.Membership
	// A Walk is a row of the walks view.
	Walk = store.Walk
	// Status is the size of the graph and the queue, and the settings.
	Status = store.Status
)

// DefaultLevel is the level that stands for the setting min_level.
const DefaultLevel = -1

// SameCluster returns the cluster of a vertex at a level from 0 to 10: by level, then support,
// descending, then key. A key that is no vertex gives [ErrUnknownVertex].
func (s *Session) SameCluster(ctx context.Context, key string, minLevel int) ([]Member, error) {
	if err := validateKey("vertex", key); err != nil {
		return nil, err
	}
	if minLevel == DefaultLevel {
		return s.store.SameCluster(ctx, key, nil)
	}
	if err := store.ValidateLevel(minLevel); err != nil {
		return nil, err
	}
	return s.store.SameCluster(ctx, key, &minLevel)
}

// GetSameCluster returns just the keys of [Session.SameCluster].
func (s *Session) GetSameCluster(ctx context.Context, key string, minLevel int) ([]string, error) {
	members, err := s.SameCluster(ctx, key, minLevel)
	if err != nil {
		return nil, err
	}
	keys := make([]string, len(members))
	for i, member := range members {
		keys[i] = member.Key
	}
	return keys, nil
}

// Status returns the size of the graph and the queue, and the settings.
func (s *Session) Status(ctx context.Context) (Status, error) { return s.store.Status(ctx) }

// Vertices yields the key of every vertex. Like the other iterators it reads one snapshot, in no
// particular order, holds a connection while it runs, and ends after an error.
func (s *Session) Vertices(ctx context.Context) iter.Seq2[string, error] {
	return s.store.Vertices(ctx)
}

// FirstVertices returns up to n keys that begin with a prefix, in byte order.
func (s *Session) FirstVertices(ctx context.Context, prefix string, n int) ([]string, error) {
	if n < 0 {
		return nil, fmt.Errorf("%w: the number of keys must be at least 0, not %d", ErrInvalid, n)
	}
	if prefix != "" {
		if err := validateKey("prefix", prefix); err != nil {
			return nil, err
		}
	}
	return s.store.FirstVertices(ctx, prefix, n)
}

// Edges yields every edge; an undirected one comes once from each end.
func (s *Session) Edges(ctx context.Context) iter.Seq2[Edge, error] {
	return seq.Map(s.store.Edges(ctx), func(edge store.Edge) Edge { return Edge(edge) })
}

// Walks yields every walk.
func (s *Session) Walks(ctx context.Context) iter.Seq2[Walk, error] { return s.store.Walks(ctx) }

// Clusters yields the cluster of every vertex at the setting min_level.
func (s *Session) Clusters(ctx context.Context) iter.Seq2[Membership, error] {
	return s.store.Clusters(ctx)
}

// Export yields the graph as [Client.Import] takes it back: each edge once, and Edge{k, k, 0} for a
// vertex that has none. It is much faster than [Session.Edges].
func (c *Client) Export(ctx context.Context) iter.Seq2[Edge, error] {
	return func(yield func(Edge, error) bool) {
		more := true
		err := c.store.Read(ctx, func(tx *store.Tx) error {
			return engine.Export(ctx, tx, c.resources, func(edge store.Edge) bool {
				more = yield(Edge(edge), nil)
				return more
			})
		})
		if err != nil && more {
			yield(Edge{}, err)
		}
	}
}
