package engine

import (
	"context"
	"errors"
	"time"

	"github.com/rrwd/rrwd/internal/clock"
	"github.com/rrwd/rrwd/internal/engine/graph"
	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/internal/seq"
	"github.com/rrwd/rrwd/settings"
	"github.com/rrwd/rrwd/store"
	"github.com/rrwd/rrwd/store/followstore"
)

// StartFollowing runs the statements that put triggers on a table, so that the next update loads it. If the graph
// follows that table already and all is well, it only changes the settings.
func (e *Engine) StartFollowing(ctx context.Context, table followstore.Definition, ddl string, change func(*settings.Settings) error, replace bool) error {
	return e.alterTriggers(ctx, func(tx *store.Tx, state store.State) error {
		wanted, err := e.changeSettings(ctx, tx, state, change, replace)
		if err != nil {
			return err
		}
		f, err := followstore.Open(ctx, tx, state)
		if err != nil {
			return err
		}
		if f != nil && f.Definition == table && !replace {
			if err := f.Check(ctx); !errors.Is(err, fault.ErrFollowBroken) {
				return err
			}
		}
		if err := followstore.Start(ctx, tx, ddl); err != nil || !replace {
			return err
		}
		// Until the load replaces the stored edges, the setting directed has to go on describing them.
		var deferred *bool
		if state.Edges > 0 && wanted.Directed != state.Settings.Directed {
			deferred, wanted.Directed = new(wanted.Directed), state.Settings.Directed
		}
		if err := followstore.DeferDirection(ctx, tx, deferred); err != nil {
			return err
		}
		return store.SaveSettings(ctx, tx, wanted)
	})
}

// StartFollowingLabels puts triggers on a table, so that the next update loads its labels. It does nothing
// if the graph follows that table already and all is well.
func (e *Engine) StartFollowingLabels(ctx context.Context, table followstore.LabelDefinition, replace bool) error {
	ddl, err := followstore.LabelDDL(ctx, e.DB, table, replace)
	if err != nil {
		return err
	}
	return e.alterTriggers(ctx, func(tx *store.Tx, _ store.State) error {
		f, err := followstore.OpenLabels(ctx, tx)
		if err != nil {
			return err
		}
		if f != nil && f.LabelDefinition == table && !replace {
			if err := f.Check(ctx); !errors.Is(err, fault.ErrFollowBroken) {
				return err
			}
		}
		return followstore.StartLabels(ctx, tx, ddl)
	})
}

// StartFollowingMessages is [Engine.StartFollowing] for a table of messages.
func (e *Engine) StartFollowingMessages(ctx context.Context, table followstore.MessageDefinition, ddl string, change func(*settings.Settings) error, replace bool) error {
	return e.alterTriggers(ctx, func(tx *store.Tx, state store.State) (err error) {
		if state.Settings, err = e.changeSettings(ctx, tx, state, change, false); err != nil {
			return err
		}
		if replace { // the load would fail, and so would every update after it
			if err := e.checkHashtagsMayGo(state); err != nil {
				return err
			}
		}
		f, err := followstore.OpenMessages(ctx, tx)
		if err != nil {
			return err
		}
		if f != nil && f.MessageDefinition == table && !replace {
			if err := f.Check(ctx); !errors.Is(err, fault.ErrFollowBroken) {
				return err
			}
		}
		return followstore.StartMessages(ctx, tx, ddl)
	})
}

// StopFollowing removes the triggers, and reports whether there were any.
func (e *Engine) StopFollowing(ctx context.Context, scope followstore.Scope) (followed bool, err error) {
	err = e.alterTriggers(ctx, func(tx *store.Tx, state store.State) error {
		f, err := followstore.Open(ctx, tx, state)
		if err != nil {
			return err
		}
		labels, err := followstore.OpenLabels(ctx, tx)
		if err != nil {
			return err
		}
		messages, err := followstore.OpenMessages(ctx, tx)
		followed = f != nil && scope == followstore.AllTables ||
			labels != nil && scope != followstore.OnlyMessages || messages != nil && scope != followstore.OnlyLabels
		if !followed || err != nil {
			return err
		}
		return followstore.Stop(ctx, tx, scope)
	})
	return followed, err
}

