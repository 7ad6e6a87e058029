package e2e_test

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
)

// A naiveRanking is the definition in docs/related.md for a graph of edges, on whole lists.
type naiveRanking struct {
	seed    uint64
	weights map[string]map[string]float64
	walks   []rrwd.Walk
}

func hashOfKey(key string) uint64 {
	sum := sha256.Sum256([]byte(key))
	return binary.BigEndian.Uint64(sum[:])
}

func (r naiveRanking) sampledWalks(v string) []rrwd.Walk {
	var own, visits []rrwd.Walk
	for _, walk := range r.walks {
		for i, u := range walk.Path {
			if u == v && i == 0 {
				own = append(own, walk)
			} else if u == v {
				visits = append(visits, walk)
			}
		}
	}
	place := func(w rrwd.Walk) uint64 { return hashOfKey(w.Start) + uint64(w.Number)*goldenGamma }
	slices.SortFunc(visits, func(a, b rrwd.Walk) int { return cmp.Compare(place(a), place(b)) })
	return slices.Concat(own[:min(len(own), 16)], visits[:min(len(visits), 16)])
}

func (r naiveRanking) points(v string) map[string]float64 {
	weights, walks, id := r.weights[v], r.sampledWalks(v), hashOfKey(v)
	places, seed := make(map[string]uint64), r.seed
	if len(weights) <= 256 {
		seed = 1
	}
	for u := range weights {
		places[u] = chainHash(seed+goldenGamma, id, hashOfKey(u))
	}
	heaviest := slices.SortedFunc(maps.Keys(weights), func(a, b string) int {
		return cmp.Or(cmp.Compare(weights[b], weights[a]), cmp.Compare(places[a], places[b]))
	})
	points, rank, last := make(map[string]float64), 0, 0.0
	for _, u := range slices.Backward(heaviest[:min(len(heaviest), 32)]) {
		if weights[u] > last {
			rank, last = rank+1, weights[u]
		}
		points[u] = float64(rank * rank * len(walks))
	}
	for _, walk := range walks {
		steps := len(walk.Path) - 1
		for i, u := range walk.Path {
			if level := 10 * min(i+1, steps) / (steps + 1); u != v && level > 0 {
				points[u] += float64(7 * level)
			}
		}
	}
	return points
}

func (r naiveRanking) related(cart []string, n int) []rrwd.Suggestion {
	billionths := make(map[string]float64)
	for _, v := range slices.Compact(slices.Sorted(slices.Values(cart))) {
		points := r.points(v)
		best := slices.Max(slices.AppendSeq([]float64{0}, maps.Values(points)))
		for u, p := range points {
			billionths[u] += math.Ceil(p / best * 1e9)
		}
	}
	suggestions := []rrwd.Suggestion{}
	for u, sum := range billionths {
		if !slices.Contains(cart, u) {
			suggestions = append(suggestions, rrwd.Suggestion{Key: u, Score: sum})
		}
	}
	slices.SortFunc(suggestions, func(a, b rrwd.Suggestion) int {
		if a.Score != b.Score {
			return cmp.Compare(b.Score, a.Score)
		}
		return cmp.Compare(hashOfKey(a.Key), hashOfKey(b.Key))
	})
	for i, s := range slices.Backward(suggestions) {
		suggestions[i].Score = s.Score / suggestions[0].Score
	}
	return suggestions[:min(len(suggestions), n)]
}

// requireRanking checks each key, and all of them as a cart.
func (g graph) requireRanking(model *naive, keys []string, sizes ...int) {
	g.t.Helper()
	want := naiveRanking{uint64(model.Seed), model.out, g.walks()}
	// The other neighbours follow those that have points.
	requirePrefix := func(cart []string, n int, got []rrwd.Suggestion) {
		first := want.related(cart, n)
		require.Equal(g.t, first, got[:min(len(got), len(first))], "%d related to %s", n, cart)
		if len(cart) == 1 {
			require.GreaterOrEqual(g.t, len(got), min(n, len(model.out[cart[0]])))
		}
	}
	for _, n := range sizes {
		for _, key := range keys {
			got, err := g.Related(background, key, n)
			require.NoError(g.t, err)
			requirePrefix([]string{key}, n, got)
		}
		got, err := g.RelatedToAll(background, slices.Concat(keys, keys[:1]), n)
		require.NoError(g.t, err)
		requirePrefix(keys, n, got)
	}
}

func randomEdges(seed uint64, vertices, edges int, weight func(*rand.Rand) float64) []rrwd.Edge {
	random := rand.New(rand.NewPCG(seed, 0))
	all := make([]rrwd.Edge, edges)
	for i := range all {
		all[i] = rrwd.Edge{Source: strconv.Itoa(random.IntN(vertices)), Target: strconv.Itoa(random.IntN(vertices)), Weight: weight(random)}
	}
	return all
}

