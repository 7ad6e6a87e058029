package rrw

import (
	"slices"

	"github.com/rrwd/rrwd/internal/radix"
)

// A Roster numbers a set of vertices from 0, in the order of their ids, so that what is known about
// them fits in slices.
type Roster struct {
	IDs []ID
	// starts has the first number in each equal share of all ids. Ids are hashes, so a share holds
	// about one.
	starts []int32
}

// NewRoster sorts ids, which must be distinct, and keeps them.
func NewRoster(ids []ID) *Roster {
	slices.Sort(ids)
	r := &Roster{IDs: ids, starts: make([]int32, len(ids)+2)}
	for _, id := range ids {
		r.starts[r.share(id)+1]++
	}
	for i := 1; i < len(r.starts); i++ {
		r.starts[i] += r.starts[i-1]
	}
	return r
}

func (r *Roster) share(id ID) int { return radix.Share(id, len(r.starts)-1) }

// Number returns the number of a vertex, and whether it has one.
func (r *Roster) Number(id ID) (int32, bool) {
	share := r.share(id)
	for number := r.starts[share]; number < r.starts[share+1]; number++ {
		if r.IDs[number] == id {
			return number, true
		}
	}
	return 0, false
}
