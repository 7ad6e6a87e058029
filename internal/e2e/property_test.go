package e2e_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rrwd/rrwd"
)

// A history makes the same random changes to a schema and to the naive model.
type history struct {
	graph
	rt    *rapid.T
	model *naive
	feed  feedReader
}

// Few vertices and few weights, so that changes meet and tie.
var (
	anyVertex = rapid.Map(rapid.IntRange(0, 11), strconv.Itoa)
	anyWeight = rapid.OneOf(
		rapid.Map(rapid.IntRange(0, 6), func(i int) float64 { return float64(i) }),
		rapid.Float64Range(0, 7),
		rapid.SampledFrom([]float64{0.1, 0.2, 0.3, math.SmallestNonzeroFloat64, 1e308}),
	)
	anySettings = rapid.Custom(func(t *rapid.T) rrwd.Settings {
		s := defaults
		s.Walks = rapid.IntRange(1, 5).Draw(t, "walks")
		s.Seed = rapid.Int64().Draw(t, "seed")
		s.Directed = rapid.Bool().Draw(t, "directed")
		s.MinLevel = rapid.SampledFrom([]int{5, 0, 3, 7, 10}).Draw(t, "min_level")
		s.Similarity = rapid.SampledFrom([]rrwd.Similarity{rrwd.ByWeight, rrwd.ByCosine}).Draw(t, "similarity")
		s.MaxBasket = rapid.SampledFrom([]int{3, 20}).Draw(t, "max_basket")
		return s
	})
)

func (h *history) ends() (string, string) {
	return anyVertex.Draw(h.rt, "source"), anyVertex.Draw(h.rt, "target")
}

// spokes draws edges between a hub and enough others to pass the window, or to need tiers.
func (h *history) spokes() []rrwd.Edge {
	hub := anyVertex.Draw(h.rt, "hub")
	count := rapid.SampledFrom([]int{3, 70, 300, 600}).Draw(h.rt, "spokes")
	distinct := rapid.SampledFrom([]int{1, 3, 1000}).Draw(h.rt, "distinct weights")
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(h.rt, "spoke seed"), 0))
	edges := make([]rrwd.Edge, count)
	for i := range edges {
		edges[i] = rrwd.Edge{
			Source: hub,
			Target: strconv.Itoa(random.IntN(700)),
			Weight: 6 * float64(random.IntN(distinct+1)) / float64(distinct),
		}
		if random.IntN(3) == 0 {
			edges[i].Source, edges[i].Target = edges[i].Target, hub
		}
	}
	return edges
}

// anyClient varies what must not matter.
func (h *history) anyClient() graph {
	return h.with(rrwd.Options{
		Threads: rapid.IntRange(1, 4).Draw(h.rt, "threads"),
		Memory:  rapid.SampledFrom([]int64{rrwd.MinMemory, rrwd.DefaultMemory}).Draw(h.rt, "memory"),
	})
}

func (h *history) actions() map[string]func() {
	must := func(err error) { require.NoError(h.t, err) }
	return map[string]func(){
		"set": func() {
			a, b := h.ends()
			weight := anyWeight.Draw(h.rt, "weight")
			must(h.UpdateEdge(background, a, b, weight))
			h.model.set(a, b, weight)
		},
		"increment": func() {
			a, b := h.ends()
			amount := anyWeight.Draw(h.rt, "amount") * rapid.SampledFrom([]float64{1, -1}).Draw(h.rt, "sign")
			must(h.IncrementEdge(background, a, b, amount))
			h.model.increment(a, b, amount)
		},
		"remove edge": func() {
			a, b := h.ends()
			must(h.RemoveEdge(background, a, b))
			h.model.removeEdge(a, b)
		},
		"add vertex": func() {
			v := anyVertex.Draw(h.rt, "vertex")
			must(h.AddVertex(background, v))
			h.model.addVertex(v)
		},
		"remove vertex": func() {
			v := anyVertex.Draw(h.rt, "vertex")
			must(h.RemoveVertex(background, v))
			h.model.removeVertex(v)
		},
		"hub": func() {
			edges := h.spokes()
			must(h.UpdateEdges(background, slices.Values(edges)))
			for _, e := range edges {
				h.model.set(e.Source, e.Target, e.Weight)
			}
		},
		"import": func() {
			edges := h.spokes()
			options := rrwd.ImportOptions{Repeats: rrwd.LastRepeat}
			mode := rapid.SampledFrom([]string{"apply", "queue", "replace"}).Draw(h.rt, "mode")
			if options.Queue, options.Replace = mode == "queue", mode == "replace"; options.Replace {
				clear(h.model.out)
			}
			h.anyClient().load(edges, options)
			for _, e := range edges {
				h.model.set(e.Source, e.Target, e.Weight)
			}
		},
		"settings": func() {
			settings := anySettings.Draw(h.rt, "settings")
			settings.Directed = h.model.Directed
			h.configure(settings)
			h.model.Settings = settings
		},
	}
}