func smallCount(r *rand.Rand) float64 { return math.Ceil(r.ExpFloat64()) }

func TestRelatedFollowsItsDefinition(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		edges  []rrwd.Edge
		change func(*rrwd.Settings)
	}{
		"counts":       {randomEdges(1, 80, 1500, smallCount), func(*rrwd.Settings) {}},
		"any size":     {randomEdges(2, 60, 500, func(r *rand.Rand) float64 { return math.Ldexp(1+r.Float64(), r.IntN(2090)-1070) }), func(s *rrwd.Settings) { s.Seed = -5 }},
		"directed":     {randomEdges(3, 40, 70, smallCount), func(s *rrwd.Settings) { s.Directed = true }},
		"many walks":   {randomEdges(4, 30, 100, (*rand.Rand).Float64), func(s *rrwd.Settings) { s.Walks = 40 }},
		"a lone point": {parseEdges("a-a:1 b-c:1"), func(s *rrwd.Settings) { s.Walks = 1 }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			settings := defaults
			test.change(&settings)
			g, model := newGraph(t).configure(settings), modelOf(settings, test.edges)
			g.load(test.edges, rrwd.ImportOptions{Repeats: rrwd.LastRepeat})
			keys := model.vertices()
			g.requireRanking(model, keys[:min(len(keys), 20)], 0, 10, 50)
		})
	}
}

func TestRelatedDoesNotDependOnHowListsAreCut(t *testing.T) {
	t.Parallel()
	const spokes = 2600
	var edges, detour []rrwd.Edge
	weights := map[string]func(i int) float64{
		"tied":      func(int) float64 { return 1 }, // so the top tier is empty
		"few above": func(i int) float64 { return float64(1 + max(0, i-spokes+5)) },
		"distinct":  func(i int) float64 { return float64(i+1) / 7 },
		"steps":     func(i int) float64 { return math.Floor(math.Log(spokes/float64(i+1))) + 1 },
	}
	hubs := slices.Sorted(maps.Keys(weights))
	for _, hub := range hubs {
		for i := range spokes + spokes/4 {
			edge := rrwd.Edge{Source: hub, Target: strconv.Itoa(i), Weight: weights[hub](i % spokes)}
			if i < spokes {
				edges = append(edges, edge)
			}
			if i%9 == 0 || i >= spokes {
				detour = append(detour, edge)
			}
		}
	}
	settings := defaults
	settings.Walks = 1
	model := modelOf(settings, edges)

	fresh, shrunk := newGraph(t).configure(settings), newGraph(t).configure(settings)
	fresh.load(edges, rrwd.ImportOptions{})
	shrunk.load(slices.Concat(edges, detour), rrwd.ImportOptions{Repeats: rrwd.LastRepeat})
	for i := spokes; i < spokes+spokes/4; i++ {
		require.NoError(t, shrunk.RemoveVertex(background, strconv.Itoa(i)))
	}
	shrunk.update()

	for _, table := range []string{"packed_edges", "packed_visits"} {
		rows := "SELECT count(*) FROM rrwd." + table
		require.NotEqual(t, value[int](fresh, rows), value[int](shrunk, rows), "%s must be cut differently", table)
	}
	for _, g := range []graph{fresh, shrunk} {
		g.requireRanking(model, append(hubs, "7"), 10, 100, 700, 2*spokes)
	}
}

func TestRelatedOfAHubThatShrankToOneRow(t *testing.T) {
	t.Parallel()
	var edges []rrwd.Edge
	for i := range 300 {
		edges = append(edges, rrwd.Edge{Source: "hub", Target: strconv.Itoa(i), Weight: 1})
	}
	settings := shaped(1, 7, 5)
	g := newGraph(t).configure(settings)
	g.load(edges, rrwd.ImportOptions{})
	require.NoError(t, g.RemoveEdges(background, slices.Values(edges[250:])))
	g.update()
	g.requireRanking(modelOf(settings, edges[:250]), []string{"hub"}, 10)
}

func (g graph) related(n int, keys ...string) []rrwd.Suggestion {
	g.t.Helper()
	suggestions, err := g.RelatedToAll(background, keys, n)
	require.NoError(g.t, err)
	return suggestions
}

