package store

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/migrations"
	"github.com/rrwd/rrwd/sql"
)

// Work is the body of a transaction. It is given the schema's state as of the start.
type Work func(*Tx, State) error

// A Wait says what a transaction does while another holds the schema's lock.
type Wait int

// The ways to wait.
const (
	NoWait    Wait = iota // it fails with ErrBusy
	Patiently             // it waits its turn
	Urgently              // it waits, and [DB.WatchForSupersession] tells a running rebuild to stop
)

// Update calls work with the schema's lock held, and commits if it succeeds.
func (db *DB) Update(ctx context.Context, wait Wait, work Work) error {
	return db.locked(ctx, wait, false, work)
}

// Read calls work on a snapshot, without the lock. The state has the settings as of the last
// update, so that one that is pending changes no read.
func (db *DB) Read(ctx context.Context, work Work) error {
	return db.transact(ctx, &Tx{ReadOnly: true}, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;", queries.Version, work)
}

// ReadWhole is [DB.Read] for work that needs all tables to agree. Shards have no common snapshot,
// so on a distributed schema it takes the lock instead.
func (db *DB) ReadWhole(ctx context.Context, work Work) error {
	distributed, err := IsDistributed(ctx, db)
	if err != nil {
		return err
	}
	if distributed {
		return db.locked(ctx, Patiently, true, work)
	}
	return db.Read(ctx, work)
}

func (db *DB) locked(ctx context.Context, wait Wait, readOnly bool, work Work) error {
	// Each statement must see what the last holder of the lock committed, whatever the default is.
	begin, lock := "BEGIN ISOLATION LEVEL READ COMMITTED;", queries.Lock
	if wait == NoWait {
		lock = queries.TryLock
	}
	return withRecovery(ctx, db, func() error {
		return db.transact(ctx, &Tx{ReadOnly: readOnly, locks: true, supersedes: wait == Urgently}, begin, lock, work)
	})
}

// tuning is the settings of a transaction that reads or writes packed tables.
var tuning = string(queries.StandardSettings + "\n" + queries.Tune)

// transact runs work after a query that reads the schema's version, and may lock it.
func (db *DB) transact(ctx context.Context, t *Tx, begin string, version sql.Query, work Work) error {
	committing := false
	err := pgx.BeginTxFunc(ctx, retryingPool{db.pool}, pgx.TxOptions{BeginQuery: begin + "\n" + tuning}, func(tx pgx.Tx) error {
		t.schema, t.db, t.ctx, t.tx, t.writes.changed.L = db.schema, db, ctx, tx, &t.writes.mu
		state, err := enter(ctx, t, version)
		if err != nil {
			return err
		}
		defer t.CloseReaders(ctx)
		err = t.writes.finish(work(t, state))
		committing = err == nil && !t.ReadOnly && ctx.Err() == nil
		return err
	})
	if !committing {
		return explainPrivilege(err)
	}
	if err == nil && t.analyzeAfterCommit != "" {
		_, _ = db.pool.Exec(ctx, db.SQL(t.analyzeAfterCommit)) // the update stands either way, and autovacuum will follow
	}
	return commitError(err)
}

// enter checks that this program knows the schema's format, and reads its state.
func enter(ctx context.Context, t *Tx, versionQuery sql.Query) (State, error) {
	if t.supersedes {
		if err := Exec(ctx, t, queries.AnnounceSupersession, t.name); err != nil {
			return State{}, err
		}
	}
	version, err := One(ctx, t, pgx.RowTo[int], versionQuery)
	if SQLState(err) == LockNotAvailable {
		return State{}, fault.ErrBusy
	}
	if err != nil {
		return State{}, explain(t.name, err)
	}
	if err := checkVersion(t.name, version); err != nil {
		return State{}, err
	}
	state, err := ReadState(ctx, t)
	if err != nil {
		return State{}, err
	}
	if state.apiHash != migrations.APIHash {
		return State{}, fmt.Errorf("schema %q has other views and functions than this program: %w", t.name, fault.ErrNotMigrated)
	}
	if t.ReadOnly && state.Built != nil {
		state.Settings = *state.Built
	}
	if state.hasCitus {
		err = enterShards(ctx, t)
	}
	return state, err
}
