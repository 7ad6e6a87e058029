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