func TestRelatedIgnoresTheUnitOfWeights(t *testing.T) {
	t.Parallel()
	edges := randomEdges(5, 50, 400, smallCount)
	counts, scaled := newGraph(t), newGraph(t)
	counts.load(edges, rrwd.ImportOptions{Repeats: rrwd.LastRepeat})
	for i := range edges {
		edges[i].Weight *= 3e-7
	}
	scaled.load(edges, rrwd.ImportOptions{Repeats: rrwd.LastRepeat})
	for _, key := range counts.vertices() {
		require.Len(t, counts.related(10, key), 10)
		require.Equal(t, counts.related(10, key), scaled.related(10, key))
	}
}

func TestRelatedFollowsCosineOnceBuilt(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	edges := "tent-milk:3 tent-pegs:2"
	for i := range 20 {
		edges += fmt.Sprintf(" milk-%d:2", i)
	}
	g.apply(edges)
	require.Equal(t, "milk", g.related(1, "tent")[0].Key)

	settings := defaults
	settings.Similarity = "cosine"
	g.configure(settings)
	require.Equal(t, "milk", g.related(1, "tent")[0].Key)
	g.update()
	require.Equal(t, "pegs", g.related(1, "tent")[0].Key)

	explanation, err := g.Explain(background, "tent", "pegs", 1)
	require.NoError(t, err)
	steps := explanation.Walks[0].Steps
	assert.InEpsilon(t, 2/math.Sqrt(5*2), steps[len(steps)-1].Weight, 0.2)
}

func TestRelatedInSQL(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	assert.Empty(t, column[string](g, "SELECT member FROM rrwd.related('1')"))
	g.apply("1-2:3 1-9007199254740993:2 1-007:1 2-3:1")

	assert.Equal(t, []int64{2, 9007199254740993}, column[int64](g, "SELECT member FROM rrwd.related(1, 2)"))
	assert.ElementsMatch(t, []int64{3, 9007199254740993}, column[int64](g, "SELECT member FROM rrwd.related_to_all(ARRAY[1, 2, NULL, 404])"))
	assert.Len(t, column[string](g, `SELECT member FROM rrwd.related('1' COLLATE "POSIX")`), 4)
	assert.Len(t, column[string](g, `SELECT member FROM rrwd.related_to_all(ARRAY['1' COLLATE "POSIX", '2'])`), 3)
	assert.Equal(t, []string{`"default"`}, column[string](g, "SELECT DISTINCT pg_collation_for(member) FROM rrwd.related('1')"))
	for _, call := range []string{"related('zzz')", "related(NULL::text)", "related_to_all('{}'::text[])", "related_to_all(NULL::bigint[])"} {
		assert.Zero(t, value[int](g, "SELECT count(*) FROM rrwd."+call), call)
	}
	for _, call := range []string{"related(1, -1)", "related('zzz', NULL)", "related_to_all(ARRAY[1], NULL)"} {
		assert.ErrorContains(t, g.try("SELECT * FROM rrwd."+call), "n must be at least 0", call)
	}

	g.exec("CREATE TABLE rrwd.products AS SELECT 17::bigint AS id, 'tent' AS name")
	g.exec(strings.ReplaceAll(sqlBlocks(t, "../../docs/related.md")[0], "products", "rrwd.products"))

	role, reader := g.newRole("_reader")
	g.exec("GRANT USAGE ON SCHEMA " + g.Schema() + " TO " + role + "; GRANT SELECT ON ALL TABLES IN SCHEMA " + g.Schema() + " TO " + role)
	assert.Equal(t, g.related(10, "1", "3"), reader.related(10, "1", "3"))
	explanation, err := reader.Explain(background, "1", "2", 1)
	require.NoError(t, err)
	assert.Len(t, explanation.Walks, 1)
}

func TestRelatedRefusals(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.apply("a-b:1 a-gone:1")
	require.NoError(t, g.RemoveVertex(background, "gone"))
	g.update()

	for key, want := range map[string]error{"zzz": rrwd.ErrUnknownVertex, "gone": rrwd.ErrUnknownVertex, "": rrwd.ErrInvalid, "\x00": rrwd.ErrInvalid} {
		_, err := g.Related(background, key, 10)
		require.ErrorIs(t, err, want)
		assert.Equal(t, g.related(10, "a"), g.related(10, "a", key), "one item does not fail a cart")
		_, err = g.Explain(background, "a", key, 10)
		require.ErrorIs(t, err, want)
		_, err = g.Explain(background, key, "a", 10)
		require.ErrorIs(t, err, want)
	}
	_, err := g.Related(background, "a", -1)
	require.ErrorIs(t, err, rrwd.ErrInvalid)
	_, err = g.Explain(background, "a", "a", 10)
	require.ErrorIs(t, err, rrwd.ErrInvalid)
	assert.Empty(t, g.related(10))
	assert.Equal(t, []rrwd.Suggestion{{Key: "b", Score: 1}}, g.related(math.MaxInt, "a"))
}
