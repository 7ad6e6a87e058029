package rrwd

import (
	"context"
	"math"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/sql"
	"github.com/rrwd/rrwd/store"
)

// A Suggestion is a vertex that is related to others.
type Suggestion struct {
	Key   string  `json:"member"`
	Score float64 `json:"score"` // more is better; only the scores of one answer are comparable
}

// Related returns up to n vertices that are related to one, best first. The ranking blends the
// weights of its edges with the walks through it. A key that is no vertex gives [ErrUnknownVertex].
func (s *Session) Related(ctx context.Context, key string, n int) ([]Suggestion, error) {
	if err := validateQuestion(n, key); err != nil {
		return nil, err
	}
	return s.suggestions(ctx, queries.Related, key, n)
}

// RelatedToAll is [Session.Related] for a whole cart: it adds up the scores, and never returns one
// of the keys.
func (s *Session) RelatedToAll(ctx context.Context, keys []string, n int) ([]Suggestion, error) {
	if err := validateQuestion(n, keys...); err != nil {
		return nil, err
	}
	return s.suggestions(ctx, queries.RelatedToAll, keys, n)
}

func (s *Session) suggestions(ctx context.Context, query sql.Query, keys any, n int) ([]Suggestion, error) {
	return store.All(ctx, s.db, func(row pgx.CollectableRow) (Suggestion, error) {
		var key string
		var score *float64
		if err := row.Scan(&key, &score); err != nil {
			return Suggestion{}, err
		}
		if score == nil {
			return Suggestion{}, fault.UnknownVertex(key)
		}
		return Suggestion{key, *score}, nil
	}, query, keys, min(n, math.MaxInt32))
}

// An Explanation says why two vertices are in each other's clusters.
type Explanation struct {
	// Support is the number of walks that hold both. If it is 0, they share no cluster at any level.
	Support int `json:"support"`
	// Walks are the first of those: by level, descending, then start and number.
	Walks []SharedWalk `json:"walks"`
}

// A SharedWalk is a walk that holds two given vertices.
type SharedWalk struct {
	Start  string `json:"start"`
	Number int    `json:"number"`
	Level  int    `json:"level"` // the highest at which this walk puts the two in one cluster
	Steps  []Step `json:"steps"`
}

// A Step is an edge of a walk. Both of its ends carry its level.
type Step struct {
	To     string  `json:"to"`
	Weight float64 `json:"weight"` // as walks see it, under the setting similarity
	Level  int     `json:"level"`
}

// Explain counts the walks that put two vertices in one cluster, and returns up to n of them. A key
// that is no vertex gives [ErrUnknownVertex].
func (c *Client) Explain(ctx context.Context, a, b string, n int) (Explanation, error) {
	if err := validateQuestion(n, a, b); err != nil {
		return Explanation{}, err
	}
	if a == b {
		return Explanation{}, fault.Invalid("the two vertices must differ")
	}
	var (
		hasA, hasB    bool
		number, level *int // nil in the one row that stands for no walks
		path          []string
		weights       []float64
	)
	e := Explanation{Walks: []SharedWalk{}}
	err := store.ForEach(ctx, c.db, queries.SharedWalks, []any{a, b, n}, []any{&hasA, &hasB, &e.Support, &number, &level, &path, &weights}, func() error {
		switch {
		case !hasA:
			return fault.UnknownVertex(a)
		case !hasB:
			return fault.UnknownVertex(b)
		case number != nil:
			e.Walks = append(e.Walks, SharedWalk{Start: path[0], Number: *number, Level: *level, Steps: stepsOf(path, weights)})
		}
		return nil
	})
	if err != nil {
		return Explanation{}, err
	}
	return e, nil
}

func stepsOf(path []string, weights []float64) []Step {
	shape, steps := make(rrw.Path, len(path)), make([]Step, len(weights)) // levels depend only on the length
	for from, weight := range weights {
		steps[from] = Step{To: path[from+1], Weight: weight, Level: shape.Level(from)}
	}
	return steps
}
