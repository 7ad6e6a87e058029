package store

import (
	"context"
	"math"

	"github.com/jackc/pgx/v5"
)

// A Suggestion is a vertex that is related to others.
type Suggestion struct {
	Key   string  `json:"member"`
	Score float64 `json:"score"` // more is better; only the scores of one answer are comparable
}

// Related reads the n vertices that are most related to one.
func (s *Store) Related(ctx context.Context, key string, n int) ([]Suggestion, error) {
	return s.suggestions(ctx, "related", key, n)
}

// RelatedToAll reads the n vertices that are most related to a cart.
func (s *Store) RelatedToAll(ctx context.Context, keys []string, n int) ([]Suggestion, error) {
	return s.suggestions(ctx, "related_to_all", keys, n)
}

func (s *Store) suggestions(ctx context.Context, query string, keys any, n int) ([]Suggestion, error) {
	rows, _ := s.db.Query(ctx, s.queries[query], keys, min(n, math.MaxInt32))
	suggestions, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (Suggestion, error) {
		var key string
		var score *float64
		if err := row.Scan(&key, &score); err != nil {
			return Suggestion{}, err
		}
		if score == nil {
			return Suggestion{}, unknownVertex(key)
		}
		return Suggestion{key, *score}, nil
	})
	return suggestions, s.explain(err)
}

// A SharedWalk is a walk that holds two given vertices.
type SharedWalk struct {
	Number  int
	Level   int       // the lower of the two vertices' levels
	Path    []string  // begins with the start
	Weights []float64 // of each step
}

// SharedWalks counts the walks that hold two vertices, and reads the first n: by level, descending,
// then start and number.
func (s *Store) SharedWalks(ctx context.Context, a, b string, n int) (walks []SharedWalk, total int, err error) {
	var (
		hasA, hasB    bool
		number, level *int
		path          []string
		weights       []float64
	)
	rows, _ := s.db.Query(ctx, s.queries["shared_walks"], a, b, n)
	_, err = pgx.ForEachRow(rows, []any{&hasA, &hasB, &total, &number, &level, &path, &weights}, func() error {
		switch {
		case !hasA:
			return unknownVertex(a)
		case !hasB:
			return unknownVertex(b)
		case number != nil:
			walks = append(walks, SharedWalk{*number, *level, path, weights})
		}
		return nil
	})
	return walks, total, s.explain(err)
}
