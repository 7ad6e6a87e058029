package e2e_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/internal/engine"
	"github.com/rrwd/rrwd/internal/engine/communities"
	"github.com/rrwd/rrwd/internal/engine/work"
	"github.com/rrwd/rrwd/internal/pgtest"
	"github.com/rrwd/rrwd/store"
)

func (g graph) keepingCommunities() graph {
	settings := g.status().Settings
	settings.Communities = true
	return g.configure(settings)
}

func (g graph) pass(pass rrwd.Pass) rrwd.CommunityStatus {
	g.t.Helper()
	status, err := g.UpdateCommunities(background, pass)
	require.NoError(g.t, err)
	return status
}

func (g graph) communityStatus() rrwd.CommunityStatus {
	g.t.Helper()
	status, err := g.CommunityStatus(background)
	require.NoError(g.t, err)
	return status
}

func (g graph) communities() map[string]int64 {
	g.t.Helper()
	communities := map[string]int64{}
	for member, err := range g.Communities(background) {
		require.NoError(g.t, err)
		communities[member.Vertex] = member.Community
	}
	return communities
}

// eventsAfter returns events as "3 split 1".
func (g graph) eventsAfter(id int64) (events []string) {
	g.t.Helper()
	for e, err := range g.CommunityEvents(background, id) {
		require.NoError(g.t, err)
		events = append(events, fmt.Sprint(e.Community, " ", e.Event, " ", e.Other))
	}
	return events
}

// complete writes the edges among some one-letter vertices.
func complete(vertices string, weight int) (edges string) {
	for i, a := range vertices {
		for _, b := range vertices[:i] {
			edges += fmt.Sprintf("%c-%c:%d ", a, b, weight)
		}
	}
	return edges
}

// smallestLinked gives each vertex the smallest key that some links lead to, whichever way.
func smallestLinked(vertices []string, links []rrwd.Edge) map[string]string {
	names := map[string]string{}
	for _, vertex := range vertices {
		names[vertex] = vertex
	}
	for changed := true; changed; {
		changed = false
		for _, link := range links {
			if a, b := names[link.Source], names[link.Target]; a != b {
				names[link.Source], names[link.Target], changed = min(a, b), min(a, b), true
			}
		}
	}
	return names
}

func TestReadingCommunitiesTooEarlyGivesAHint(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	requireHint := func() {
		for _, query := range []string{"TABLE rrwd.communities", "TABLE rrwd.community_sizes", "SELECT FROM rrwd.communities WHERE vertex = 'a'"} {
			var pgErr *pgconn.PgError
			require.ErrorAs(t, g.try(query), &pgErr, query)
			assert.Contains(t, pgErr.Hint, "rrwd communities")
		}
		_, err := g.LargestCommunities(background, 0)
		require.ErrorIs(t, err, rrwd.ErrNoCommunities)
	}
	assert.Nil(t, g.pass(rrwd.PassNow).ComputedAt)
	requireHint()
	g.apply("a-b:1")
	requireHint()
	g.pass(rrwd.PassIfStale)
	assert.Equal(t, map[string]int64{"a": 1, "b": 1}, g.communities())

	require.NoError(t, g.ClearAllTables(background))
	requireHint()
	g.keepingCommunities().apply("a-b:1")
	assert.Equal(t, map[string]int64{"a": 2, "b": 2}, g.communities(), "ids are not used again")
}

func TestCommunitiesOnDemand(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.apply(complete("abcdef", 1) + complete("xyz", 1) + "c-d:3 c-x:1 q-q:0")
	first := g.pass(rrwd.PassIfStale)
	assert.Equal(t, first, g.pass(rrwd.PassIfStale))
	largest, err := g.LargestCommunities(background, 1)
	require.NoError(t, err)
	require.Len(t, largest, 1)
	assert.EqualValues(t, 6, largest[0].Size)
	assert.Equal(t, []string{"c", "d"}, largest[0].Leaders[:2])

	require.NoError(t, g.RemoveVertex(background, "q"))
	g.apply("n-y:1")
	assert.True(t, g.communityStatus().Stale)
	assert.NotContains(t, g.communities(), "q")
	id, members, err := g.SameCommunity(background, "n")
	require.NoError(t, err)
	assert.Zero(t, id)
	assert.Empty(t, members)

	g.pass(rrwd.PassIfStale)
	id, members, err = g.SameCommunity(background, "n")
	require.NoError(t, err)
	assert.EqualValues(t, 2, id)
	assert.Equal(t, []string{"n", "x", "y", "z"}, members)
	assert.Equal(t, []string{"3 ended 0"}, g.eventsAfter(3))
	_, _, err = g.SameCommunity(background, "q")
	require.ErrorIs(t, err, rrwd.ErrUnknownVertex)
}

