package rrwd

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/rrwd/rrwd/internal/engine"
	"github.com/rrwd/rrwd/internal/seq"
	"github.com/rrwd/rrwd/store"
)

// A FollowedTable says where baskets or edges are, in a table of the graph's own database.
type FollowedTable = store.FollowedTable

// Errors of following a table.
var (
	// ErrNotEmpty means that [Client.Follow] needs [FollowOptions.Replace].
	ErrNotEmpty = store.ErrNotEmpty
	// ErrTableBusy means that triggers could not be changed without holding up the table's writers.
	ErrTableBusy = store.ErrTableBusy
	// ErrFollowBroken means that the followed table, or its triggers, are gone or switched off, or
	// that another table has taken its name. Updates fail until that is mended, as the error says.
	ErrFollowBroken = store.ErrFollowBroken
)

// FollowOptions configure [Client.Follow].
type FollowOptions struct {
	// Replace drops whatever the graph holds or follows, and loads the table anew.
	Replace bool
	// Settings, if set, changes the settings first. With Replace it may change Directed, which
	// takes effect together with the load, whichever update does that.
	Settings func(*Settings) error
}

// A FollowReport says what [Client.Follow] loaded.
type FollowReport struct {
	ImportReport
	// Indexed is false if the basket column has no index, so that updates have to scan the table.
	Indexed bool `json:"indexed"`
}

// Follow loads a table, and puts triggers on it so that each later update applies what was written
// to it. The graph then refuses other vertices, edges and baskets. Calling it again is harmless.
//
// The load blocks no writer and misses no row. If it is interrupted, the next update does it.
func (c *Client) Follow(ctx context.Context, table FollowedTable, options FollowOptions) (report FollowReport, err error) {
	ddl, err := c.FollowSQL(ctx, table, options.Replace)
	if err != nil {
		return report, err
	}
	err = c.alterTriggers(ctx, func(tx *store.Tx) error {
		directed := tx.Settings.Directed
		if err := c.changeSettings(ctx, tx, options.Settings, options.Replace); err != nil {
			return err
		}
		f, err := tx.Follower(ctx)
		if err != nil {
			return err
		}
		if f != nil && f.FollowedTable == table && !options.Replace {
			if err := f.Check(ctx); !errors.Is(err, ErrFollowBroken) {
				return err
			}
		}
		if err := tx.StartFollowing(ctx, ddl); err != nil || !options.Replace {
			return err
		}
		return tx.DeferDirection(ctx, directed)
	})
	if err != nil {
		return report, err
	}
	report.ImportReport, err = c.update(ctx, engine.Job{}, func(tx *store.Tx) error {
		f, err := tx.Follower(ctx)
		if f == nil || err != nil {
			return err
		}
		err = f.Check(ctx)
		report.Indexed = f.Indexed()
		return err
	})
	return report, err
}

// FollowSQL returns the statements with which [Client.Follow] begins, for a migration of the
// caller's own. It changes nothing. Once they have run, the next update loads the table.
func (c *Client) FollowSQL(ctx context.Context, table FollowedTable, replace bool) (string, error) {
	return c.store.FollowDDL(ctx, table, replace)
}

// Unfollow removes the triggers and all else that [Client.Follow] made, and reports whether there
// were any. The graph stays as the last update left it.
func (c *Client) Unfollow(ctx context.Context) (followed bool, err error) {
	err = c.alterTriggers(ctx, func(tx *store.Tx) error {
		f, err := tx.Follower(ctx)
		if followed = f != nil; !followed || err != nil {
			return err
		}
		return tx.StopFollowing(ctx)
	})
	return followed, err
}

// alterTriggers tries work until it gets its locks. Between the tries, the table's writers catch up.
func (c *Client) alterTriggers(ctx context.Context, work func(*store.Tx) error) error {
	const pause, tries = 400 * time.Millisecond, 240
	for try := int64(1); ; try++ {
		err := c.store.Alter(ctx, c.wait, work)
		if !errors.Is(err, ErrTableBusy) || try == tries {
			return err
		}
		if c.resources.Progress != nil {
			c.resources.Progress("waiting for the table's open transactions", try, 0)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

// catchUp makes an update apply the followed table, if there is one: what was written to it, or
// else all of it.
func catchUp(ctx context.Context, tx *store.Tx, job *engine.Job) (loads bool, err error) {
	f, err := tx.Follower(ctx)
	if f == nil || err != nil {
		return false, err
	}
	if job.Import != nil {
		return false, fmt.Errorf("%w: the graph follows the table %s; unfollow it first, or use another schema", ErrInvalid, f.Name)
	}
	if err := f.Check(ctx); err != nil {
		return false, err
	}
	// Taking the notes keeps the table locked until the update ends, which in a rebuild is too long.
	if rebuilds := job.Rebuild || tx.NeedsBuild(); !f.NeedsLoad() && (!rebuilds || !f.Noted()) {
		job.LooseEnds, err = f.QueueNoted(ctx)
		return false, err
	}
	if err := f.AdoptDirection(ctx); err != nil {
		return false, err
	}
	if err := f.ForgetNotes(ctx); err != nil {
		return false, err
	}
	job.Import = &engine.Import{Replace: true, Reload: f.Loaded(), KeepClock: true}
	if f.Edges() {
		job.Import.Edges = seq.Map(f.Rows(ctx), func(row store.Change) store.Edge {
			return store.Edge{Source: row.Source, Target: row.Target, Weight: row.Weight}
		})
	} else {
		job.Import.Items = seq.Map(f.Rows(ctx), func(row store.Change) engine.Item {
			return engine.Item{Basket: row.Source, Item: row.Target, At: row.At}
		})
	}
	return true, nil
}

// checkFollowedAge refuses to set max_age for a followed table whose rows do not tell their age.
func checkFollowedAge(ctx context.Context, tx *store.Tx, before Settings) error {
	if tx.Settings.MaxAge == 0 || tx.Settings.MaxAge == before.MaxAge {
		return nil
	}
	f, err := tx.Follower(ctx)
	if f == nil || err != nil || f.Edges() || f.Time != "" {
		return err
	}
	return fmt.Errorf("%w: max_age needs the age of each row, but %s is followed without a time column; follow it with one", ErrInvalid, f.Name)
}
