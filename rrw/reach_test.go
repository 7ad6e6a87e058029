package rrw

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReachHidesNoFork(t *testing.T) {
	random, filtered := rand.New(rand.NewPCG(1, 0)), 0
	for round := range 200 {
		weights := []int{2, 5, 1000}[round%3]
		weight := func(int) float64 { return float64(1 + random.IntN(1+random.IntN(weights))) }
		before := neighbourhood(1, 1, spokes(1+random.IntN(2000), weight))

		var changes []Reweighting
		changed := 1 + random.IntN(8)
		for _, edge := range neighbourhood(1, 1, spokes(len(before.Edges)+changed, weight)).Edges {
			change := Reweighting{edge.ID, before.Weight(edge.ID), weight(0) - 1 + float64(random.IntN(2))}
			if change.Old != change.New && random.IntN(len(before.Edges)) < changed {
				changes = append(changes, change)
			}
		}
		after := NewNeighbourhood(before.With(changes), before.Tiers)

		repair := NewRepair(before, after, changes, before.Ring, changes)
		for start := range ID(3000) {
			walk, arrival := Walk{Start: start}, weight(0)-1
			old, _, _ := before.Step(walk, arrival)
			next, _, _ := after.Step(walk, arrival)
			if _, forks := repair.fork(walk, arrival, arrival); forks != (old.ID != next.ID) {
				require.Failf(t, "wrong fork", "round %d, walk from %d", round, start)
			}
		}
		if repair.reach != nil {
			filtered++
		}
	}
	assert.Greater(t, filtered, 100)
}

func TestReachOfAChangeIsAboutOneWindow(t *testing.T) {
	before := neighbourhood(1, 1, spokes(100*Window, func(int) float64 { return 2 }))
	changes := []Reweighting{{Neighbour: before.Edges[0].ID, Old: 2, New: 1}}
	r := newReach(before.Ring, before.With(changes), changes)
	reached := slices.DeleteFunc(slices.Clone(r), func(s span) bool { return s != span{1, 2} })
	assert.InDelta(t, 0.01, float64(len(reached))/float64(len(r)), 0.005)
}
