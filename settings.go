package rrwd

import (
	"context"
	"fmt"

	"github.com/rrwd/rrwd/store"
)

// Settings are the options that live in a schema. [Session.Status] returns them.
type Settings = store.Settings

// DefaultSettings returns the settings of a new schema.
func DefaultSettings() Settings { return Settings{Walks: 10, Seed: 1, MinLevel: 5} }

// ChangeSettings lets change alter the settings, and stores them unless it fails. They take effect
// at the next update, which rebuilds if it has to.
func (c *Client) ChangeSettings(ctx context.Context, change func(*Settings) error) error {
	return c.store.Update(ctx, c.wait, func(tx *store.Tx) error { return changeSettings(ctx, tx, change, false) })
}

func changeSettings(ctx context.Context, tx *store.Tx, change func(*Settings) error, replacing bool) error {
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
	return tx.SaveSettings(ctx)
}
