package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// State is what the schema holds, as of the start of a transaction. An update changes it as it goes.
type State struct {
	Settings Settings
	Built    *Settings // what the stored walks follow; nil before the first update
	Vertices int64
	Edges    int64
	Baskets  int64
	FedBy    Feed
	UpdateID int64 // that this update gets, if it changes anything
	ClockState
	// HasMessages says that the schema holds messages, which keep the clock when the graph is replaced.
	HasMessages bool
	// HasHashtags and HasOtherInput say what has added to the graph: messages, and anything else.
	HasHashtags, HasOtherInput bool

	attempt int64 // the number of the last update that committed, and then of this one
}

// NeedsBuild reports whether the stored walks and clusters do not follow the settings.
func (s *State) NeedsBuild() bool { return s.Built == nil || s.Built.shape() != s.Settings.shape() }

func (t *Tx) readState(ctx context.Context) error {
	var name string
	err := t.tx.QueryRow(ctx, t.store.queries["state"]).Scan(
		&t.Settings, &t.Built, &t.Vertices, &t.Edges, &t.Baskets, &t.FedBy, &t.UpdateID,
		&t.NewestEvent, &t.Historical, &t.ClockHeld, &t.WallTime, &t.HasHashtags, &t.HasOtherInput, &t.attempt, &name, &t.hasCitus)
	if err == nil && name != t.store.schema {
		return fmt.Errorf("schema %q was created as %q, and works only under that name: rename it back", t.store.schema, name)
	}
	return err
}

// A LogEntry is what the log of updates keeps of one.
type LogEntry struct {
	Rebuild        bool // it wrote no changes of clusters
	Changes, Walks int64
}

// Finish stores the [State], logs the update unless entry is nil, and drops what the log keeps no
// longer.
func (t *Tx) Finish(entry *LogEntry) error {
	var batch pgx.Batch
	batch.Queue(t.store.queries["finish_update"], t.Settings.json(), t.Vertices, t.Edges, t.Baskets,
		t.NewestEvent, t.Historical, t.ClockHeld, t.HasHashtags, t.HasOtherInput, t.attempt)
	if entry != nil {
		batch.Queue(t.store.queries["log_update"], t.UpdateID, t.Now(), entry.Rebuild, entry.Changes, entry.Walks)
	}
	var pruned int64 // the last update that the log lost
	keep := t.Settings.KeepChanges
	batch.Queue(t.store.queries["prune_log"], t.Cutoff(keep), keep.before(t.WallTime)).Query(func(rows pgx.Rows) error {
		_, err := pgx.ForEachRow(rows, []any{&pruned}, func() error { return nil })
		return err
	})
	return t.write(0, func(ctx context.Context) error {
		err := t.tx.SendBatch(ctx, &batch).Close()
		if err == nil && pruned > 0 {
			_, err = t.tx.Exec(ctx, t.store.queries["prune_keys"], pruned)
		}
		return err
	})
}

// SaveSettings stores the settings in the [State].
func (t *Tx) SaveSettings(ctx context.Context) error {
	_, err := t.exec(ctx, "set_settings", t.Settings.json())
	return err
}

// WouldDiscard counts the baskets and logged updates that the settings would drop and earlier
// settings would have kept.
func (t *Tx) WouldDiscard(ctx context.Context, earlier Settings) (baskets, updates int64, err error) {
	was := t.State
	was.Settings = earlier
	err = t.tx.QueryRow(ctx, t.store.queries["count_between"],
		was.Cutoff(earlier.MaxAge).UnixMicro(), t.Cutoff(t.Settings.MaxAge).UnixMicro(),
		was.Cutoff(earlier.KeepChanges), earlier.KeepChanges.before(t.WallTime),
		t.Cutoff(t.Settings.KeepChanges), t.Settings.KeepChanges.before(t.WallTime)).Scan(&baskets, &updates)
	return baskets, updates, err
}

// CountLate adds to the baskets and messages that came too late to count.
func (t *Tx) CountLate(baskets, messages int64) error {
	var batch pgx.Batch
	if baskets+messages > 0 {
		batch.Queue(t.store.queries["count_late"], baskets, messages)
	}
	return t.writeBatch(0, &batch)
}
