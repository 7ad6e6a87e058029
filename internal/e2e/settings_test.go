package e2e_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rrwd/rrwd"
)

// everyRead returns the answer of each way to read results, as JSON.
func (g graph) everyRead() map[string]string {
	answers := map[string]string{}
	answer := func(name string) func(any, error) {
		return func(value any, err error) {
			require.NoError(g.t, err, name)
			text, err := json.Marshal(value)
			require.NoError(g.t, err)
			answers[name] = string(text)
		}
	}
	answer("digest")(g.Digest(background, rrwd.DigestOptions{Flickers: true, Limit: 1000}))
	answer("trend")(g.Trend(background, "#tag0", "#tag1"))
	answer("cluster")(g.SameCluster(background, "#tag0", rrwd.DefaultLevel))
	answer("loose cluster")(g.SameCluster(background, "#tag0", 2))
	answer("related")(g.RelatedToAll(background, []string{"#tag0", "#tag2"}, 10))
	answer("explain")(g.Explain(background, "#tag0", "#tag1", 10))
	answer("crowds")(g.Crowds(background, rrwd.CrowdFilter{}))
	answer("verify")(g.Verify(background))
	answer("export")(collect(g.t, g.Export(background), byEnds), nil)
	answer("components")(collect(g.t, g.Components(background, 2), func(_, _ rrwd.ComponentMember) int { return 0 }), nil)
	answer("applied")(g.status().Applied, nil)
	// The two status views are there to show what is pending.
	for _, view := range column[string](g, `SELECT relname::text FROM pg_class WHERE relnamespace = $1::text::regnamespace
		AND obj_description(oid, 'pg_class') IS NOT NULL AND relname NOT IN ('status', 'community_status')`, g.Schema()) {
		answer(view)(column[string](g, "SELECT v::text FROM rrwd."+view+" AS v ORDER BY 1"), nil)
	}
	return answers
}

func TestPendingSettingChangesNoRead(t *testing.T) {
	t.Parallel()
	g := newGraph(t).discarding()
	samples["messages"](g)
	g.update()
	applied, want := g.status().Settings, g.everyRead()
	others := map[string]string{
		"walks": "1000", "seed": "9", "min_level": "1", "similarity": "cosine", "max_basket": "2", "clock": "wall", "max_age": "1m",
		"keep_changes": "1m", "communities": "false", "resolution": "3", "crowd_method": "cda", "crowd_similarity": "0.9",
		"snapshot_every": "5m", "keep_snapshots": "1m", "active_for": "2h", "keywords": "zebra", "stop_words": "", "hashtags": "false",
		"profile_half_life": "1m", "term_half_life": "off", "key_terms": "1", "raw_counts": "true", "signature_bits": "9", "prefix_trees": "1",
		"alert_size": "3", "feed": "false", "keep_texts": "true",
	}
	require.Len(t, applied.List(), len(others)+1, "each setting but directed, which is fixed, needs another value here")
	rapid.Check(t, func(t *rapid.T) {
		g, pending := graph{g.Client, t}, applied
		for _, name := range slices.Sorted(maps.Keys(others)) {
			if rapid.Bool().Draw(t, name) {
				require.NoError(t, pending.Set(name, others[name]))
			}
		}
		require.Equal(t, want, g.configure(pending).everyRead())
	})
}

func TestSettingThatMultipliesTheSizeNeedsConsent(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.load(risingChain(3000), rrwd.ImportOptions{})
	g.set("walks=100")
	require.ErrorIs(t, g.ChangeSettings(background, setting("walks=1000")), rrwd.ErrWouldGrow)
	g.discarding().set("walks=1000")
	assert.Equal(t, 1000, g.set("seed=2").status().Settings.Walks, "consent is asked once")
}

func TestChangingASettingAgainStopsItsRebuild(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.apply("a-b:1 b-c:2")
	g.set("walks=1000")

	// The rebuild cannot end by itself, since it waits for this lock.
	obstacle, err := sharedPool().Begin(background)
	require.NoError(t, err)
	defer obstacle.Rollback(background)
	_, err = obstacle.Exec(background, g.qualify("SELECT FROM rrwd.packed_walks FOR UPDATE"))
	require.NoError(t, err)
	var updater sync.WaitGroup
	var report rrwd.Report
	updater.Go(func() { report, err = g.Update(background) })
	soon(t, func() bool {
		return value[bool](g, "SELECT EXISTS (SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND strpos(query, $1 || '\".packed_walks') > 0)", g.Schema())
	})

	g.set("walks=10")
	updater.Wait()
	require.NoError(t, err)
	assert.False(t, report.Rebuilt)
	assert.Equal(t, 10, g.status().Applied.Walks)
}

func TestQueuedImportEqualsADirectOne(t *testing.T) {
	t.Parallel()
	key := rapid.SampledFrom([]string{"a", "b", "é", "z"})
	edges := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) rrwd.Edge {
		weight := rapid.SampledFrom([]float64{0, 0.1, 0.2, 0.3, 5, 1.5e308}).Draw(t, "weight")
		return rrwd.Edge{Source: key.Draw(t, "source"), Target: key.Draw(t, "target"), Weight: weight}
	}), 0, 12)
	items := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) rrwd.BasketItem {
		at := rapid.SampledFrom([]time.Time{{}, atHour(0), atHour(1), atHour(30)}).Draw(t, "at")
		return rrwd.BasketItem{Basket: key.Draw(t, "basket"), Item: key.Draw(t, "item"), At: at}
	}), 0, 12)
	direct, queued := newGraph(t), newGraph(t)
	rapid.Check(t, func(t *rapid.T) {
		direct, queued := graph{direct.Client, t}, graph{queued.Client, t}
		for _, g := range []graph{direct, queued} {
			require.NoError(t, g.ClearAllTables(background))
		}
		ofBaskets, directed := rapid.Bool().Draw(t, "baskets"), fmt.Sprint("directed=", rapid.Bool().Draw(t, "directed"))
		direct.set(directed)
		for range rapid.IntRange(1, 3).Draw(t, "imports") {
			options := rrwd.ImportOptions{
				Add:     rapid.Bool().Draw(t, "add"),
				Repeats: rapid.SampledFrom([]rrwd.Repeats{rrwd.SumRepeats, rrwd.LastRepeat, rrwd.MaxRepeat}).Draw(t, "repeats"),
			}
			fileOfEdges, fileOfItems, removed := edges.Draw(t, "edges"), items.Draw(t, "items"), key.Draw(t, "removed")
			for _, g := range []graph{direct, queued} {
				require.NoError(t, g.RemoveVertex(background, removed))
				if options.Queue = g == queued; ofBaskets {
					g.importBaskets(fileOfItems, options)
				} else {
					g.load(fileOfEdges, options)
				}
			}
		}
		queued.set(directed).update()
		require.Equal(t, direct.vertices(), queued.vertices())
		require.Equal(t, direct.edges(), queued.edges())
		require.Equal(t, direct.status().NewestEvent, queued.status().NewestEvent)
	})
}

func TestSettingsOfOtherReleasesSurvive(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.apply("a-b:1")
	g.exec(`UPDATE rrwd.state SET settings = settings - 'max_basket' || '{"later": 1}', built = built - 'max_basket'`)
	assert.Equal(t, defaults, g.status().Settings)
	assert.False(t, g.set("max_age=1h").update().Rebuilt)
	assert.Equal(t, 1, value[int](g, "SELECT (settings -> 'later')::integer FROM rrwd.status"))
}
