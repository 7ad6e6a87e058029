package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/settings"
	"github.com/rrwd/rrwd/store"
	"github.com/rrwd/rrwd/store/crowdstore"
	"github.com/rrwd/rrwd/store/followstore"
	"github.com/rrwd/rrwd/store/graphstore"
)

// ChangeSettings stores settings for the next update to apply. If a rebuild is running and the
// change calls for other walks, it stops that rebuild.
func (e *Engine) ChangeSettings(ctx context.Context, change func(*settings.Settings) error) error {
	work := func(tx *store.Tx, state store.State) error {
		_, err := e.changeSettings(ctx, tx, state, change, false)
		return err
	}
	err := e.DB.Update(ctx, store.NoWait, work)
	if !errors.Is(err, fault.ErrBusy) || e.Wait == store.NoWait {
		return err
	}
	state, err := store.ReadState(ctx, e.DB)
	if err != nil {
		return err
	}
	if trial, err := changed(state.Settings, change); err == nil && !settings.SameWalks(trial, state.Settings) {
		return e.DB.Update(ctx, store.Urgently, work)
	}
	return e.DB.Update(ctx, store.Patiently, work)
}

// changed returns the settings after a change, which may be nil.
func changed(before settings.Settings, change func(*settings.Settings) error) (settings.Settings, error) {
	after := before
	if change == nil {
		return after, nil
	}
	if err := change(&after); err != nil {
		return after, err
	}
	if after.Clock != before.Clock {
		after.AutoClock = false
	}
	return after, after.Validate()
}

// changeSettings stores and returns the settings after a change, unless the stored data forbids it. If
// replacing is true the graph is about to be dropped, so the checks that protect it are skipped.
func (e *Engine) changeSettings(ctx context.Context, tx *store.Tx, before store.State, change func(*settings.Settings) error, replacing bool,
) (_ settings.Settings, err error) {
	after := before
	after.Settings, err = changed(before.Settings, change)
	if err != nil || after.Settings == before.Settings {
		return after.Settings, err
	}
	checks := []settingsCheck{checkHashtags}
	if !replacing {
		checks = append(checks, checkDirected, checkFollowedAge)
	}
	if !e.Discard && !replacing && before.Built != nil {
		checks = append(checks, checkGraphIsKept, checkGrowth)
	}
	if !e.Discard {
		checks = append(checks, checkSnapshotsAreKept)
	}
	for _, check := range checks {
		if err := check(ctx, tx, before, after); err != nil {
			return after.Settings, err
		}
	}
	return after.Settings, store.SaveSettings(ctx, tx, after.Settings)
}

// A settingsCheck refuses a change. The two states differ only in their settings.
type settingsCheck func(ctx context.Context, tx *store.Tx, before, after store.State) error

func checkDirected(_ context.Context, _ *store.Tx, before, after store.State) error {
	return fault.Require(after.Settings.Directed == before.Settings.Directed || before.Edges == 0,
		"directed is fixed once there are edges; clear or replace the graph to change it")
}

// checkHashtags refuses to turn hashtags into baskets for a graph that takes none.
func checkHashtags(ctx context.Context, tx *store.Tx, before, after store.State) error {
	if !after.Settings.Hashtags || before.Settings.Hashtags {
		return nil
	}
	if err := before.Input.Accept(store.BasketInput); err != nil {
		return fmt.Errorf("hashtags become baskets: %w", err)
	}
	f, err := followstore.Open(ctx, tx, before)
	if f == nil || err != nil {
		return err
	}
	return fault.Invalid("hashtags become baskets, but the graph follows the table %s", f.Name)
}

// checkFollowedAge refuses to set max_age for a followed table whose rows do not tell their age.
func checkFollowedAge(ctx context.Context, tx *store.Tx, before, after store.State) error {
	if age := after.Settings.MaxAge; age == 0 || age == before.Settings.MaxAge {
		return nil
	}
	f, err := followstore.Open(ctx, tx, before)
	if f == nil || err != nil || f.Edges() || f.Time != "" {
		return err
	}
	return fault.Invalid("max_age needs the age of each row, but %s is followed without a time column; follow it with one", f.Name)
}

// checkGraphIsKept refuses a change under which the next update would drop baskets or a part of the feed.
func checkGraphIsKept(ctx context.Context, tx *store.Tx, before, after store.State) error {
	cutoff := func(s store.State) time.Time { return s.Settings.MaxAge.Before(s.Clock().Now()) }
	baskets, err := graphstore.CountBaskets(ctx, tx, cutoff(before), cutoff(after))
	if err != nil {
		return err
	}
	updates, err := graphstore.CountUpdates(ctx, tx, feedCutoff(before), feedCutoff(after))
	if err != nil || baskets+updates == 0 {
		return err
	}
	return fmt.Errorf("%w: %d baskets, and the cluster changes of %d updates", fault.ErrWouldDiscard, baskets, updates)
}

func checkSnapshotsAreKept(ctx context.Context, tx *store.Tx, before, after store.State) error {
	cutoff := func(s store.State) time.Time { return s.Settings.KeepSnapshots.Before(s.Clock().Now()) }
	snapshots, err := crowdstore.CountSnapshots(ctx, tx, cutoff(before), cutoff(after))
	if err != nil || snapshots == 0 {
		return err
	}
	return fmt.Errorf("%w: %d snapshots of crowds", fault.ErrWouldDiscard, snapshots)
}

// checkGrowth refuses settings under which a graph would take over twice its room, unless that
// would still be little, or the user has agreed to as much already.
func checkGrowth(_ context.Context, _ *store.Tx, before, after store.State) error {
	const factor, little = 2, 256 << 20
	size := func(s settings.Settings) int64 {
		const edgeBytes, walkBytes = 36, 160 // about, on disk
		edges := before.Edges * edgeBytes
		if s.Similarity == settings.ByCosine {
			edges *= 2
		}
		return edges + before.Vertices*int64(s.Walks)*walkBytes
	}
	stored, wanted := size(*before.Built), size(after.Settings)
	if wanted <= max(size(before.Settings), factor*stored, little) {
		return nil
	}
	return fmt.Errorf("%w: from about %d MiB to about %d MiB, and the rebuild needs scratch space besides", fault.ErrWouldGrow, stored>>20, wanted>>20)
}
