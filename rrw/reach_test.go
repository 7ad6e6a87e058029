package rrw

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestReachCoversEveryStepThatDiffers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		weights := rapid.SampledFrom([]int{2, 5, 1000}).Draw(t, "weights")
		weight := func(int) float64 { return float64(1 + random.IntN(1+random.IntN(weights))) }
		before := neighbourhood(1, 1, spokes(rapid.IntRange(1, 2000).Draw(t, "degree"), weight))

		var changes []Reweighting
		changed := rapid.IntRange(1, 8).Draw(t, "changes")
		for _, edge := range neighbourhood(1, 1, spokes(len(before.Edges)+changed, weight)).Edges {
			change := Reweighting{edge.ID, before.Weight(edge.ID), weight(0) - 1 + float64(random.IntN(2))}
			if change.Old != change.New && random.IntN(len(before.Edges)) < changed {
				changes = append(changes, change)
			}
		}
		after := Index(before.With(changes), before.Tiers)

		r := newReach(before.Ring, after.Ring, changes)
		for start := range ID(3000) {
			walk, arrival := Walk{Start: start}, weight(0)-1
			old, _, _ := before.Step(walk, arrival)
			next, _, _ := after.Step(walk, arrival)
			point, _ := Seed(1).draw(walk, 1)
			require.True(t, old.ID == next.ID || r.covers(point, arrival))
		}
	})
}

func TestReachOfAChangeIsAboutOneWindow(t *testing.T) {
	before := neighbourhood(1, 1, spokes(100*Window, func(int) float64 { return 2 }))
	changes := []Reweighting{{Neighbour: before.Edges[0].ID, Old: 2, New: 1}}
	r := newReach(before.Ring, before.With(changes), changes)
	reached := slices.DeleteFunc(slices.Clone(r), func(s span) bool { return s != span{1, 2} })
	assert.InDelta(t, 0.01, float64(len(reached))/float64(len(r)), 0.005)
}
