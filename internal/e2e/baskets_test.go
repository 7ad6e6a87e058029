package e2e_test

import (
	"maps"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rrwd/rrwd"
)

// naiveBaskets is the definition of a graph that is fed by baskets.
type naiveBaskets struct {
	baskets map[string]rrwd.Basket
	pinned  map[string]bool
	newest  time.Time
}

func (n *naiveBaskets) add(b rrwd.Basket) {
	if len(b.Items) == 0 {
		return
	}
	if b.At.After(n.newest) {
		n.newest = b.At
	}
	if known, ok := n.baskets[b.ID]; ok {
		b.Weight, b.Items = known.Weight, slices.Concat(known.Items, b.Items)
		b.At = slices.MinFunc([]time.Time{b.At, known.At}, time.Time.Compare)
	}
	b.Items = slices.Compact(slices.Sorted(slices.Values(b.Items)))
	n.baskets[b.ID] = b
}

func (n *naiveBaskets) removeVertex(v string) {
	delete(n.pinned, v)
	for id, b := range n.baskets {
		b.Items = slices.DeleteFunc(b.Items, func(item string) bool { return item == v })
		n.baskets[id] = b
	}
}

func (n *naiveBaskets) expire(age rrwd.Duration) {
	maps.DeleteFunc(n.baskets, func(_ string, b rrwd.Basket) bool { return age > 0 && n.newest.Sub(b.At) > time.Duration(age) })
}

func (n *naiveBaskets) graph(settings rrwd.Settings) *naive {
	model := newNaive(settings)
	for v := range n.pinned {
		model.addVertex(v)
	}
	for _, b := range n.baskets {
		for _, x := range b.Items {
			model.addVertex(x)
		}
		items := counted(b, settings.MaxBasket)
		for i, x := range items {
			for _, y := range items[:i] {
				if model.increment(x, y, float64(b.Weight)); settings.Directed {
					model.increment(y, x, float64(b.Weight))
				}
			}
		}
	}
	return model
}

var someday = time.Date(2020, 5, 1, 0, 0, 0, 0, time.UTC)

func TestAnyHistoryOfBasketsEqualsARecount(t *testing.T) {
	t.Parallel()
	anyID := rapid.Map(rapid.IntRange(0, 7), strconv.Itoa)
	rapid.Check(t, func(t *rapid.T) {
		drawSettings := func() rrwd.Settings {
			s := anySettings.Draw(t, "settings")
			s.Clock, s.MaxAge = rrwd.EventClock, rapid.SampledFrom([]rrwd.Duration{0, rrwd.Duration(6 * time.Hour)}).Draw(t, "max_age")
			return s
		}
		settings := drawSettings()
		h := &history{graph: newGraph(t).with(rrwd.Options{Discard: true}).configure(settings), rt: t}
		model := &naiveBaskets{baskets: make(map[string]rrwd.Basket), pinned: make(map[string]bool)}
		for round := range rapid.IntRange(3, 10).Draw(t, "updates") {
			drawBasket := func() rrwd.Basket {
				return rrwd.Basket{
					ID:     anyID.Draw(t, "id"),
					Items:  rapid.SliceOfN(anyVertex, 0, 6).Draw(t, "items"),
					At:     someday.Add(time.Duration(2*round+rapid.IntRange(-7, 1).Draw(t, "hours")) * time.Hour),
					Weight: rapid.IntRange(1, 3).Draw(t, "weight"),
				}
			}
			for _, kind := range rapid.SliceOfN(rapid.IntRange(0, 15), 0, 12).Draw(t, "batch") {
				switch v, b := anyVertex.Draw(t, "vertex"), drawBasket(); kind {
				case 8, 9:
					require.NoError(t, h.RemoveBasket(background, b.ID))
					delete(model.baskets, b.ID)
				case 10, 11:
					require.NoError(t, h.RemoveVertex(background, v))
					model.removeVertex(v)
				case 12:
					require.NoError(t, h.AddVertex(background, v))
					model.pinned[v] = true
				case 13:
					directed := settings.Directed
					settings = drawSettings()
					settings.Directed = directed
					h.configure(settings)
				case 14, 15:
					options := rrwd.ImportOptions{Queue: kind == 14, Replace: kind == 15 && v == "0"}
					if options.Replace {
						clear(model.baskets)
						clear(model.pinned)
						model.newest = time.Time{}
					}
					b.Weight = 1
					h.anyClient().loadBaskets([]rrwd.Basket{b}, options)
					if model.add(b); !options.Queue {
						model.expire(settings.MaxAge)
					}
				default:
					require.NoError(t, h.AddBasket(background, b))
					model.add(b)
				}
			}
			h.anyClient().update()
			model.expire(settings.MaxAge)
			h.requireModel(model.graph(settings))
			require.EqualValues(t, len(model.baskets), h.status().Baskets)
			h.requireScores(model, settings, map[string]float64{anyVertex.Draw(t, "asked"): 1})
			h.anyClient().verify()
			h.feed.catchUp(h.graph)
		}
	})
}

