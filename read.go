package rrwd

import (
	"context"
	"iter"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/internal/engine/graph"
	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/internal/seq"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/sql"
	"github.com/rrwd/rrwd/store"
)

// A Member is a vertex in the cluster of another.
type Member struct {
	Key     string `json:"member"`
	Level   int    `json:"level"`   // the highest level at which it is still a member
	Support int    `json:"support"` // the number of walks that make it one
}

// A Membership is a row of the clusters view.
type Membership struct {
	Vertex string `json:"vertex"`
	Member
}

// A Walk is a row of the walks view.
type Walk struct {
	Start  string   `json:"start"`
	Number int      `json:"number"`
	Path   []string `json:"path"` // begins with Start
}

// DefaultLevel is the level that stands for the setting min_level.
const DefaultLevel = -1

// SameCluster returns the cluster of a vertex at a level from 0 to 10: by level, then support,
// descending, then key. A key that is no vertex gives [ErrUnknownVertex].
func (s *Session) SameCluster(ctx context.Context, key string, minLevel int) ([]Member, error) {
	if err := validateKey("vertex", key); err != nil {
		return nil, err
	}
	level := &minLevel
	if minLevel == DefaultLevel {
		level = nil
	} else if minLevel < 0 || minLevel > rrw.Levels {
		return nil, fault.Invalid("min_level must be 0 to %d, not %d", rrw.Levels, minLevel)
	}
	members, err := store.All(ctx, s.db, func(row pgx.CollectableRow) (m Member, err error) {
		err = row.Scan(&m.Key, &m.Level, &m.Support)
		return m, err
	}, queries.SameCluster, key, level)
	switch {
	case err != nil:
		return nil, err
	case len(members) == 0:
		return nil, fault.UnknownVertex(key)
	case members[0].Key == "": // which is how the query marks an empty cluster
		return members[:0], nil
	}
	return members, nil
}

// GetSameCluster returns just the keys of [Session.SameCluster].
func (s *Session) GetSameCluster(ctx context.Context, key string, minLevel int) ([]string, error) {
	members, err := s.SameCluster(ctx, key, minLevel)
	if err != nil {
		return nil, err
	}
	return mapSlice(members, func(m Member) string { return m.Key }), nil
}

// Vertices yields the key of every vertex. Like the other iterators it reads one snapshot, in no
// particular order, holds a connection while it runs, and ends after an error.
func (s *Session) Vertices(ctx context.Context) iter.Seq2[string, error] {
	return store.Stream(ctx, s.db, pgx.RowTo[string], queries.Vertices)
}

// Edges yields every edge; an undirected one comes once from each end.
func (s *Session) Edges(ctx context.Context) iter.Seq2[Edge, error] {
	return streamRows[Edge](ctx, s, queries.Edges)
}

// Walks yields every walk.
func (s *Session) Walks(ctx context.Context) iter.Seq2[Walk, error] {
	return streamRows[Walk](ctx, s, queries.Walks)
}

// Clusters yields the cluster of every vertex at the setting min_level.
func (s *Session) Clusters(ctx context.Context) iter.Seq2[Membership, error] {
	return streamRows[Membership](ctx, s, queries.Clusters)
}

// Export yields the graph as [Client.Import] takes it back: each edge once, and Edge{k, k, 0} for a
// vertex that has none. It is much faster than [Session.Edges].
func (c *Client) Export(ctx context.Context) iter.Seq2[Edge, error] {
	return seq.Map(c.engine.Export(ctx), func(e graph.Edge) Edge { return Edge(e) })
}

// FirstVertices returns up to n keys that begin with a prefix, in byte order.
func (s *Session) FirstVertices(ctx context.Context, prefix string, n int) ([]string, error) {
	if n < 0 {
		return nil, fault.Invalid("the number of keys must be at least 0, not %d", n)
	}
	if prefix != "" {
		if err := validateKey("prefix", prefix); err != nil {
			return nil, err
		}
	}
	return store.All(ctx, s.db, pgx.RowTo[string], queries.FirstVertices, prefix, n)
}

// SearchVertices returns up to n keys that hold a text, in any case: the text itself first, then
// those that begin with it, and shorter before longer. It reads every key.
func (s *Session) SearchVertices(ctx context.Context, text string, n int) ([]string, error) {
	if err := validateQuestion(n, text); err != nil {
		return nil, err
	}
	return store.All(ctx, s.db, pgx.RowTo[string], queries.SearchVertices, text, n)
}

// A StepCount says how often some walks go from one vertex straight to another.
type StepCount struct {
	From  string `json:"from"`
	To    string `json:"to"`
	Walks int    `json:"walks"`
}

// StepsAmong counts the steps between some vertices in the walks that start at them, commonest
// first. These are the edges worth drawing in a cluster, and they cost no more to read for a hub.
func (s *Session) StepsAmong(ctx context.Context, keys []string) ([]StepCount, error) {
	if err := validateQuestion(0, keys...); err != nil {
		return nil, err
	}
	return allRows[StepCount](ctx, s, queries.StepsAmong, keys)
}

// A Window asks for part of a list. It suits a person who browses: if the list changes between two
// windows, an item may come twice or not at all.
type Window struct {
	Skip  int
	Limit int // at least 1
}

// A List is the items in a [Window], and the length of the whole list.
type List[T any] struct {
	Items []T `json:"items"`
	Total int `json:"total"`
}

// listRows runs a query whose first arguments are a window, and whose last column is the total.
func listRows[T any](ctx context.Context, s *Session, columns func(*T) []any, query sql.Query, window Window, args ...any) (list List[T], err error) {
	if window.Skip < 0 || window.Limit < 1 {
		return list, fault.Invalid("skip must not be negative, and the limit must be at least 1")
	}
	read := func(skip, limit int) ([]T, error) {
		return store.All(ctx, s.db, func(row pgx.CollectableRow) (item T, err error) {
			err = row.Scan(append(columns(&item), &list.Total)...)
			return item, err
		}, query, append([]any{skip, limit}, args...)...)
	}
	if list.Items, err = read(window.Skip, window.Limit); err == nil && len(list.Items) == 0 && window.Skip > 0 {
		_, err = read(0, 1) // Past the end, no row has brought the total.
	}
	return list, err
}

func oneColumn(text *string) []any { return []any{text} }
