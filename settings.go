package rrwd

import (
	"context"
	"fmt"
	"time"

	"github.com/rrwd/rrwd/store"
)

// Settings are the options that live in a schema. [Session.Status] returns them.
type Settings = store.Settings

// The types of some settings.
type (
	// A Duration is a length of time; zero is no limit.
	Duration = store.Duration
	// A Similarity is [ByWeight] or [ByCosine].
	Similarity = store.Similarity
	// A Clock is [WallClock] or [EventClock].
	Clock = store.Clock
)

// The values of some settings.
const (
	ByWeight   = store.ByWeight
	ByCosine   = store.ByCosine
	WallClock  = store.WallClock
	EventClock = store.EventClock
)

// DefaultSettings returns the settings of a new schema.
func DefaultSettings() Settings { return store.DefaultSettings() }

// ChangeSettings lets change alter the settings, and stores them unless it fails. They take effect
// at the next update, which rebuilds if it has to.
func (c *Client) ChangeSettings(ctx context.Context, change func(*Settings) error) error {
	return c.store.Update(ctx, c.wait, func(tx *store.Tx) error { return c.changeSettings(ctx, tx, change, false) })
}

func (c *Client) changeSettings(ctx context.Context, tx *store.Tx, change func(*Settings) error, replacing bool) error {
	if change == nil {
		return nil
	}
	before := tx.Settings
	if err := change(&tx.Settings); err != nil {
		return err
	}
	if err := tx.Settings.Validate(); err != nil {
		return err
	}
	if tx.Settings.Directed != before.Directed && tx.Edges > 0 && !replacing {
		return fmt.Errorf("%w: directed is fixed once there are edges; clear or replace the graph to change it", ErrInvalid)
	}
	if !c.discard && !replacing && tx.Built != nil {
		baskets, updates, err := tx.WouldDiscard(ctx, before)
		if err != nil {
			return err
		}
		if baskets+updates > 0 {
			return fmt.Errorf("%w: %d baskets, and the cluster changes of %d updates", ErrWouldDiscard, baskets, updates)
		}
	}
	if err := c.checkCrowdSettings(ctx, tx, before); err != nil {
		return err
	}
	return tx.SaveSettings(ctx)
}

// clockChooser returns a function that is given the time of each imported row. At the first, it
// puts an empty or replaced graph on the events clock, so that a later update cannot expire the
// history that is being studied.
func clockChooser(tx *store.Tx, options ImportOptions) func(at time.Time) {
	undecided := !options.KeepClock && (options.Replace || tx.Vertices == 0 && tx.NewestEvent == nil)
	return func(at time.Time) {
		if undecided && !at.IsZero() {
			tx.Settings.Clock, undecided = EventClock, false
		}
	}
}