func (g graph) loadBaskets(baskets []rrwd.Basket, options rrwd.ImportOptions) rrwd.ImportReport {
	g.t.Helper()
	var items []rrwd.BasketItem
	for _, b := range baskets {
		for _, item := range b.Items {
			items = append(items, rrwd.BasketItem{Basket: b.ID, Item: item, At: b.At})
		}
	}
	report, err := g.ImportBaskets(background, rowsOf(items), options)
	require.NoError(g.t, err)
	return report
}

func TestHugeBasketIsSampled(t *testing.T) {
	t.Parallel()
	settings := shaped(1, 1, 5)
	settings.MaxBasket = 100
	huge := rrwd.Basket{ID: "huge"}
	for i := range 10_000 {
		huge.Items = append(huge.Items, strconv.Itoa(i))
	}
	g := newGraph(t).configure(settings)
	report := g.loadBaskets([]rrwd.Basket{huge, {ID: "small", Items: []string{"x", "x", "y"}}}, rrwd.ImportOptions{})
	assert.Equal(t, rrwd.ImportCounts{Rows: 10_003, Items: 10_002, Repeats: 1, Baskets: 2, Sampled: 1}, report.Read)
	assert.EqualValues(t, 10_002, report.Vertices)
	assert.EqualValues(t, 100*99/2+1, report.Edges)
	assert.InDelta(t, 1, value[float64](g, "SELECT weight FROM rrwd.edges WHERE source = 'x'"), 0)
	assert.Equal(t, rrwd.WallClock, report.Settings.Clock, "the rows have no times")
}

func TestRemovedVertexComesBack(t *testing.T) {
	t.Parallel()
	steps := []string{"add_basket('B1', ARRAY['a', 'b'])", "remove_vertex('a')", "add_basket('B2', '{a,b}')", "remove_basket('B1')"}
	for _, updateBetween := range []bool{false, true} {
		g := newGraph(t)
		for _, step := range steps {
			if g.exec("SELECT rrwd." + step); updateBetween {
				g.update()
			}
		}
		g.update()
		g.requireModel(modelOf(defaults, parseEdges("a-b:1")))
	}
}

func TestBasketsInSQL(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.exec(`SELECT rrwd.add_basket(7, ARRAY[1, 2]), rrwd.add_basket('7', ARRAY[2, 3]::bigint[], weight => 9),
		rrwd.add_basket(8, ARRAY['1', '2'], now() - interval '1 year', 5), rrwd.add_basket(9, ARRAY[4]), rrwd.remove_basket(9)`)
	for call, problem := range map[string]string{
		"1, ARRAY[1, NULL]":            "an item is NULL",
		"1, ARRAY['']":                 "a key must have",
		"1, ARRAY[[1], [2]]":           "a list",
		"1, NULL::text[]":              "a list",
		"1, ARRAY[1], weight => 1.5":   "whole number",
		"1, ARRAY[1], weight => 'NaN'": "whole number",
		"1, ARRAY[1], '9999-01-01'":    "more than a day ahead",
		"1, ARRAY[1], '-infinity'":     "must be finite",
		"1, ARRAY[1], '0044-03-15 BC'": "after the year 1",
	} {
		require.ErrorContains(t, g.try("SELECT rrwd.add_basket("+call+")"), problem)
	}
	require.ErrorIs(t, g.AddBasket(background, rrwd.Basket{ID: "1", At: time.Now().AddDate(0, 0, 2)}), rrwd.ErrInvalid)
	g.update()
	g.requireModel(modelOf(defaults, parseEdges("1-2:6 1-3:1 2-3:1")))
}

