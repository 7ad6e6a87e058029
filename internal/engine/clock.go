package engine

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/internal/clock"
	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/settings"
	"github.com/rrwd/rrwd/sql"
	"github.com/rrwd/rrwd/store"
	"github.com/rrwd/rrwd/store/graphstore"
)

// guardedClock returns the schema's clock, after telling it whether going live would expire history,
// stored or still queued.
func guardedClock(ctx context.Context, tx *store.Tx, state store.State) (_ *clock.Clock, err error) {
	c, s := state.Clock(), state.Settings
	var wouldExpire bool
	oldBaskets, oldSnapshots := s.MaxAge.Before(c.Wall), s.KeepSnapshots.Before(c.Wall)
	switch {
	case s.MaxAge == 0 && s.KeepSnapshots == 0: // nothing expires
	case c.InHistory():
		wouldExpire, err = store.One(ctx, tx, pgx.RowTo[bool], queries.WouldExpire, oldBaskets.UnixMicro(), oldSnapshots)
	case c.AwaitsHistory():
		var end time.Time
		args := []any{oldBaskets, oldSnapshots, s.Hashtags, c.Wall.Add(-clock.HistoryAfter), clock.LiveWithin}
		wouldExpire, err = store.Scan(ctx, tx, queries.EndOfQueuedHistory, args, &end)
		if wouldExpire { // messages are taken before baskets, and must find the clock in the history already
			c.Reach(end)
		}
	}
	c.Guard(wouldExpire)
	return c, err
}

var queries = sql.Bind[struct{ WouldExpire, EndOfQueuedHistory sql.Query }]()

// setClockForImport restarts the clock if the import replaces the graph and the schema holds no messages.
// For a replay, it also moves the clock to the end of the step.
func setClockForImport(c *clock.Clock, job Job, startsOver, hasMessages bool) error {
	if startsOver && !hasMessages {
		c.Restart(job.KeepClock)
	}
	if job.ReplayUntil.IsZero() {
		return nil
	}
	if !job.KeepClock {
		c.Choose(settings.EventClock)
	}
	if c.Setting != settings.EventClock {
		return fault.Invalid("a replay needs clock=events or clock=auto, and the clock is set to %s", c.Setting)
	}
	if job.Replaces() && c.Newest != nil && c.Newest.After(job.ReplayUntil) {
		kept := "messages"
		if job.ReplaceMessages {
			kept = "a graph"
		}
		return fault.Invalid("the schema has %s, so its clock cannot go back from %s; use another schema, or resume without replacing",
			kept, c.Newest.UTC().Format(time.RFC3339))
	}
	c.Reach(job.ReplayUntil)
	return nil
}

// feedCutoff returns the times before which the setting keep_changes drops updates from the feed.
func feedCutoff(state store.State) graphstore.Cutoff {
	if !state.Settings.Feed {
		afterAll := time.Date(100_000, 1, 1, 0, 0, 0, 0, time.UTC)
		return graphstore.Cutoff{BySchema: afterAll, ByServer: afterAll}
	}
	keep := state.Settings.KeepChanges
	return graphstore.Cutoff{BySchema: keep.Before(state.Clock().Now()), ByServer: keep.Before(state.WallTime)}
}