func TestCommunitiesMergeAndComeApart(t *testing.T) {
	t.Parallel()
	g := newGraph(t).keepingCommunities()
	apart := complete("abcde", 1) + complete("wxyz", 1) + "a-w:1 " + complete("KLMNOP", 1)
	g.apply(apart)
	g.apply(complete("abcdewxyz", 1))
	g.apply(complete("abcdewxyz", 0) + apart)
	assert.Equal(t, []string{"1 born 0", "2 born 0", "3 born 0", "3 merged 2", "4 split 2"}, g.eventsAfter(0))
	assert.Equal(t, []string{"2 abcde", "4 wxyz"}, column[string](g,
		"SELECT community || ' ' || string_agg(vertex, '' ORDER BY vertex) FROM rrwd.communities WHERE community > 1 GROUP BY community ORDER BY 1"))
}

func TestResolutionRegroupsButRebuildsNoWalk(t *testing.T) {
	t.Parallel()
	g := newGraph(t).keepingCommunities()
	g.load(planted(6), rrwd.ImportOptions{})
	settings, counts := g.status().Settings, []int{}
	for _, settings.Resolution = range []float64{0.01, 1, 1000} {
		assert.False(t, g.configure(settings).update().Rebuilt)
		counts = append(counts, value[int](g, "SELECT count(*) FROM rrwd.community_sizes"))
	}
	assert.Equal(t, []int{1, 6, 120}, counts)
	for _, bad := range []string{"0", "-1", "NaN", "inf"} {
		require.ErrorIs(t, g.ChangeSettings(background, func(s *rrwd.Settings) error { return s.Set("resolution", bad) }), rrwd.ErrInvalid)
	}
}

func TestNewcomersArePlacedBetweenPasses(t *testing.T) {
	t.Parallel()
	g := newGraph(t).keepingCommunities()
	g.load(planted(10), rrwd.ImportOptions{})
	passed, before := g.communityStatus().ComputedAt, g.communities()

	g.apply("new-0:1 new-30:2 newer-new:1 x-x:0")
	g.apply("y-y:0")
	before["new"], before["newer"], before["x"], before["y"] = before["30"], before["30"], 11, 12
	assert.Equal(t, before, g.communities())
	g.apply("x-z:1")
	g.apply("y-0:1")
	require.NoError(t, g.RemoveVertex(background, "new"))
	g.update()
	assert.Equal(t, []string{"11 born 0", "12 born 0", fmt.Sprint("12 merged ", before["0"]), "13 born 0"}, g.eventsAfter(10))
	delete(before, "new")
	before["newer"], before["y"], before["z"] = 13, before["0"], 11
	assert.Equal(t, before, g.communities())
	assert.Equal(t, passed, g.communityStatus().ComputedAt)

	g.apply("0-1:9 0-2:9 0-3:9 0-4:9 0-5:9")
	assert.NotEqual(t, passed, g.communityStatus().ComputedAt, "1% has changed")
}

func TestAnyHistoryLeavesSoundCommunities(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string]string{"undirected": "similarity=cosine", "directed": "directed=true"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := newGraph(t)
			setting, to, _ := strings.Cut(settings, "=")
			require.NoError(t, g.ChangeSettings(background, func(s *rrwd.Settings) error { return s.Set(setting, to) }))
			g.keepingCommunities().load(planted(3), rrwd.ImportOptions{})
			random := rand.New(rand.NewPCG(1, 2))
			key := func() string { return strconv.Itoa(50 + random.IntN(25)) }
			for range 40 {
				weights := []float64{0, 5e-324, 1, 2, 1e308}
				require.NoError(t, g.UpdateEdge(background, key(), key(), weights[random.IntN(len(weights))]))
				if random.IntN(3) == 0 {
					require.NoError(t, g.RemoveVertex(background, key()))
				}
				g.update()
				g.requireSoundCommunities()
			}
			g.load(parseEdges("50-51:1"), rrwd.ImportOptions{Replace: true})
			g.requireSoundCommunities()
		})
	}
}

// requireSoundCommunities checks that each vertex has one, that the events account for their ids
// and, right after a pass, that they are connected.
func (g graph) requireSoundCommunities() {
	g.t.Helper()
	communities := g.communities()
	require.Equal(g.t, g.vertices(), slices.Sorted(maps.Keys(communities)))
	ids := slices.Compact(slices.Sorted(maps.Values(communities)))
	require.Equal(g.t, ids, column[int64](g, `SELECT community FROM rrwd.community_events GROUP BY community
		HAVING array_agg(event IN ('born', 'split') ORDER BY id) <> '{true,false}' ORDER BY community`))
	if g.communityStatus().Changes == 0 {
		inside := slices.DeleteFunc(g.edges(), func(e rrwd.Edge) bool { return communities[e.Source] != communities[e.Target] })
		require.Len(g.t, slices.Compact(slices.Sorted(maps.Values(smallestLinked(g.vertices(), inside)))), len(ids))
	}
}