// The promise: any history gives what the definition gives, and what a fresh load gives.
func TestAnyHistoryEqualsARebuild(t *testing.T) {
	t.Parallel()
	kinds := rapid.SampledFrom(slices.Concat(
		slices.Repeat([]string{"set", "increment"}, 8),
		slices.Repeat([]string{"hub", "remove edge"}, 3),
		[]string{"remove vertex", "add vertex", "import", "settings"},
	))
	rapid.Check(t, func(t *rapid.T) {
		settings := anySettings.Draw(t, "settings")
		h := &history{graph: newGraph(t).configure(settings), rt: t, model: newNaive(settings)}
		actions := h.actions()
		for range rapid.IntRange(3, 10).Draw(t, "updates") {
			for _, kind := range rapid.SliceOfN(kinds, 0, 20).Draw(t, "batch") {
				actions[kind]()
			}
			h.anyClient().update()
			h.anyClient().verify()
			h.feed.catchUp(h.graph)
		}
		h.requireModel(h.model)
		h.requireSameCluster()

		edges := h.model.edges()
		for _, v := range h.model.vertices() {
			edges = append(edges, rrwd.Edge{Source: v, Target: v})
		}
		rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "shuffle"), 0)).Shuffle(len(edges), func(i, j int) {
			edges[i], edges[j] = edges[j], edges[i]
		})
		fresh := newGraph(t).configure(h.model.Settings)
		fresh.load(edges, rrwd.ImportOptions{Repeats: rrwd.MaxRepeat})
		require.Equal(t, fresh.walks(), h.walks())
		require.Equal(t, fresh.clusters(), h.clusters())
	})
}

// requireSameCluster tries a level, which may be above or below the stored one.
func (h *history) requireSameCluster() {
	level := rapid.IntRange(0, 10).Draw(h.rt, "level")
	want := make(map[string][]rrwd.Member)
	for _, m := range naiveClusters(h.model.walks(), level) {
		want[m.Vertex] = append(want[m.Vertex], m.Member)
	}
	for i := range 16 {
		key := strconv.Itoa(i)
		got, err := h.SameCluster(background, key, level)
		if h.model.out[key] == nil {
			require.ErrorIs(h.t, err, rrwd.ErrUnknownVertex)
			continue
		}
		require.NoError(h.t, err)
		require.Equal(h.t, want[key], append([]rrwd.Member(nil), got...), "cluster of %s at level %d", key, level)
	}
}

// A graph that is far over its memory budget goes through scratch files and many ranges, and has
// hubs with several tiers.
func TestSkewedGraphOverBudget(t *testing.T) {
	t.Parallel()
	for _, directed := range []bool{false, true} {
		t.Run("directed="+strconv.FormatBool(directed), func(t *testing.T) {
			t.Parallel()
			settings := shaped(2, 7, 5)
			settings.Directed = directed
			g, model := newGraph(t).configure(settings).with(rrwd.Options{Memory: rrwd.MinMemory}), newNaive(settings)
			random := rand.New(rand.NewPCG(1, 2))
			popular := func() string { return strconv.Itoa(int(6000 * math.Pow(random.Float64(), 4))) }
			draw := func(count int) []rrwd.Edge {
				edges := make([]rrwd.Edge, count)
				for i := range edges {
					edges[i] = rrwd.Edge{Source: popular(), Target: popular(), Weight: 1}
					model.increment(edges[i].Source, edges[i].Target, 1)
				}
				return edges
			}

			g.load(draw(90_000), rrwd.ImportOptions{})
			var feed feedReader
			feed.catchUp(g)
			require.True(t, g.load(draw(12_000), rrwd.ImportOptions{Add: true}).Rebuilt, "as that is cheaper")
			for _, count := range []int{1, 3000, 30} {
				require.NoError(t, g.IncrementEdges(background, slices.Values(draw(count))))
				require.False(t, g.update().Rebuilt)
			}
			require.NoError(t, g.RemoveVertex(background, "1"))
			model.removeVertex("1")
			g.update()

			g.verify()
			require.True(t, feed.catchUp(g))
			walks := model.walks()
			require.Equal(t, walks, g.walks())
			require.Equal(t, naiveClusters(walks, 5), g.clusters())

			copied := newGraph(t).configure(settings)
			copied.load(collect(t, g.Export(background), byEnds), rrwd.ImportOptions{})
			require.Equal(t, model.vertices(), copied.vertices())
			require.Equal(t, walks, copied.walks())
		})
	}
}
