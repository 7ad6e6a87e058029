package e2e_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/internal/pgtest"
)

// The tests of this file are kinds of input that have broken similar tools.

var manyWalks = shaped(1000, 1, 5)

// ends counts where the walks from a vertex end.
func (g graph) ends(start string) map[string]int {
	counts := make(map[string]int)
	for _, end := range column[string](g, "SELECT path[cardinality(path)] FROM rrwd.walks WHERE start = $1", start) {
		counts[end]++
	}
	return counts
}

// packed returns every private row.
func (g graph) packed() []string {
	return column[string](g, `
		SELECT 'e' || t::text FROM rrwd.packed_edges t UNION ALL SELECT 'w' || t::text FROM rrwd.packed_walks t UNION ALL
		SELECT 'v' || t::text FROM rrwd.packed_visits t UNION ALL SELECT 'm' || t::text FROM rrwd.packed_members t UNION ALL
		SELECT 'k' || key FROM rrwd.vertices ORDER BY 1`)
}

func TestOneBatchRemovesAndAddsASuccessor(t *testing.T) {
	t.Parallel()
	g := newGraph(t).configure(manyWalks)
	g.apply("a-b:1 b-c:2 b-d:2")
	require.NoError(t, g.RemoveEdge(background, "b", "d"))
	g.apply("b-e:2")

	ends := g.ends("a")
	assert.Equal(t, 1000, ends["c"]+ends["e"])
	assert.InDelta(t, 500, ends["c"], 60)
	g.requireModel(modelOf(manyWalks, parseEdges("a-b:1 b-c:2 b-d:0 b-e:2")))
}

func TestNewEdgeAttractsFirstSteps(t *testing.T) {
	t.Parallel()
	g := newGraph(t).configure(manyWalks)
	g.apply("a-b:1")
	report := g.apply("a-c:1")

	moved := g.ends("a")["c"]
	assert.InDelta(t, 500, moved, 60)
	assert.EqualValues(t, moved+1000, report.Walks, "those that moved, and c's own")
}

func TestNoPathOutlivesItsEdge(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.apply("a-b:1 b-c:2")
	first := g.packed()

	require.NoError(t, g.RemoveEdge(background, "b", "c"))
	g.update()
	assert.Zero(t, value[int](g, "SELECT count(*) FROM rrwd.walks WHERE 'c' = ANY (path)"))
	assert.Zero(t, value[int](g, "SELECT count(*) FROM rrwd.clusters WHERE 'c' IN (vertex, member)"))

	g.apply("b-c:2")
	assert.Equal(t, first, g.packed())
}

func TestRepeatsInABatchApplyInOrder(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.exec(`SELECT rrwd.update_edge('a', 'b', 1); SELECT rrwd.update_edge('b', 'a', 3); SELECT rrwd.increment_edge('a', 'b', 2);
		SELECT rrwd.remove_edge('a', 'b'); SELECT rrwd.increment_edge('a', 'b', 1)`)
	assert.EqualValues(t, 5, g.update().Changes)
	assert.Equal(t, parseEdges("a-b:1 b-a:1"), g.edges())
}

func TestBadWeightsAreRefusedAtEntry(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	for _, weight := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), -1} {
		edges := []rrwd.Edge{{Source: "a", Target: "b", Weight: 1}, {Source: "c", Target: "d", Weight: weight}}
		require.ErrorIs(t, g.UpdateEdge(background, "c", "d", weight), rrwd.ErrInvalid)
		err := g.UpdateEdges(background, slices.Values(edges))
		require.ErrorIs(t, err, rrwd.ErrInvalid)
		require.ErrorContains(t, err, "row 2")
		for _, queue := range []bool{false, true} {
			_, err = g.Import(background, rowsOf(edges), rrwd.ImportOptions{Queue: queue})
			require.ErrorContains(t, err, "row 2: invalid value: weight")
		}

		const refusal = "a weight must be a finite number >= 0: set_edge('c', 'd', "
		require.ErrorContains(t, g.try("SELECT rrwd.add_edge('c', 'd', $1)", weight), refusal)
		require.ErrorContains(t, g.try("INSERT INTO rrwd.delta (source, target, weight) VALUES ('a', 'b', 1), ('c', 'd', $1)", weight), refusal)
		if weight != -1 {
			require.ErrorIs(t, g.IncrementEdge(background, "c", "d", weight), rrwd.ErrInvalid)
			require.ErrorContains(t, g.try("SELECT rrwd.increment_edge('c', 'd', $1)", weight), "an amount must be a finite number")
		}
	}
	require.ErrorContains(t, g.try("SELECT rrwd.add_edge('a', 'b', 1e999)"), "out of range")
	require.ErrorContains(t, g.try("SELECT rrwd.add_edge('a', 'b', NULL)"), "set_edge('a', 'b', NULL)")
	assert.Equal(t, rrwd.Status{Settings: defaults, Applied: defaults}, g.status())
}

