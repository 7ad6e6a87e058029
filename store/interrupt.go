package store

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"
)

// ErrSuperseded is why a rebuild stops when the settings that called for it are being changed again.
var ErrSuperseded = errors.New("the settings are being changed again")

// Supersede is [Store.Update] for a change of settings that makes a running rebuild pointless.
// While it waits for the lock, [Store.WatchForSupersession] sees it.
func (s *Store) Supersede(ctx context.Context, work func(*Tx) error) error {
	return s.update(ctx, &Tx{supersedes: true}, true, work)
}

// WatchForSupersession calls cancel as soon as a call of [Store.Supersede] waits, until stop is called.
func (s *Store) WatchForSupersession(ctx context.Context, cancel context.CancelCauseFunc) (stop func()) {
	const interval = 250 * time.Millisecond
	ctx, end := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for ticks := time.Tick(interval); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
			// A look that fails only lets the rebuild run on.
			var waits bool
			if cmp.Or(s.lookout, s).db.QueryRow(ctx, s.queries["is_superseded"], s.schema).Scan(&waits) == nil && waits {
				cancel(ErrSuperseded)
			}
		}
	})
	return func() {
		end()
		watcher.Wait()
	}
}

// WatchThrough makes [Store.WatchForSupersession] use the connections of another store, for one
// whose only connection the rebuild holds.
func (s *Store) WatchThrough(other *Store) { s.lookout = other }
