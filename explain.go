package rrwd

import (
	"context"
	"fmt"

	"github.com/rrwd/rrwd/rrw"
)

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
		return Explanation{}, fmt.Errorf("%w: the two vertices must differ", ErrInvalid)
	}
	walks, support, err := c.store.SharedWalks(ctx, a, b, n)
	if err != nil {
		return Explanation{}, err
	}
	explanation := Explanation{Support: support, Walks: make([]SharedWalk, len(walks))}
	for i, walk := range walks {
		shape := make(rrw.Path, len(walk.Path)) // levels depend only on the length
		steps := make([]Step, len(walk.Weights))
		for from, weight := range walk.Weights {
			steps[from] = Step{To: walk.Path[from+1], Weight: weight, Level: shape.Level(from)}
		}
		explanation.Walks[i] = SharedWalk{Start: walk.Path[0], Number: walk.Number, Level: walk.Level, Steps: steps}
	}
	return explanation, nil
}