func TestIncrementsStopAtTheLimits(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	for _, e := range parseEdges("a-b:1e308 a-b:1e308 c-d:0.1 c-d:0.2 c-d:-0.3 e-f:1 e-f:-5 g-h:5e-324") {
		require.NoError(t, g.IncrementEdge(background, e.Source, e.Target, e.Weight))
	}
	g.update()
	assert.Equal(t, []float64{math.MaxFloat64, math.SmallestNonzeroFloat64},
		column[float64](g, "SELECT weight FROM rrwd.edges WHERE source < target ORDER BY source"))
	assert.Zero(t, g.status().Queued)
}

func TestUnstorableKeysAreRefusedAtEntry(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	for _, key := range []string{"", "a\x00b", "a\xffb", strings.Repeat("x", 4000), strings.Repeat("é", 513)} {
		require.ErrorIs(t, g.AddVertex(background, key), rrwd.ErrInvalid)
		require.ErrorIs(t, g.RemoveVertex(background, key), rrwd.ErrInvalid)
		require.ErrorIs(t, g.RemoveEdge(background, "a", key), rrwd.ErrInvalid)
		require.ErrorIs(t, g.IncrementEdge(background, key, "a", 1), rrwd.ErrInvalid)
		require.Error(t, g.try("SELECT rrwd.add_vertex($1::text)", key))
		require.Error(t, g.try("SELECT rrwd.add_edge('a', $1::text, 1)", key))
	}
	require.ErrorContains(t, g.try("SELECT rrwd.remove_edge('a', NULL)"), "a key must have 1 to 1024 bytes")
	assert.Zero(t, g.status().Queued)
}

