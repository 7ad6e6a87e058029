package followstore

import (
	"context"

	"github.com/rrwd/rrwd/sql"
	"github.com/rrwd/rrwd/store"
)

// A reader runs statements on the user's tables, under the settings that those need.
type reader struct{ tx *store.Tx }

// read runs work that scans the table and writes nothing. The table is locked only meanwhile.
func (r reader) read(ctx context.Context, work func() error) error {
	if err := r.enter(ctx, true, work); err != nil {
		return err
	}
	return store.Exec(ctx, r.tx, queries.FollowRollBack)
}

// count reads a query that gives one number.
func (r reader) count(ctx context.Context, query sql.Query) (n int64, err error) {
	err = r.read(ctx, func() error {
		_, err := store.Scan(ctx, r.tx, query, nil, &n)
		return err
	})
	return n, err
}

// write runs statements with plans that scan the table, or else look keys up. Their locks stay.
func (r reader) write(ctx context.Context, scan bool, statements sql.Query) error {
	if err := r.enter(ctx, scan, func() error { return store.Exec(ctx, r.tx, statements) }); err != nil {
		return err
	}
	if err := store.Exec(ctx, r.tx, queries.FollowKeep+"\n"+queries.FollowLeave); err != nil {
		return err
	}
	return r.tx.Retune(ctx)
}

// enter runs work after a savepoint, and goes back to that if it fails.
func (r reader) enter(ctx context.Context, scan bool, work func() error) error {
	prepare := queries.FollowSavepoint + "\n" + queries.FollowEnter
	if scan {
		prepare += "\n" + queries.FollowScan
	}
	if err := store.Exec(ctx, r.tx, prepare); err != nil {
		return err
	}
	err := work()
	if err != nil {
		_ = store.Exec(ctx, r.tx, queries.FollowRollBack) // if this fails too, so does the next statement
	}
	return err
}
