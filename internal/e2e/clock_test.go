package e2e_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rrwd/rrwd"
	"github.com/rrwd/rrwd/internal/pgtest"
)

// setting returns a change of settings that are written as name=value.
func setting(pairs ...string) func(*rrwd.Settings) error {
	return func(s *rrwd.Settings) error {
		for _, pair := range pairs {
			name, value, _ := strings.Cut(pair, "=")
			if err := s.Set(name, value); err != nil {
				return err
			}
		}
		return nil
	}
}

func (g graph) set(pairs ...string) graph {
	g.t.Helper()
	require.NoError(g.t, g.ChangeSettings(background, setting(pairs...)))
	return g
}

func (g graph) discarding() graph { return g.with(rrwd.Options{Discard: true}) }

// hourlyBaskets returns three baskets of two items, an hour apart, that end at a time.
func hourlyBaskets(end time.Time) (items []rrwd.BasketItem) {
	for i := range 6 {
		items = append(items, rrwd.BasketItem{Basket: fmt.Sprint(i / 2), Item: fmt.Sprint("item", i), At: end.Add(time.Duration(i/2-2) * time.Hour)})
	}
	return items
}

func (g graph) importBaskets(items []rrwd.BasketItem, options rrwd.ImportOptions) rrwd.ImportReport {
	g.t.Helper()
	report, err := g.ImportBaskets(background, rowsOf(items), options)
	require.NoError(g.t, err)
	return report
}

var (
	longAgo = time.Date(2024, 3, 10, 12, 30, 0, 0, time.UTC)
	// liveWrites each queue one event that has no time, or that of the present or later.
	liveWrites = map[string]func(graph){
		"a basket in SQL": func(g graph) { g.exec("SELECT rrwd.add_basket('new', ARRAY['x', 'y'])") },
		"a basket in Go":  func(g graph) { check(g.AddBasket(background, rrwd.Basket{ID: "new", Items: []string{"x", "y"}})) },
		"baskets in Go": func(g graph) {
			check(g.AddBaskets(background, slices.Values([]rrwd.Basket{{ID: "new", Items: []string{"x"}}})))
		},
		"a basket ahead":   func(g graph) { g.exec("SELECT rrwd.add_basket('new', ARRAY['x', 'y'], now() + interval '23 hours')") },
		"a message in SQL": func(g graph) { g.exec("SELECT rrwd.add_message('ana', 'flood #x #y')") },
		"messages in Go": func(g graph) {
			check(g.AddMessages(background, slices.Values([]rrwd.Message{{Author: "ana", Text: "#x #y"}})))
		},
		"a message that has waited": func(g graph) {
			g.exec("SELECT rrwd.add_message('ana', 'flood #x #y')")
			g.exec("UPDATE rrwd.delta SET at = at - interval '1 hour', queued_at = queued_at - interval '1 hour'")
		},
	}
)

func TestLiveWriteDoesNotExpireHistory(t *testing.T) {
	t.Parallel()
	for name, write := range liveWrites {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := newGraph(t).set("max_age=24h", "hashtags=true")
			_, err := g.replay(hourlyBaskets(longAgo), rrwd.ImportOptions{})
			require.NoError(t, err)
			before := g.status()

			write(g)
			assert.True(t, g.update().ClockHeld)
			g.update()
			after := g.status()
			assert.True(t, after.ClockHeld)
			assert.Equal(t, before.Baskets+1, after.Baskets)
			assert.Equal(t, before.ChangesSince, after.ChangesSince)
			assert.True(t, longAgo.Equal(*after.NewestEvent))

			require.ErrorIs(t, g.ChangeSettings(background, setting("clock=wall")), rrwd.ErrWouldDiscard)
			report := g.discarding().set("clock=wall").update()
			assert.GreaterOrEqual(t, report.Expired, before.Baskets)
			assert.False(t, g.status().ClockHeld)
			g.verify()
		})
	}
}