func TestKeysComeBackExactly(t *testing.T) {
	t.Parallel()
	keys := []string{
		"9007199254740992", "9007199254740993", "007", "7", "#flood", "High street", "c#", " padded ", "NULL", `{"a",b}\`,
		"é", "e\u0301", "a\nb", strings.Repeat("k", 21), strings.Repeat("k", 22), strings.Repeat("é", 512),
	}
	var edges []rrwd.Edge
	for i, key := range keys[1:] {
		edges = append(edges, rrwd.Edge{Source: keys[i], Target: key, Weight: float64(1 + i%4)})
	}
	g := newGraph(t)
	g.load(edges[:8], rrwd.ImportOptions{})
	require.NoError(t, g.UpdateEdges(background, slices.Values(edges[8:])))
	g.update()
	g.requireModel(modelOf(defaults, edges))
}

func TestGraphWithoutEdges(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	require.NoError(t, g.AddVertex(background, "a"))
	g.apply("b-b:3")
	assert.Equal(t, []string{"a", "b"}, g.vertices())
	assert.Empty(t, g.edges())

	members, err := g.GetSameCluster(background, "a", 0)
	require.NoError(t, err)
	assert.Empty(t, members)
	_, err = g.GetSameCluster(background, "zzz", 5)
	require.ErrorIs(t, err, rrwd.ErrUnknownVertex)
	assert.Zero(t, value[int](g, "SELECT count(*) FROM rrwd.same_cluster('zzz')"))
}

func TestSupernode(t *testing.T) {
	t.Parallel()
	const spokes = 20_000
	for name, weight := range map[string]func(int) float64{
		"distinct":          func(i int) float64 { return float64(i + 1) },
		"all equal but one": func(i int) float64 { return float64(2 - min(i, 1)) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := newGraph(t).configure(shaped(1, 1, 5))
			edges := make([]rrwd.Edge, spokes)
			for i := range edges {
				edges[i] = rrwd.Edge{Source: "hub", Target: strconv.Itoa(i), Weight: weight(i)}
			}
			g.load(edges, rrwd.ImportOptions{})
			for i := range 100 {
				require.NoError(t, g.IncrementEdge(background, "hub", strconv.Itoa(i*199), float64(i%3)-0.5))
			}
			assert.False(t, g.update().Rebuilt)
			g.verify()
			assert.Less(t, value[int](g, `SELECT max(length(data)) FROM (
				SELECT data FROM rrwd.packed_edges UNION ALL SELECT data FROM rrwd.packed_visits UNION ALL
				SELECT data FROM rrwd.packed_members) AS rows`), 8000, "rows stay small at any degree")

			require.NoError(t, g.RemoveVertex(background, "hub"))
			assert.Zero(t, g.update().Edges)
			assert.Len(t, g.packed(), spokes, "only the keys are left")
		})
	}
}

func risingChain(length int) []rrwd.Edge {
	edges := make([]rrwd.Edge, length)
	for i := range edges {
		edges[i] = rrwd.Edge{Source: strconv.Itoa(i), Target: strconv.Itoa(i + 1), Weight: float64(i + 1)}
	}
	return edges
}

func TestWalksStopAt64Steps(t *testing.T) {
	t.Parallel()
	g := newGraph(t).configure(shaped(1, 1, 9))
	assert.Equal(t, 64, g.load(risingChain(10_000), rrwd.ImportOptions{}).LongestWalk)
	assert.Equal(t, map[string]int{"64": 1}, g.ends("0"))
}

// A shortcut lets walks that were cut off at 64 steps get further, and its removal cuts them again.
func TestRepairOfWalksThatAreCutOff(t *testing.T) {
	t.Parallel()
	settings := shaped(3, 1, 8)
	g, edges := newGraph(t).configure(settings), risingChain(150)
	g.load(edges, rrwd.ImportOptions{})
	for _, change := range []string{"30-50:40", "100-101:0", "30-50:0 100-101:101"} {
		g.apply(change)
		edges = append(edges, parseEdges(change)...)
		g.requireModel(modelOf(settings, edges))
	}
}

func TestAllTies(t *testing.T) {
	t.Parallel()
	g, edges := newGraph(t), parseEdges("a-b:1 b-c:1 c-a:1 c-d:1")
	assert.Equal(t, 1, g.load(edges, rrwd.ImportOptions{}).LongestWalk)
	g.requireModel(modelOf(defaults, edges))
}

func TestUnchangedRowsAreNotRewritten(t *testing.T) {
	pgtest.SkipIfDistributed(t, "a ctid names a row only within its shard")
	t.Parallel()
	g := newGraph(t)
	g.apply("a-b:1 b-c:2 x-y:1 y-z:2")
	versions := func() []string {
		return column[string](g, `
			SELECT 'e' || ctid FROM rrwd.packed_edges UNION ALL SELECT 'w' || ctid FROM rrwd.packed_walks UNION ALL
			SELECT 'v' || ctid FROM rrwd.packed_visits UNION ALL SELECT 'm' || ctid FROM rrwd.packed_members ORDER BY 1`)
	}
	before := versions()
	_, err := g.Init(background)
	require.NoError(t, err)
	g.apply("a-b:1")
	require.Equal(t, before, versions())

	assert.Zero(t, g.apply("b-c:3").Walks, "the order of weights is the same")
	rewritten := slices.DeleteFunc(versions(), func(v string) bool { return slices.Contains(before, v) })
	assert.Len(t, rewritten, 2, "one row for each end of the edge")

	const edgeRows = "SELECT ctid::text FROM rrwd.packed_edges ORDER BY 1"
	before = column[string](g, edgeRows)
	for seed := range int64(4) {
		g.configure(shaped(10, seed, 5)).update()
		assert.Equal(t, before, column[string](g, edgeRows), "a seed leaves the edges of small vertices alone")
	}
}

// Not parallel: a transaction of another test would keep dead rows from being removed.
func TestSizeLevelsOff(t *testing.T) {
	pgtest.SkipIfDistributed(t, "it measures the coordinator's files")
	g := newGraph(t)
	var sizes []int
	for round := range 1000 {
		g.apply(fmt.Sprintf("%d-%d:%d", round%7, 7+round%5, round%11))
		if round%250 == 249 {
			sizes = append(sizes, value[int](g, `SELECT sum(pg_relation_size(oid))::bigint FROM pg_class
				WHERE relnamespace = $1::text::regnamespace AND relname LIKE 'packed%'`, g.Schema()))
		}
	}
	assert.LessOrEqual(t, sizes[3], sizes[1]*3/2, "sizes: %v", sizes)
	g.verify()
}
