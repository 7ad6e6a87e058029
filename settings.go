package rrwd

import (
	"context"
	"errors"
	"fmt"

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
// at the next update, which rebuilds if it has to. If such a rebuild is running, a further change
// of the walks stops it; change is then called twice, first on a copy.
func (c *Client) ChangeSettings(ctx context.Context, change func(*Settings) error) error {
	work := func(tx *store.Tx) error { return c.changeSettings(ctx, tx, change, false) }
	err := c.store.Update(ctx, false, work)
	if !errors.Is(err, ErrBusy) || !c.wait {
		return err
	}
	status, err := c.Status(ctx)
	if err != nil {
		return err
	}
	if trial := status.Settings; change != nil && change(&trial) == nil && trial.Validate() == nil && !store.SameWalks(trial, status.Settings) {
		return c.store.Supersede(ctx, work)
	}
	return c.store.Update(ctx, true, work)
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
	if tx.Settings.Clock != before.Clock {
		tx.Settings.AutoClock = false
	}
	if tx.Settings.Directed != before.Directed && tx.Edges > 0 && !replacing {
		return fmt.Errorf("%w: directed is fixed once there are edges; clear or replace the graph to change it", ErrInvalid)
	}
	if !replacing {
		if err := checkFollowedAge(ctx, tx, before); err != nil {
			return err
		}
	}
	if !c.discard && !replacing && tx.Built != nil {
		baskets, updates, err := tx.WouldDiscard(ctx, before)
		if err != nil {
			return err
		}
		if baskets+updates > 0 {
			return fmt.Errorf("%w: %d baskets, and the cluster changes of %d updates", ErrWouldDiscard, baskets, updates)
		}
		if err := checkGrowth(tx.State, before); err != nil {
			return err
		}
	}
	if err := c.checkCrowdSettings(ctx, tx, before); err != nil {
		return err
	}
	return tx.SaveSettings(ctx)
}

// checkGrowth refuses settings under which a graph would take several times its room, unless that
// would still be little.
func checkGrowth(state store.State, before Settings) error {
	const factor, little = 2, 256 << 20
	size := func(s Settings) int64 {
		const edgeBytes, walkBytes = 36, 160 // about, on disk
		edges := state.Edges * edgeBytes
		if s.Similarity == ByCosine {
			edges *= 2
		}
		return edges + state.Vertices*int64(s.Walks)*walkBytes
	}
	stored, wanted := size(*state.Built), size(state.Settings)
	if wanted > max(size(before), factor*stored, little) {
		return fmt.Errorf("%w: from about %d MiB to about %d MiB, and the rebuild needs scratch space besides", ErrWouldGrow, stored>>20, wanted>>20)
	}
	return nil
}