func TestGraphTakesEdgesOrBasketsWhicheverCameFirst(t *testing.T) {
	t.Parallel()
	g, basket := newGraph(t), rrwd.Basket{ID: "B", Items: []string{"a", "b"}}
	require.NoError(t, g.AddBaskets(background, slices.Values([]rrwd.Basket{basket})))
	assert.EqualValues(t, 1, g.apply("x-y:1").Rejected, "no update had fixed the kind yet")
	g.requireModel(modelOf(defaults, parseEdges("a-b:1")))

	require.ErrorIs(t, g.UpdateEdge(background, "x", "y", 1), rrwd.ErrInvalid)
	require.ErrorContains(t, g.UpdateEdges(background, slices.Values(parseEdges("x-y:1"))), "fed by baskets")
	for _, queue := range []bool{false, true} {
		_, err := g.Import(background, rowsOf(parseEdges("x-y:1")), rrwd.ImportOptions{Queue: queue})
		require.ErrorContains(t, err, "fed by baskets")
	}

	g.load(parseEdges("x-y:1"), rrwd.ImportOptions{Replace: true})
	g.requireModel(modelOf(defaults, parseEdges("x-y:1")))
	g.verify()
	require.ErrorContains(t, g.AddBasket(background, basket), "fed by edges")
}

func TestBasketsExpireWithoutInput(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.exec("SELECT rrwd.add_basket('old', '{a,b,c}', now() - interval '2 hours'), rrwd.add_basket('new', '{c,d}'), rrwd.add_vertex('a')")
	g.update()
	limit := func(s *rrwd.Settings) error { return s.Set("max_age", "1h") }
	require.ErrorIs(t, g.ChangeSettings(background, limit), rrwd.ErrWouldDiscard)
	require.NoError(t, g.with(rrwd.Options{Discard: true}).ChangeSettings(background, limit))

	report := g.update()
	assert.EqualValues(t, 1, report.Expired)
	assert.False(t, report.Rebuilt)
	g.requireModel(modelOf(defaults, parseEdges("a-a:0 c-d:1")))
}

func TestImportedHistoryKeepsItsOwnClock(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	report := g.loadBaskets([]rrwd.Basket{
		{ID: "1970", Items: []string{"x", "y"}, At: time.Unix(0, 0)},
		{ID: "recent", Items: []string{"a", "b"}, At: someday},
	}, rrwd.ImportOptions{Settings: func(s *rrwd.Settings) error { return s.Set("max_age", "1d") }})
	assert.Equal(t, rrwd.EventClock, report.Settings.Clock)
	assert.EqualValues(t, 1, report.Read.Expired)
	g.update()
	g.requireModel(modelOf(defaults, parseEdges("a-b:1")))
	require.ErrorIs(t, g.ChangeSettings(background, func(s *rrwd.Settings) error { return s.Set("clock", "wall") }), rrwd.ErrWouldDiscard)

	g.loadBaskets([]rrwd.Basket{{ID: "older", Items: []string{"x", "y"}, At: someday.AddDate(-9, 0, 0)}}, rrwd.ImportOptions{Replace: true})
	g.requireModel(modelOf(defaults, parseEdges("x-y:1")))
}

func TestVerifyRecountsBaskets(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.loadBaskets([]rrwd.Basket{{ID: "1", Items: []string{"a", "b"}}}, rrwd.ImportOptions{})
	g.exec("UPDATE rrwd.packed_baskets SET data = set_byte(data, 11, 2)")
	verification, err := g.Verify(background)
	require.NoError(t, err)
	assert.Equal(t, []string{"packed_edges: rows that differ from a rebuild: 2"}, verification.Differences)
}
