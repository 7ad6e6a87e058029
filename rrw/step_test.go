package rrw

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// These values are part of the stored format: if one changes, stored walks are no longer exact.
func TestGoldenHashes(t *testing.T) {
	a, b := KeyID("a"), KeyID("b")
	point, preference := Seed(1).draw(Walk{Start: a, Number: 3}, b)
	assert.Equal(t, "ca978112ca1bbdca 4625a24f8a2f06a5 4d0d07ed4c32edc8 f6597728d604cf4f",
		fmt.Sprintf("%016x %016x %016x %016x", a, Seed(1).ringOrder(a).of(b), point, preference.of(a)))
}

func neighbourhood(seed Seed, vertex ID, edges []Neighbour) *Neighbourhood {
	return NewNeighbourhood(new(RingSorter).Sort(seed, vertex, slices.Clone(edges)), nil)
}

type graph map[ID][]Neighbour

// enumerate adds the probability that the report gives each way of going on from a path.
func (g graph) enumerate(path Path, arrival, probability float64, into map[string]float64) {
	eligible := slices.DeleteFunc(slices.Clone(g[path[len(path)-1]]), func(n Neighbour) bool { return n.Weight <= arrival })
	if len(eligible) == 0 {
		into[fmt.Sprint(path)] += probability
	}
	for _, next := range eligible {
		g.enumerate(append(slices.Clone(path), next.ID), next.Weight, probability/float64(len(eligible)), into)
	}
}

func (g graph) walk(seed Seed, start ID) Path {
	path := Path{start}
	for next := (Neighbour{ID: start}); ; path = append(path, next.ID) {
		if next, _, _ = neighbourhood(seed, next.ID, g[next.ID]).Step(Walk{Start: start}, next.Weight); next.Weight == 0 {
			return path
		}
	}
}

// requireDistribution is a chi-squared test, four standard deviations wide.
func requireDistribution[K comparable](t *testing.T, want map[K]float64, got map[K]int, draws int) {
	t.Helper()
	for outcome := range got {
		require.Contains(t, want, outcome)
	}
	statistic := 0.0
	for outcome, probability := range want {
		expected := probability * float64(draws)
		statistic += math.Pow(float64(got[outcome])-expected, 2) / expected
	}
	freedom := float64(len(want) - 1)
	require.Less(t, statistic, freedom+4*math.Sqrt(2*freedom)+4, "%d outcomes", len(want))
}

// A walk that comes back to a vertex has the same preferences there, yet must choose evenly again.
func TestWalksHaveTheReportsDistributionOverSeeds(t *testing.T) {
	const seeds = 20_000
	random := rand.New(rand.NewPCG(1, 1))
	for range 8 {
		g := make(graph)
		for a := range 6 {
			for b := range a {
				if weight := float64(random.IntN(6)); weight > 0 {
					u, v := KeyID(strconv.Itoa(a)), KeyID(strconv.Itoa(b))
					g[u], g[v] = append(g[u], Neighbour{v, weight}), append(g[v], Neighbour{u, weight})
				}
			}
		}
		want, got := make(map[string]float64), make(map[string]int)
		g.enumerate(Path{KeyID("0")}, 0, 1, want)
		for seed := range Seed(seeds) {
			got[fmt.Sprint(g.walk(seed, KeyID("0")))]++
		}
		requireDistribution(t, want, got, seeds)
	}
}

func spokes(count int, weight func(i int) float64) []Neighbour {
	edges := make([]Neighbour, count)
	for i := range edges {
		edges[i] = Neighbour{KeyID(strconv.Itoa(i)), weight(i)}
	}
	return edges
}

func TestStepsPastTheWindowAreEvenOverSeeds(t *testing.T) {
	const seeds = 10_000
	edges := spokes(300, func(i int) float64 { return float64(1 + i%2) })
	want, got := make(map[ID]float64), make(map[ID]int)
	for _, edge := range edges {
		if edge.Weight > 1 {
			want[edge.ID] = 1.0 / 150
		}
	}
	for seed := range Seed(seeds) {
		next, _, _ := neighbourhood(seed, 1, edges).Step(Walk{Start: 2}, 1)
		got[next.ID]++
	}
	requireDistribution(t, want, got, seeds)
}

// A step at a big vertex loads a few arcs, and chooses as it would from the plain ring.
func TestStepNeedsFewArcsAtAnyDegree(t *testing.T) {
	for name, weight := range map[string]func(int) float64{
		"distinct":          func(i int) float64 { return float64(i + 1) },
		"counts":            func(i int) float64 { return float64(50_000 / (i + 1)) },
		"all equal but one": func(i int) float64 { return float64(2 - min(i, 1)) },
	} {
		t.Run(name, func(t *testing.T) {
			full := neighbourhood(1, 1, spokes(50_000, weight))
			plain := &Neighbourhood{Ring: full.Ring, Tiers: []Tier{{Arcs: [][]Neighbour{full.Edges}}}}
			for number := range uint16(300) {
				lazy := &Neighbourhood{Ring: NewRing(1, 1, nil)}
				for _, tier := range full.Tiers {
					lazy.Tiers = append(lazy.Tiers, Tier{tier.Above, make([][]Neighbour, len(tier.Arcs))})
				}
				walk, arrival := Walk{Start: 2, Number: number}, weight(int(math.Pow(50_000, float64(number)/300)))-float64(number%2)
				got, missing, ok := lazy.Step(walk, arrival)
				for loads := 0; !ok; loads++ {
					require.Less(t, loads, 12)
					lazy.Tiers[missing.Tier].Arcs[missing.Index] = full.Tiers[missing.Tier].Arcs[missing.Index]
					got, missing, ok = lazy.Step(walk, arrival)
				}
				want, _, _ := plain.Step(walk, arrival)
				require.Equal(t, want, got)
			}
		})
	}
}
