package e2e_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
)

func TestImportCombinesRepeats(t *testing.T) {
	t.Parallel()
	file := parseEdges("a-b:2 c-c:1 b-a:5 a-b:1 a-d:0 c-c:0")
	for _, test := range []struct {
		options rrwd.ImportOptions
		want    string
	}{
		{rrwd.ImportOptions{}, "a-b:8 a-d:0"},
		{rrwd.ImportOptions{Repeats: rrwd.LastRepeat}, "a-b:1 a-d:0"},
		{rrwd.ImportOptions{Repeats: rrwd.MaxRepeat}, "a-b:5 a-d:0"},
		{rrwd.ImportOptions{Add: true}, "a-b:108 a-d:3"},
		{rrwd.ImportOptions{Add: true, Repeats: rrwd.MaxRepeat}, "a-b:105 a-d:3"},
	} {
		for _, test.options.Queue = range []bool{false, true} {
			t.Run(fmt.Sprintf("%+v", test.options), func(t *testing.T) {
				g := newGraph(t)
				g.exec("SELECT rrwd.add_edge('a', 'b', 100), rrwd.add_edge('a', 'd', 3), rrwd.add_edge('x', 'y', 1)")
				report := g.load(file, test.options)
				assert.Equal(t, rrwd.ImportCounts{Rows: 6, Edges: 1, Repeats: 2, SelfLoops: 2, Weightless: 1}, report.Read)
				assert.Equal(t, test.options.Queue, g.update().Changes > 0)
				g.requireModel(modelOf(defaults, parseEdges(test.want+" x-y:1 c-c:0")))
			})
		}
	}
}

func TestFailedImportChangesNothing(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.apply("a-b:1")
	require.NoError(t, g.AddVertex(background, "queued"))
	rows, status, broken := g.packed(), g.status(), errors.New("the file broke off")

	_, err := g.Import(background, func(yield func(rrwd.Edge, error) bool) {
		rowsOf(risingChain(10_000))(yield)
		yield(rrwd.Edge{}, broken)
	}, rrwd.ImportOptions{Replace: true, Settings: func(s *rrwd.Settings) error { return s.Set("seed", "9") }})
	require.ErrorIs(t, err, broken)
	assert.Equal(t, rows, g.packed())
	assert.Equal(t, status, g.status())
}

func TestDirectedIsFixedUnlessTheGraphIsReplaced(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.apply("a-b:1")
	for _, directed := range []bool{true, false} {
		settings := defaults
		settings.Directed = directed
		change := func(s *rrwd.Settings) error { return s.Set("directed", fmt.Sprint(directed)) }
		require.ErrorContains(t, g.ChangeSettings(background, change), "directed is fixed")

		edges := parseEdges(fmt.Sprintf("a-%v:1 %[1]v-c:2", directed))
		g.load(edges, rrwd.ImportOptions{Replace: true, Settings: change})
		g.requireModel(modelOf(settings, edges))
		assert.Equal(t, directed, value[bool](g, "SELECT count(*) > 0 FROM rrwd.packed_incoming"))
	}
}

func TestClearKeepsOnlyTheSettings(t *testing.T) {
	t.Parallel()
	g := newGraph(t).configure(manyWalks)
	g.apply("a-b:1")
	require.NoError(t, g.AddVertex(background, "queued"))
	require.NoError(t, g.ClearAllTables(background))
	assert.Empty(t, g.packed())
	assert.Equal(t, rrwd.Status{Settings: manyWalks, Applied: manyWalks, UpdateID: 2, ChangesSince: 2}, g.status())
}

// The SHA-256 sums of these keys begin with the same eight bytes.
const twin, otherTwin = "23de27b15e7f5eee", "63f886829f174da7"

func TestKeysWithOneHashAreNeverConfused(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	report := g.apply(twin + "-a:1 " + otherTwin + "-b:2 a-c:3")
	assert.EqualValues(t, 2, report.Changes)
	assert.EqualValues(t, 1, report.Rejected)

	require.NoError(t, g.RemoveEdge(background, otherTwin, "a"))
	require.NoError(t, g.RemoveVertex(background, otherTwin))
	assert.EqualValues(t, 2, g.update().Rejected)
	assert.EqualValues(t, 3, g.status().Rejected)
	assert.Equal(t, []string{otherTwin}, column[string](g, "SELECT DISTINCT source FROM rrwd.rejected"))

	_, err := g.Import(background, rowsOf(parseEdges(otherTwin+"-a:5")), rrwd.ImportOptions{})
	require.ErrorIs(t, err, rrwd.ErrCollision)
	_, err = g.GetSameCluster(background, otherTwin, 0)
	require.ErrorIs(t, err, rrwd.ErrUnknownVertex)
	g.requireModel(modelOf(defaults, parseEdges(twin+"-a:1 a-c:3")))

	g.load(parseEdges(otherTwin+"-a:5"), rrwd.ImportOptions{Replace: true})
	g.requireModel(modelOf(defaults, parseEdges(otherTwin+"-a:5")))
}

func TestFirstImportIsABuildEvenAfterEmptyUpdates(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.update()
	assert.True(t, g.load(parseEdges("a-b:1"), rrwd.ImportOptions{}).Rebuilt)
	assert.Zero(t, value[int](g, "SELECT count(*) FROM rrwd.cluster_changes"))
}