func TestLaggingWriterDoesNotExpireHistory(t *testing.T) {
	t.Parallel()
	for _, write := range []string{"add_basket('new', ARRAY['x'], %s)", "add_message('ana', '#x', %s)"} {
		g := newGraph(t).set("max_age=24h", "hashtags=true")
		g.importBaskets(hourlyBaskets(longAgo), rrwd.ImportOptions{})
		g.exec("SELECT rrwd." + fmt.Sprintf(write, "now() - interval '20 minutes'"))
		assert.True(t, g.update().ClockHeld)
		assert.EqualValues(t, 4, g.status().Baskets)

		// A backlog that catches up step by step is no jump.
		g = newGraph(t).set("max_age=24h", "hashtags=true")
		g.importBaskets(hourlyBaskets(time.Now().Add(-30*time.Hour)), rrwd.ImportOptions{})
		g.exec("SELECT rrwd." + fmt.Sprintf(write, "now() - interval '20 hours'"))
		assert.False(t, g.update().ClockHeld)
	}
}

func TestLiveWriteDoesNotExpireQueuedHistory(t *testing.T) {
	t.Parallel()
	queue := rrwd.ImportOptions{Queue: true}
	for name, write := range liveWrites {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := newGraph(t).set("max_age=24h", "hashtags=true")
			g.importBaskets(hourlyBaskets(longAgo), queue)
			write(g)
			assert.True(t, g.update().ClockHeld)
			assert.EqualValues(t, 4, g.status().Baskets)

			g = newGraph(t).set("max_age=24h", "hashtags=true")
			g.importMessages(said(0, "ben: #river #flood"), queue)
			write(g)
			assert.True(t, g.update().ClockHeld)
			assert.EqualValues(t, 2, g.status().Baskets)

			g = newGraph(t).set("keep_snapshots=24h")
			g.importMessages(said(0, "ben: river flood"), queue)
			write(g)
			assert.True(t, g.update().ClockHeld)

			g = newGraph(t).set("max_age=6h")
			g.importBaskets(hourlyBaskets(time.Now().Add(-5*time.Hour)), queue)
			write(g)
			assert.False(t, g.update().ClockHeld, "a file that ends today runs live")
			assert.Equal(t, rrwd.WallClock, g.status().Settings.Clock)
		})
	}
}

func TestLiveWriteGoesLiveWhenNothingIsAtStake(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		end    time.Time
		maxAge string
		left   int64
	}{
		"a file that ends today": {time.Now().Add(-5 * time.Hour), "390m", 3},
		"nothing expires":        {longAgo, "off", 4},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			g := newGraph(t).set("max_age=" + test.maxAge)
			_, err := g.replay(hourlyBaskets(test.end), rrwd.ImportOptions{})
			require.NoError(t, err)
			require.Equal(t, rrwd.EventClock, g.status().Settings.Clock)

			liveWrites["a basket in SQL"](g)
			assert.False(t, g.update().ClockHeld)
			status := g.status()
			assert.Equal(t, rrwd.WallClock, status.Settings.Clock)
			assert.Equal(t, test.left, status.Baskets)
			assert.NoError(t, g.feedError(1), "the jump must not empty the feed")
		})
	}
}

func TestNoClockPassesTheWall(t *testing.T) {
	t.Parallel()
	g := newGraph(t).set("clock=events", "max_age=6h")
	g.importBaskets(hourlyBaskets(time.Now().Add(-time.Hour)), rrwd.ImportOptions{})
	g.exec("SELECT rrwd.add_message('ana', 'river flood'), rrwd.add_message('ben', 'river flood')")
	g.update()
	g.exec("SELECT rrwd.add_basket('ahead', ARRAY['x'], now() + interval '23 hours'), rrwd.add_message('cleo', 'flood', now() + interval '23 hours')")
	g.update()
	g.exec("SELECT rrwd.add_basket('later', ARRAY['y'])")
	g.update()
	assert.EqualValues(t, 5, g.status().Baskets)
	assert.Equal(t, rrwd.EventClock, g.status().Settings.Clock, "the user has set it")
	g.requireNothingAhead()
}

func (g graph) requireNothingAhead() {
	assert.Empty(g.t, column[string](g, `SELECT name FROM (
		SELECT 'status', newest_event FROM rrwd.status UNION ALL SELECT 'updates', at FROM rrwd.updates
		UNION ALL SELECT 'snapshots', snapshot_at FROM rrwd.crowd_snapshots UNION ALL SELECT 'crowds', last_seen FROM rrwd.crowds
		UNION ALL SELECT 'events', snapshot_at FROM rrwd.crowd_events UNION ALL SELECT 'preview', as_of FROM rrwd.crowd_status
	) AS times (name, at) WHERE at > now()`))
}

