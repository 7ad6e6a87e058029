package rrw

import (
	"math"
	"slices"

	"github.com/rrwd/rrwd/internal/radix"
)

// A reach narrows down the steps that changes at a vertex can alter. A step sees only a window of
// the ring, so at a big vertex few have a changed edge in view.
//
// For each equal share of the ring, it spans the arrival weights with which a walk whose point is
// there may see one.
type reach []span

func newReach(before, after Ring, changes []Reweighting) reach {
	const edgesPerShare = 8
	r := slices.Repeat(reach{{low: math.Inf(1)}}, 1+len(after.Edges)/edgesPerShare)
	for _, change := range changes {
		if change.New > change.Old {
			r.add(after, change)
		} else {
			r.add(before, change)
		}
	}
	return r
}

// add takes the ring in which the changed edge is at its heavier. A walk for which it is eligible
// there may take any edge that is as heavy, so it cannot see past a window of those.
func (r reach) add(ring Ring, change Reweighting) {
	crossed, place := change.crossed(), ring.Place(change.Neighbour)
	lastShare := radix.Share(place, len(r))
	changedAt := ring.order.search(ring.Edges, place, 1)
	i := changedAt
	for room := Window; room > 0; {
		if i--; i < 0 {
			i, lastShare = len(ring.Edges)-1, lastShare+len(r)
		}
		if i == changedAt {
			break
		}
		if ring.Edges[i].Weight >= crossed.high {
			room--
		}
	}
	for share := radix.Share(ring.Place(ring.Edges[i].ID), len(r)); share <= lastShare; share++ {
		s := &r[share%len(r)]
		s.low, s.high = min(s.low, crossed.low), max(s.high, crossed.high)
	}
}

func (r reach) covers(point uint64, arrival float64) bool {
	s := r[radix.Share(point, len(r))]
	return s.low <= arrival && arrival < s.high
}
