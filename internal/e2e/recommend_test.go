package e2e_test

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
)

func (g graph) recommend(n int, options rrwd.RecommendOptions, keys ...string) []rrwd.Recommendation {
	g.t.Helper()
	shelf, err := g.Recommend(background, keys, n, options)
	require.NoError(g.t, err)
	return shelf
}

func membersOf(shelf []rrwd.Recommendation) (keys []string) {
	for _, r := range shelf {
		keys = append(keys, r.Key)
	}
	return keys
}

func TestShelvesAreCutsOfOneRanking(t *testing.T) {
	t.Parallel()
	edges := newGraph(t)
	edges.load(randomEdges(1, 400, 3000, smallCount), rrwd.ImportOptions{Repeats: rrwd.LastRepeat})
	for _, g := range []graph{newGraph(t).addAll(randomShop(1200)), edges} {
		catalogue, weights := g.vertices(), make(map[[2]string]float64)
		for _, e := range g.edges() {
			weights[[2]string{e.Source, e.Target}] = e.Weight
		}
		for _, cart := range [][]string{{"0"}, {"90"}, {"1", "40", "unknown"}} {
			whole := g.recommend(len(catalogue), rrwd.RecommendOptions{}, cart...)
			require.ElementsMatch(t, slices.DeleteFunc(slices.Clone(catalogue), func(k string) bool { return slices.Contains(cart, k) }), membersOf(whole))
			require.True(t, slices.IsSortedFunc(whole, func(a, b rrwd.Recommendation) int { return cmp.Compare(b.Score, a.Score) }))
			related := g.related(len(catalogue), cart...)
			for i, r := range whole {
				require.Equal(t, i < len(related), slices.Contains(cart, r.Because), "evidence comes first, and has a reason")
				require.Equal(t, weights[[2]string{r.Because, r.Key}], r.Together)
			}
			for _, n := range []int{1, 10, 50, 200} {
				require.Equal(t, whole[:n], g.recommend(n, rrwd.RecommendOptions{}, cart...))
				require.Equal(t, related[:min(n, len(related))], g.related(n, cart...))
			}

			among := slices.DeleteFunc(membersOf(whole), func(key string) bool { return !strings.HasSuffix(key, "7") })
			options := rrwd.RecommendOptions{Among: slices.Sorted(slices.Values(among)), Excluding: among[:2]}
			require.Equal(t, among[2:], membersOf(g.recommend(len(among), options, cart...)))
		}
	}
}

func smallShop(t *testing.T) graph {
	g := newGraph(t)
	g.exec(`SELECT rrwd.add_basket(row_number() OVER (), items::text[], '2020-05-01')
		FROM unnest(ARRAY['{1,2}', '{1,2}', '{3,4}', '{3,4}', '{5}', '{5}', '{5}', '{5,6}']) AS items`)
	g.update()
	return g
}

func TestShelfIsFullWithoutEvidence(t *testing.T) {
	t.Parallel()
	g := smallShop(t)
	shelf := g.recommend(2, rrwd.RecommendOptions{}, "1")
	assert.Equal(t, rrwd.Recommendation{Suggestion: rrwd.Suggestion{Key: "2", Score: 1}, Because: "1", Together: 2}, shelf[0])
	assert.Equal(t, rrwd.Recommendation{Suggestion: rrwd.Suggestion{Key: "5", Score: shelf[1].Score}}, shelf[1])
	for _, cart := range [][]string{nil, {"never sold"}, {"", "\x00"}} {
		assert.Equal(t, []string{"5"}, membersOf(g.recommend(1, rrwd.RecommendOptions{}, cart...)))
	}
	assert.Equal(t, []string{"2", "6", "new"}, membersOf(g.recommend(9, rrwd.RecommendOptions{Among: []string{"new", "6", "2", "2", "1"}}, "1")))
	assert.Empty(t, g.recommend(9, rrwd.RecommendOptions{Among: []string{}}, "1"))
	assert.Empty(t, newGraph(t).recommend(9, rrwd.RecommendOptions{}, "1"))
}

func TestWeightsDecideBetweenItems(t *testing.T) {
	t.Parallel()
	g := smallShop(t)
	first := func(weights ...float64) string {
		return g.recommend(1, rrwd.RecommendOptions{Weights: weights}, "1", "3", "3")[0].Because
	}
	assert.Equal(t, "1", first(3, 1, 1))
	assert.Equal(t, "3", first(3, 2, 2), "the weights of a repeated item add up")
	assert.Equal(t, "1", first(1e-300, 0, 0))
	assert.Equal(t, "3", first(1e-300, 1e100, 1e100))
	for _, weights := range [][]float64{{}, {1, 1}, {-1}, {math.NaN()}, {math.Inf(1)}} {
		_, err := g.Recommend(background, []string{"1"}, 1, rrwd.RecommendOptions{Weights: weights})
		require.ErrorIs(t, err, rrwd.ErrInvalid)
		assert.ErrorContains(t, g.try("SELECT rrwd.recommend('{1}', 1, $1)", weights), "weights must have")
	}

	// Of a long history, the heaviest items that are known count.
	assert.Equal(t, []int64{4}, column[int64](g,
		`SELECT member FROM rrwd.recommend(ARRAY(SELECT generate_series(1000, 7, -1)) || 3, 1, ARRAY(SELECT generate_series(1000, 6, -1)))`))
}

func TestRecommendTakesEachKindOfKey(t *testing.T) {
	t.Parallel()
	g := smallShop(t)
	const a, b = "00000000-0000-0000-0000-00000000000a", "00000000-0000-0000-0000-00000000000b"
	g.exec("SELECT rrwd.add_basket($1::uuid, ARRAY[$1::uuid, $2::uuid])", a, b)
	g.exec("SELECT rrwd.add_basket('too large', ARRAY['7', '9223372036854775808', '9223372036854775807'])")
	g.update()
	const row = "SELECT concat_ws(' ', pg_typeof(member), member, because, together) FROM rrwd."
	for call, want := range map[string][]string{
		"recommend(ARRAY[1], 9, among => ARRAY[2, 6])":                              {"bigint 2 1 2", "bigint 6 0"},
		"recommend(ARRAY['1'], 2, excluding => ARRAY['2', NULL], among => '{2,6}')": {"text 6 0"},
		"recommend(ARRAY[7], 2, excluding => '{1,2,3,4,6}')":                        {"bigint 9223372036854775807 7 1", "bigint 5 0"},
		"recommend('{{1,3},{8,9}}'::int[], 1, excluding => '{{4},{5}}')":            {"bigint 2 1 2"},
		"recommend('{1}', 1)":                                    {"text 2 1 2"},
		"recommend(ARRAY['" + a + "'::uuid])":                    {"uuid " + b + " " + a + " 1"},
		"recommend('{}'::uuid[], 1, excluding => '{" + b + "}')": {"uuid " + a + " 0"},
	} {
		assert.Equal(t, want, column[string](g, row+call), call)
	}
	assert.Equal(t, []string{b}, column[string](g, "SELECT member::text FROM rrwd.related($1::uuid)", a))
}
