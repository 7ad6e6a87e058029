package e2e_test

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/store"
)

// A runner counts what a [rrwd.Client.Run] reports. It stops with the test.
type runner struct{ updates, changes, failures atomic.Int64 }

func (g graph) run(heartbeat time.Duration) *runner {
	r := new(runner)
	ctx, stop := context.WithCancel(background)
	var running sync.WaitGroup
	running.Go(func() {
		assert.NoError(g.t, g.Run(ctx, rrwd.RunOptions{Interval: 2 * time.Millisecond, Heartbeat: heartbeat, Updated: func(report rrwd.Report, err error) {
			if err != nil {
				r.failures.Add(1)
				return
			}
			r.changes.Add(report.Changes)
			r.updates.Add(1)
		}}))
	})
	g.t.Cleanup(func() {
		stop()
		running.Wait()
	})
	return r
}

func soon(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, 5*time.Millisecond)
}

func TestRunnersApplyEachChangeOnce(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	waiting, impatient := g.run(time.Hour), g.with(rrwd.Options{NoWait: true}).run(time.Hour)
	const changes = 100
	for i := range changes {
		require.NoError(t, g.IncrementEdge(background, "hub", strconv.Itoa(i%4), 1))
	}
	soon(t, func() bool { return waiting.changes.Load()+impatient.changes.Load() == changes })
	assert.Equal(t, []float64{25, 25, 25, 25}, column[float64](g, "SELECT weight FROM rrwd.edges WHERE source = 'hub'"))
	assert.Zero(t, waiting.failures.Load()+impatient.failures.Load())
}

func TestRunIdlesUntilSettingsChange(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	require.NoError(t, g.AddEdge(background, "a", "b", 1))
	r := g.run(time.Hour)
	soon(t, func() bool { return r.updates.Load() == 1 })
	assert.Never(t, func() bool { return r.updates.Load() > 1 }, 100*time.Millisecond, 10*time.Millisecond)

	settings := defaults
	settings.Walks = 3
	g.configure(settings)
	soon(t, func() bool { return value[int](g, "SELECT count(*) FROM rrwd.walks") == 6 })
}

func TestRunExpiresBasketsWithAnEmptyQueue(t *testing.T) {
	t.Parallel()
	settings := defaults
	settings.MaxAge = rrwd.Duration(time.Hour)
	g := newGraph(t).configure(settings)
	require.NoError(t, g.AddBaskets(background, slices.Values([]rrwd.Basket{
		{ID: "old", Items: []string{"a", "b"}, At: time.Now().Add(time.Second - time.Hour)},
		{ID: "new", Items: []string{"c", "d"}},
	})))
	r := g.run(50 * time.Millisecond)
	soon(t, func() bool {
		return r.changes.Load() == 2 && slices.Equal([]string{"c", "d"}, column[string](g, "SELECT key FROM rrwd.vertices ORDER BY 1"))
	})
}

func TestRunRefusesNegativeTimes(t *testing.T) {
	t.Parallel()
	require.ErrorIs(t, newGraph(t).Run(background, rrwd.RunOptions{Interval: -1}), rrwd.ErrInvalid)
}

func TestRunKeepsUpWithAFollowedTable(t *testing.T) {
	t.Parallel()
	g := newGraph(t).withOrderLines()
	g.follow(orderLines)
	g.run(time.Hour)
	g.exec("INSERT INTO rrwd.t VALUES (1, 'c')")
	soon(t, func() bool { return g.status().Vertices == 3 })
}

func TestLookoutNoticesEachWriteHoweverLateItCommits(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	db, err := store.New(sharedPool(), g.Schema())
	require.NoError(t, err)
	lookout := store.Lookout{DB: db}
	stirred := func() bool {
		stirred, err := lookout.Stirred(background)
		require.NoError(t, err)
		return stirred
	}
	settle := func() {
		stirred()
		require.False(t, stirred())
	}
	writes := []string{
		"SELECT rrwd.add_edge('a', 'b', 1)",
		"INSERT INTO rrwd.crowd_inbox (op, author, id, at, body) VALUES ('add_message', 'a', '', now(), '')",
	}
	notes := column[string](g, `SELECT tablename::text FROM pg_tables WHERE schemaname = $1 AND tablename LIKE '%\_notes'`, g.Schema())
	require.NotEmpty(t, notes)
	for _, table := range notes {
		writes = append(writes, "INSERT INTO rrwd."+table+" DEFAULT VALUES")
	}
	for _, write := range writes {
		late, err := sharedPool().Begin(background)
		require.NoError(t, err)
		t.Cleanup(func() { _ = late.Rollback(background) })
		_, err = late.Exec(background, g.qualify(write))
		require.NoError(t, err)
		settle()
		g.exec(write)
		require.True(t, stirred(), write)
		settle()
		require.NoError(t, late.Commit(background))
		require.True(t, stirred(), write)
		require.False(t, stirred(), write)
	}
}
