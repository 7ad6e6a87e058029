package rrw

import (
	"math"
	"slices"

	"github.com/rrwd/rrwd/internal/radix"
)

// A reach rules out most steps at a big vertex without computing them. A step considers only the
// first [Window] eligible edges after the walk's point on the ring, so a changed edge affects only
// the walks whose point lies shortly before it.
//
// The ring is cut into equal shares. Each element holds the arrival weights for which a walk whose
// point is in that share may be affected.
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

// add marks the shares from which a step can get as far as a changed edge. The ring is the one,
// before or after the change, in which that edge is heavier.
//
// If the edge is eligible for a walk, so is every edge that is at least as heavy. So add goes back
// along the ring until it has passed [Window] of those: a step that starts earlier fills its window
// before it comes to the changed edge.
func (r reach) add(ring Ring, change Reweighting) {
	crossed, place := change.crossed(), ring.Place(change.Neighbour)
	lastShare := radix.Bucket(place, len(r))
	changedAt := ring.order.search(ring.Edges, place, 1)
	i := changedAt
	for room := Window; room > 0; {
		i--
		if i < 0 {
			i, lastShare = len(ring.Edges)-1, lastShare+len(r)
		}
		if i == changedAt {
			break
		}
		if ring.Edges[i].Weight >= crossed.high {
			room--
		}
	}
	for share := radix.Bucket(ring.Place(ring.Edges[i].ID), len(r)); share <= lastShare; share++ {
		s := &r[share%len(r)]
		s.low, s.high = min(s.low, crossed.low), max(s.high, crossed.high)
	}
}

func (r reach) covers(point uint64, arrival float64) bool {
	s := r[radix.Bucket(point, len(r))]
	return s.low <= arrival && arrival < s.high
}
