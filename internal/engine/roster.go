package engine

import (
	"context"
	"errors"
	"fmt"

	"github.com/rrwd/rrwd/rrw"
)

// ErrMemory means that the memory budget is too small for the number of vertices.
var ErrMemory = errors.New("the memory budget is too small")

// rosterBytes is the budget that a partition needs for each vertex. Half of it is for what is known
// about the vertex, which cannot spill as edges and walks do.
const rosterBytes = 256

func (u *update) rosterFits() bool { return u.tx.Vertices*rosterBytes <= u.Memory }

// roster numbers all vertices.
func (u *update) roster(ctx context.Context) (*rrw.Roster, error) {
	if !u.rosterFits() {
		return nil, fmt.Errorf("%w: to partition %d vertices takes %d MiB", ErrMemory, u.tx.Vertices, u.tx.Vertices*rosterBytes>>20+1)
	}
	ids := make([]rrw.ID, 0, u.tx.Vertices)
	err := u.eachKey(ctx, func(id rrw.ID, _ string) bool {
		ids = append(ids, id)
		return true
	})
	return rrw.NewRoster(ids), err
}
