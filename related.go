package rrwd

import (
	"context"
	"math"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// A Suggestion is a vertex that is related to others.
type Suggestion struct {
	Key   string  `json:"member"`
	Score float64 `json:"score"` // more is better; only the scores of one answer are comparable
}

// Related returns up to n vertices that are related to one, best first. A key that is no vertex
// gives [ErrUnknownVertex].
func (s *Session) Related(ctx context.Context, key string, n int) ([]Suggestion, error) {
	if err := validateQuestion(n, key); err != nil {
		return nil, err
	}
	return store.All(ctx, s.db, func(row pgx.CollectableRow) (Suggestion, error) {
		var member string
		var score *float64
		if err := row.Scan(&member, &score); err != nil {
			return Suggestion{}, err
		}
		if score == nil {
			return Suggestion{}, fault.UnknownVertex(key)
		}
		return Suggestion{member, *score}, nil
	}, queries.Related, key, min(n, math.MaxInt32))
}

// RelatedToAll is [Session.Related] for a whole cart. It never returns one of the keys, and it
// passes over those that are no vertices.
func (s *Session) RelatedToAll(ctx context.Context, keys []string, n int) ([]Suggestion, error) {
	if err := validateQuestion(n); err != nil {
		return nil, err
	}
	return store.All(ctx, s.db, pgx.RowToStructByPos[Suggestion], queries.RelatedToAll, blankInvalid(keys), min(n, math.MaxInt32))
}

// RecommendOptions shape the shelf that [Session.Recommend] fills.
type RecommendOptions struct {
	// Weights says how much each of the keys counts, from 0 to 1e100. If it is nil, they count alike.
	Weights []float64
	// Among is the only keys to return, such as the products in stock. They need not be vertices.
	// Nil allows every vertex, and an empty slice allows none.
	Among []string
	// Excluding is keys never to return.
	Excluding []string
}

// A Recommendation is one place on a shelf.
type Recommendation struct {
	Suggestion
	// Because is the asked key that did most for it. It is empty if it only fills the shelf.
	Because string `json:"because,omitempty"`
	// Together is the weight of the edge from Because to it: in a graph of baskets, those that hold both.
	Together float64 `json:"together"`
}

// Recommend is [Session.RelatedToAll] for a shelf of n places. It applies the filters before it cuts
// the list. If the evidence leaves places empty, it fills them with recent bestsellers, so even
// keys that are all unknown get a full shelf.
func (s *Session) Recommend(ctx context.Context, keys []string, n int, options RecommendOptions) ([]Recommendation, error) {
	if err := validateQuestion(n, options.Among...); err != nil {
		return nil, err
	}
	outOfRange := func(weight float64) bool { return !(weight >= 0 && weight <= 1e100) }
	if options.Weights != nil && len(options.Weights) != len(keys) || slices.ContainsFunc(options.Weights, outOfRange) {
		return nil, fault.Invalid("weights must have a number from 0 to 1e100 for each vertex")
	}
	return store.All(ctx, s.db, pgx.RowToStructByPos[Recommendation], queries.Recommend,
		blankInvalid(keys), min(n, math.MaxInt32), options.Weights, options.Among, blankInvalid(options.Excluding))
}

// blankInvalid puts the empty key in place of each that no vertex can have. PostgreSQL would refuse
// some of those, and one such item must not fail a whole cart.
func blankInvalid(keys []string) []string {
	return mapSlice(keys, func(key string) string {
		if validateKey("vertex", key) != nil {
			return ""
		}
		return key
	})
}

// An Explanation says why two vertices are in each other's clusters.
type Explanation struct {
	// Together is the weight of the edge between the two, or of the heavier one in a directed graph. If
	// InBaskets is set, that is the number of baskets that hold both, each counted as its weight.
	Together  float64 `json:"together"`
	InBaskets bool    `json:"in_baskets"`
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

// Explain says how often two vertices occur together. It also counts the walks that put them in one
// cluster, and returns up to n of those. A key that is no vertex gives [ErrUnknownVertex].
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
	err := store.ForEach(ctx, c.db, queries.SharedWalks, []any{a, b, n}, []any{&hasA, &hasB, &e.Together, &e.InBaskets, &e.Support, &number, &level, &path, &weights}, func() error {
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