func TestTooLittleMemoryForCommunitiesJamsNoUpdate(t *testing.T) {
	t.Parallel()
	g := newGraph(t).keepingCommunities().with(rrwd.Options{Memory: rrwd.MinMemory})
	g.apply("a-b:1")
	g.exec("UPDATE rrwd.state SET vertices = 100000") // as if they were stored
	assert.True(t, g.apply("b-c:1").CommunitiesSkipped)
	_, err := g.UpdateCommunities(background, rrwd.PassIfStale)
	require.ErrorIs(t, err, rrwd.ErrMemory)
	assert.False(t, g.with(rrwd.Options{}).update().CommunitiesSkipped)
	assert.Contains(t, g.communities(), "c")
}

func TestComponentsFollowTheWalks(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	edges := planted(3)[:200]
	for i := range edges {
		edges[i].Weight = float64(i * 7 % 31)
	}
	g.load(edges, rrwd.ImportOptions{})
	for _, step := range []int{1, 3, 5, 7, rrwd.MaxSteps} {
		var late []rrwd.Edge
		for _, walk := range g.walks() {
			for i := step; i < len(walk.Path); i++ {
				late = append(late, rrwd.Edge{Source: walk.Path[i-1], Target: walk.Path[i]})
			}
		}
		components := map[string]string{}
		for member, err := range g.Components(background, step) {
			require.NoError(t, err)
			components[member.Vertex] = member.Component
		}
		assert.Equal(t, smallestLinked(g.vertices(), late), components, "step %d", step)
	}
}

// cliques writes the edges of twelve cliques of 30 vertices, which are enough for a pass to be put off.
func cliques() (edges string) {
	for v := range 360 {
		for u := v - v%30; u < v; u++ {
			edges += fmt.Sprintf("%d-%d:1 ", u, v)
		}
	}
	return edges
}

// defection writes heavy edges from two vertices to the clique that begins at a vertex. They make a pass due.
func defection(to int) (edges string) {
	for u := range 30 {
		edges += fmt.Sprintf("0-%d:9 1-%[1]d:9 ", to+u)
	}
	return edges
}

func TestPassBesideUpdatesIsAsIfItCameBeforeThem(t *testing.T) {
	t.Parallel()
	pgtest.SkipIfDistributed(t, "a pass there is part of its update")
	g := newGraph(t).keepingCommunities()
	g.apply(cliques() + "lone-pair:1")
	db, err := store.New(sharedPool(), g.Schema())
	require.NoError(t, err)
	e := engine.Engine{DB: db, Resources: work.Resources{Memory: rrwd.MinMemory, Threads: 1}, Wait: store.Patiently}
	updateWithoutPass := func(edges string) {
		require.NoError(t, g.UpdateEdges(background, slices.Values(parseEdges(edges))))
		result, err := e.Run(background, engine.Job{PassMemory: rrwd.MinMemory})
		require.NoError(t, err)
		require.True(t, result.Communities.PassIsDue)
	}
	draftPass := func() (apply func()) {
		draft, err := communities.DraftPass(background, db, e.Resources)
		require.NoError(t, err)
		return func() {
			require.NoError(t, db.Update(background, store.Patiently, func(tx *store.Tx, state store.State) error {
				return draft.Apply(background, tx, state, e.Resources)
			}))
			g.requireSoundCommunities()
		}
	}

	before := g.communities()
	updateWithoutPass(defection(30))
	apply, drafted := draftPass(), g.communityStatus().Changes
	for _, vertex := range []string{"5", "lone", "pair"} {
		require.NoError(t, g.RemoveVertex(background, vertex))
	}
	updateWithoutPass("follower-0:1 x-y:1")
	meanwhile, since := g.communities(), g.communityStatus().Changes-drafted
	require.Equal(t, before["0"], meanwhile["follower"])
	apply()
	after := g.communities()
	assert.Equal(t, []int64{before["30"], before["30"], before["2"], meanwhile["x"]}, []int64{after["0"], after["follower"], after["2"], after["y"]})
	assert.Equal(t, since, g.communityStatus().Changes)

	// A draft that another pass has overtaken is dropped.
	updateWithoutPass(defection(60))
	apply = draftPass()
	overtaking := g.pass(rrwd.PassIfStale)
	apply()
	assert.Equal(t, overtaking, g.communityStatus())
}

func TestRunPassesOverCommunitiesWhenDue(t *testing.T) {
	t.Parallel()
	g := newGraph(t).keepingCommunities()
	g.apply(cliques())
	r := g.run(time.Hour)
	require.NoError(t, g.UpdateEdges(background, slices.Values(parseEdges(defection(30)))))
	soon(t, func() bool {
		return value[int](g, "SELECT count(DISTINCT community) FROM rrwd.communities WHERE vertex IN ('0', '30')") == 1
	})
	g.requireSoundCommunities()
	assert.False(t, g.communityStatus().Stale)
	assert.Zero(t, r.failures.Load())
}