func TestSchemaThatIsAheadRecovers(t *testing.T) {
	t.Parallel()
	g := graph{t: t}.with(rrwd.Options{Schema: pgtest.Schema(t)})
	g.restore("testdata/fixtures/1e48844/messages.sql.gz")
	shift := value[string](g, "SELECT quote_literal(date_trunc('hour', now()) + interval '2 hours' - max(at)) || '::interval' FROM rrwd.packed_snapshots")
	g.exec(strings.ReplaceAll(`DELETE FROM rrwd.delta; DELETE FROM rrwd.crowd_inbox;
		UPDATE rrwd.state SET newest_event = newest_event + SHIFT; UPDATE rrwd.update_log SET at = at + SHIFT;
		UPDATE rrwd.crowd_state SET clock = clock + SHIFT, preview_of = preview_of + SHIFT;
		UPDATE rrwd.packed_snapshots SET at = at + SHIFT; UPDATE rrwd.crowd_log SET at = at + SHIFT;
		UPDATE rrwd.crowd_lives SET first_seen = first_seen + SHIFT, last_seen = last_seen + SHIFT`, "SHIFT", shift))
	past := value[int](g, "SELECT count(*) FROM rrwd.packed_snapshots WHERE at <= now()")

	require.NoError(t, g.CreateDatabaseTables(background))
	assert.Equal(t, past, value[int](g, "SELECT count(*) FROM rrwd.crowd_snapshots"))
	counts := g.post(rrwd.Message{Author: "ana", Text: "river flood"}, rrwd.Message{Author: "ben", Text: "river flood"})
	assert.EqualValues(t, 2, counts.Counted)
	g.requireNothingAhead()
}

func TestReplaceKeepsAClockThatIsInUse(t *testing.T) {
	t.Parallel()
	replace := rrwd.ImportOptions{Replace: true}
	g := newGraph(t).set("clock=wall")
	assert.Equal(t, rrwd.WallClock, g.importBaskets(hourlyBaskets(longAgo), replace).Settings.Clock)
	assert.Equal(t, rrwd.WallClock, g.importMessages(said(0, "ana: flood"), replace).Settings.Clock)
	_, err := g.replay(hourlyBaskets(longAgo), replace)
	require.ErrorContains(t, err, "the clock is set to wall")

	g = newGraph(t)
	liveWrites["a basket in SQL"](g)
	g.update()
	assert.Equal(t, rrwd.WallClock, g.importMessages(said(0, "ana: flood"), replace).Settings.Clock, "the baskets are live")

	g = newGraph(t)
	liveWrites["a message in SQL"](g)
	g.update()
	assert.Equal(t, rrwd.WallClock, g.importBaskets(hourlyBaskets(longAgo), replace).Settings.Clock, "the messages are live")

	g = newGraph(t).set("clock=wall").set("clock=auto")
	g.apply("a-b:1")
	assert.Equal(t, rrwd.EventClock, g.importBaskets(hourlyBaskets(longAgo), replace).Settings.Clock)
	assert.Equal(t, rrwd.WallClock, g.load(parseEdges("a-b:1"), replace).Settings.Clock)
}

func TestLateEventsAreCounted(t *testing.T) {
	t.Parallel()
	g := newGraph(t).set("max_age=6h")
	g.post(rrwd.Message{Author: "ana", Text: "flood"})
	for range 2 {
		g.exec(`SELECT rrwd.add_basket('old', ARRAY['x'], now() - interval '7 hours'), rrwd.add_basket('new', ARRAY['x']),
			rrwd.add_message('ben', 'flood', now() - interval '2 days')`)
		g.letAMinutePass()
		report := g.update()
		assert.Equal(t, [2]int64{1, 1}, [2]int64{report.LateBaskets, report.Crowds.TooLate})
	}
	status := g.status()
	assert.Equal(t, [2]int64{2, 2}, [2]int64{status.LateBaskets, status.LateMessages})
}
