package store

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
)

// ErrSuperseded is why a rebuild stops when the settings that called for it are being changed again.
var ErrSuperseded = errors.New("the settings are being changed again")

// WatchForSupersession calls cancel as soon as a transaction waits [Urgently], until stop is called.
func (db *DB) WatchForSupersession(ctx context.Context, cancel context.CancelCauseFunc) (stop func()) {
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
			// If this query fails, the rebuild just goes on.
			if waits, _ := One(ctx, cmp.Or(db.watchVia, db), pgx.RowTo[bool], queries.IsSuperseded, db.name); waits {
				cancel(ErrSuperseded)
			}
		}
	})
	return func() {
		end()
		watcher.Wait()
	}
}

// WatchThrough makes [DB.WatchForSupersession] use the connections of another DB. A DB with only one
// connection needs that, since the rebuild holds it.
func (db *DB) WatchThrough(other *DB) { db.watchVia = other }
