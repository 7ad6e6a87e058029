package rrwd

import (
	"context"

	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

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