// alterTriggers runs work in a transaction, and tries again while the followed table is too busy to lock.
// The pause between tries lets the table's writers catch up.
func (e *Engine) alterTriggers(ctx context.Context, work store.Work) error {
	const pause, tries = 400 * time.Millisecond, 240
	for try := int64(1); ; try++ {
		err := e.DB.Update(ctx, e.Wait, func(tx *store.Tx, state store.State) error {
			if err := tx.AllowDDL(ctx); err != nil {
				return err
			}
			return work(tx, state)
		})
		if !errors.Is(err, fault.ErrTableBusy) || try == tries {
			return err
		}
		e.Resources.Report("waiting for the table's open transactions", try, 0)
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

// followedTable is what an update learns of the table that the graph follows.
type followedTable struct {
	loads    bool  // this update reads the whole table
	indexed  bool  // a basket or pair can be read without a scan
	directed *bool // the value that the setting directed takes with the load; nil if it stays
}

// addFollowedTable returns a job that also applies the followed table, if there is one. It queues the
// baskets or pairs that were written, or, if that is not enough, makes the whole table the job's import.
func addFollowedTable(ctx context.Context, tx *store.Tx, state store.State, job graph.Job) (_ graph.Job, table followedTable, err error) {
	f, err := followstore.Open(ctx, tx, state)
	if f == nil || err != nil {
		return job, table, err
	}
	if job.Import != nil {
		return job, table, fault.Invalid("the graph follows the table %s; unfollow it first, or use another schema", f.Name)
	}
	if err := f.Check(ctx); err != nil {
		return job, table, err
	}
	// Taking the notes keeps the table locked until the update ends, which in a rebuild is too long.
	rebuilds := job.Rebuild || state.NeedsBuild()
	table = followedTable{loads: f.NeedsLoad() || rebuilds && f.Noted(), indexed: f.Indexed()}
	if !table.loads {
		job.LooseEnds, err = f.QueueNoted(ctx)
		return job, table, err
	}

	job.Import = &graph.Import{Replace: true, Reload: f.Loaded()}
	if f.Edges() {
		job.Import.Edges = seq.Map(f.Rows(ctx), func(row store.Change) graph.Edge {
			return graph.Edge{Source: row.Source, Target: row.Target, Weight: row.Weight}
		})
	} else {
		job.Import.Items = seq.Map(f.Rows(ctx), func(row store.Change) graph.Item {
			return graph.Item{Basket: row.Source, Item: row.Target, At: row.At, Weight: int32(row.Weight)}
		})
	}
	table.directed = f.Directed
	if err := followstore.DeferDirection(ctx, tx, nil); err != nil {
		return job, table, err
	}
	return job, table, f.ForgetNotes(ctx)
}

// openFollowedMessages returns the followed table of messages, or nil. It refuses a job that imports others.
func openFollowedMessages(ctx context.Context, tx *store.Tx, job Job) (*followstore.MessageFollower, error) {
	f, err := followstore.OpenMessages(ctx, tx)
	if f != nil && job.Messages != nil {
		return nil, fault.Invalid("the graph follows the table of messages %s; unfollow it first, or use another schema", f.Name)
	}
	return f, err
}

// queueFollowedMessages queues what was written to that table, and reports whether it read all of it. The first
// load chooses the clock as an import does.
func queueFollowedMessages(ctx context.Context, tx *store.Tx, state store.State, clock *clock.Clock, f *followstore.MessageFollower) (loaded bool, err error) {
	if f == nil {
		return false, nil
	}
	if loaded, err = f.Queue(ctx, state); !loaded || err != nil {
		return false, err
	}
	oldest, err := followstore.OldestQueuedMessage(ctx, tx)
	clock.ForImport(state.Vertices == 0)(oldest)
	return true, err
}
