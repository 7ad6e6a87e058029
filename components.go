package rrwd

import (
	"context"
	"fmt"
	"iter"

	"github.com/rrwd/rrwd/internal/engine"
	"github.com/rrwd/rrwd/rrw"
	"github.com/rrwd/rrwd/store"
)

// MaxSteps is the length at which a walk ends even if it could go on.
const MaxSteps = rrw.MaxSteps

// A ComponentMember is a vertex and the smallest key, in byte order, of its component.
type ComponentMember struct {
	Vertex    string `json:"vertex"`
	Component string `json:"component"`
}

// Components yields every vertex with its component cluster for a step from 1 to [MaxSteps]: the
// connected components of the edges that any walk used at that step or later, whichever way. A
// vertex on no such edge is alone in its component. They are computed from one snapshot. On
// a distributed schema, updates wait until the loop ends.
func (c *Client) Components(ctx context.Context, step int) iter.Seq2[ComponentMember, error] {
	return func(yield func(ComponentMember, error) bool) {
		if step < 1 || step > MaxSteps {
			yield(ComponentMember{}, fmt.Errorf("%w: step must be 1 to %d, not %d", ErrInvalid, MaxSteps, step))
			return
		}
		more := true
		_, err := c.store.Audit(ctx, func(tx *store.Tx) error {
			return engine.Components(ctx, tx, c.resources, step, func(vertex, component string) bool {
				more = yield(ComponentMember{vertex, component}, nil)
				return more
			})
		})
		if err != nil && more {
			yield(ComponentMember{}, err)
		}
	}
}
