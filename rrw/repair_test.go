package rrw

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRepairTriesEachNeighbourThatSharesAnOrigin(t *testing.T) {
	const hub ID = 1
	before := neighbourhood(1, hub, spokes(10_000, func(int) float64 { return 1 }))
	var twins []ID
	for i := 1; i < len(before.Edges) && twins == nil; i++ {
		if a, b := before.Edges[i-1].ID, before.Edges[i].ID; Seed(1).Origin(a, hub) == Seed(1).Origin(b, hub) {
			twins = []ID{a, b}
		}
	}
	require.NotNil(t, twins)

	// Walks that used to end at the hub now go on along the one heavy edge.
	changes := []Reweighting{{Neighbour: 2, New: 5}}
	repair := NewRepair(before, NewNeighbourhood(before.With(changes), before.Tiers), changes, before.Ring, changes)
	require.True(t, repair.AffectsVisits())
	var forks []Fork
	repair.Forks(Visit{Walk{Start: twins[1]}, Seed(1).Origin(twins[1], hub)}, func(from ID, next Neighbour) {
		forks = append(forks, Fork{from, hub, []ID{next.ID}})
	})
	assert.Equal(t, []Fork{{twins[0], hub, []ID{2}}, {twins[1], hub, []ID{2}}}, forks)
	assert.Equal(t, Path{twins[1], hub, 2}, Splice(nil, twins[1], Path{twins[1], hub}, forks))
}
