package e2e_test

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
)

// counted returns the items of a basket whose pairs count.
func counted(b rrwd.Basket, maxBasket int) []string {
	items := slices.SortedFunc(slices.Values(b.Items), func(x, y string) int {
		return cmp.Compare(chainHash(naiveID(b.ID), naiveID(x)), chainHash(naiveID(b.ID), naiveID(y)))
	})
	return items[:min(len(items), maxBasket)]
}

// best64 returns the 64 highest sums, and the highest of the rest.
func best64(sums map[string]float64) (best map[string]float64, next float64) {
	keys := slices.SortedFunc(maps.Keys(sums), func(a, b string) int {
		return cmp.Or(cmp.Compare(sums[b], sums[a]), cmp.Compare(naiveID(a), naiveID(b)))
	})
	for _, key := range slices.Backward(keys[min(len(keys), 64):]) {
		next = sums[key]
		delete(sums, key)
	}
	return sums, next
}

// companions is the first step of the definition in docs/related.md. The baskets come newest first.
func companions(item string, baskets []rrwd.Basket, maxBasket int) (points map[string]float64, evidence float64) {
	own := slices.DeleteFunc(slices.Clone(baskets), func(b rrwd.Basket) bool { return len(b.Items) < 2 || !slices.Contains(b.Items, item) })
	sums, total := make(map[string]float64), 0.0
	for _, b := range own[:min(len(own), 512)] {
		items := counted(b, maxBasket)
		if !slices.Contains(items, item) {
			continue
		}
		later := slices.IndexFunc(own, func(other rrwd.Basket) bool { return other.At.Equal(b.At) })
		recency := 1 / math.Sqrt(1+float64(later)/8)
		weight := recency * float64(b.Weight) / math.Pow(float64(len(items)), 0.625)
		evidence, total = evidence+recency, total+weight
		for _, other := range items {
			sums[other] += weight
		}
	}
	delete(sums, item)
	points, next := best64(sums)
	for other, sum := range points {
		points[other] = math.Pow(evidence, 0.625) * (sum - next/2) / total
	}
	return points, evidence
}

// scores is the rest of that definition, for fewer than 2,048 baskets.
func (n *naiveBaskets) scores(settings rrwd.Settings, walks []rrwd.Walk, says map[string]float64) map[string]float64 {
	baskets := slices.SortedFunc(maps.Values(n.baskets), func(a, b rrwd.Basket) int {
		return cmp.Or(b.At.Compare(a.At), cmp.Compare(naiveID(b.ID), naiveID(a.ID)))
	})
	sales, shares, weights := make(map[string]float64), make(map[string]float64), 0.0
	for _, b := range baskets {
		weights += float64(b.Weight)
		for _, item := range b.Items {
			sales[item]++
		}
		for _, item := range counted(b, settings.MaxBasket) {
			shares[item] += float64(b.Weight)
		}
	}
	bestsellers, _ := best64(shares)
	scores, chance := make(map[string]float64), 0.0
	for item, say := range says {
		points, evidence := companions(item, baskets, settings.MaxBasket)
		chance += say * evidence / float64(len(baskets))
		for other, p := range points {
			scores[other] += say * p
		}
		for _, walk := range walks {
			for _, other := range walk.Path[1:] {
				if walk.Start == item && len(points) < 64 {
					scores[other] += say * 0.1 / float64(settings.Walks)
				}
			}
		}
	}
	for item, points := range scores {
		scores[item] = (points + 6*bestsellers[item]/weights) * math.Pow(sales[item], 0.0625) / math.Pow(1+chance*sales[item], 0.625)
		if says[item] > 0 {
			delete(scores, item)
		}
	}
	return scores
}

// requireScores checks a cart, in which the heaviest item has a say of 1, against the definition.
func (g graph) requireScores(model *naiveBaskets, settings rrwd.Settings, says map[string]float64) {
	g.t.Helper()
	want, cart := model.scores(settings, g.walks(), says), slices.Sorted(maps.Keys(says))
	var weights []float64
	for _, item := range cart {
		weights = append(weights, 7*says[item])
	}
	got := g.recommend(len(want), rrwd.RecommendOptions{Weights: weights}, cart...)
	require.Len(g.t, got, len(want))
	best := slices.Max(slices.AppendSeq([]float64{0}, maps.Values(want)))
	for _, r := range got {
		require.InDelta(g.t, want[r.Key]/best, r.Score, 1e-5, "%s for %v", r.Key, says)
	}
}

// randomShop has a bestseller, item 0, that outgrows its window, and items that sold once.
func randomShop(baskets int) *naiveBaskets {
	random, model := rand.New(rand.NewPCG(1, 0)), &naiveBaskets{baskets: make(map[string]rrwd.Basket)}
	popularity := rand.NewZipf(random, 1.2, 1, 400)
	for id := range baskets {
		b := rrwd.Basket{ID: strconv.Itoa(id), At: someday.Add(time.Duration(id/2) * time.Minute), Weight: 1 + random.IntN(3)}
		for range 1 + random.IntN(9) {
			b.Items = append(b.Items, strconv.FormatUint(popularity.Uint64(), 10))
		}
		model.add(b)
	}
	return model
}

func (g graph) addAll(model *naiveBaskets) graph {
	g.t.Helper()
	require.NoError(g.t, g.AddBaskets(background, maps.Values(model.baskets)))
	g.update()
	return g
}

func TestRelatedBasketsFollowTheirDefinition(t *testing.T) {
	t.Parallel()
	model := randomShop(1200)
	g := newGraph(t).addAll(model)
	check := func() {
		for _, says := range []map[string]float64{{"0": 1}, {"5": 1}, {"90": 1}, {"0": 1, "3": 1, "70": 1}, {"1": 0.25, "40": 1}} {
			g.requireScores(model, defaults, says)
		}
	}
	check()

	// Taking back the newest baskets brings older ones into the bestseller's window again.
	for id := 1150; id < 1200; id++ {
		require.NoError(t, g.RemoveBasket(background, strconv.Itoa(id)))
		delete(model.baskets, strconv.Itoa(id))
	}
	require.NoError(t, g.RemoveVertex(background, "2"))
	model.removeVertex("2")
	assert.False(t, g.update().Rebuilt)
	check()
	g.verify()
}

func TestVerifyChecksTheRanking(t *testing.T) {
	t.Parallel()
	g := newGraph(t).addAll(randomShop(20))
	g.exec("UPDATE rrwd.companions SET sales = sales + 1; UPDATE rrwd.bestsellers SET baskets = 0")
	v, err := g.Verify(background)
	require.NoError(t, err)
	assert.Len(t, v.Differences, 2)
}
