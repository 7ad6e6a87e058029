package store

import (
	"context"
	"errors"
	"sync"

	"github.com/jackc/pgx/v5"
)

// A Tx is the one transaction of an update or a check. Many goroutines may use it, and they take
// turns on its connection.
type Tx struct {
	State
	// WriteBehind is the bytes that may wait to be written.
	WriteBehind int

	store   *Store
	ctx     context.Context // of the whole transaction, for the writes in the background
	audit   bool
	locking bool
	// supersedes asks a running rebuild to stop, before waiting for its lock.
	supersedes bool
	writes     writeQueue
	readers    readers
	emptied    []Table

	hasCitus     bool // the database has the extension
	distributed  bool
	analyzeLater bool

	mu          sync.Mutex
	tx          pgx.Tx
	differences map[Table]int64
}

// Update calls work with the schema's lock held, and commits if it succeeds. Unless it may wait
// for the lock, it returns [ErrBusy] while another holds it.
func (s *Store) Update(ctx context.Context, wait bool, work func(*Tx) error) error {
	return s.update(ctx, &Tx{}, wait, work)
}

func (s *Store) update(ctx context.Context, t *Tx, wait bool, work func(*Tx) error) error {
	err := s.settled(ctx, func() error { return s.locked(ctx, t, wait, work) })
	if err == nil && t.analyzeLater {
		_, _ = s.pool.Exec(ctx, s.queries["analyze"]) // the update stands either way, and autovacuum will follow
	}
	return err
}

func (s *Store) locked(ctx context.Context, t *Tx, wait bool, work func(*Tx) error) error {
	lock := "try_lock"
	if wait {
		lock = "lock"
	}
	t.locking = true
	// Each statement must see what the last holder of the lock committed, whatever the default is.
	return s.transact(ctx, t, "BEGIN ISOLATION LEVEL READ COMMITTED;", lock, work)
}

// Read calls work on a snapshot, without the lock. It must not write.
func (s *Store) Read(ctx context.Context, work func(*Tx) error) error {
	return s.snapshot(ctx, &Tx{audit: true}, work)
}

func (s *Store) snapshot(ctx context.Context, t *Tx, work func(*Tx) error) error {
	return s.transact(ctx, t, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;", "version", work)
}

// Audit is [Store.Read] for work that would write: it returns, for each table, the number of rows
// that work would have changed. Shards have no common snapshot, so on a distributed schema it does
// take the lock.
func (s *Store) Audit(ctx context.Context, work func(*Tx) error) (map[Table]int64, error) {
	tx := &Tx{audit: true, differences: make(map[Table]int64)}
	distributed, err := s.isDistributed(ctx)
	switch {
	case distributed:
		err = s.settled(ctx, func() error { return s.locked(ctx, tx, true, work) })
	case err == nil:
		err = s.snapshot(ctx, tx, work)
	}
	return tx.differences, err
}

func (s *Store) transact(ctx context.Context, t *Tx, begin, versionQuery string, work func(*Tx) error) error {
	options := pgx.TxOptions{BeginQuery: begin + "\n" + s.queries["tune"]}
	committing := false
	err := pgx.BeginTxFunc(ctx, patientPool{s.pool}, options, func(tx pgx.Tx) error {
		t.store, t.ctx, t.tx, t.writes.changed.L = s, ctx, tx, &t.writes.mu
		if t.supersedes {
			if _, err := t.exec(ctx, "announce_supersession", s.schema); err != nil {
				return err
			}
		}
		var version int
		if err := tx.QueryRow(ctx, s.queries[versionQuery]).Scan(&version); sqlState(err) == lockNotAvailable {
			return ErrBusy
		} else if err != nil {
			return s.explain(err)
		}
		if err := s.checkVersion(version); err != nil {
			return err
		}
		if err := t.readState(ctx); err != nil {
			return err
		}
		if t.audit && t.Built != nil {
			t.Settings = *t.Built // a setting changes no read until an update has applied it
		}
		if t.hasCitus {
			if err := t.enterShards(ctx); err != nil {
				return err
			}
		}
		defer t.readers.close(ctx)
		err := t.writes.finish(work(t))
		committing = err == nil && !t.audit && ctx.Err() == nil
		return err
	})
	if committing {
		return commitError(err)
	}
	return explainPrivilege(err)
}

// alone gives work the connection, after all writes so far.
func (t *Tx) alone(work func() error) error {
	if err := t.Flush(); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return work()
}

func (t *Tx) exec(ctx context.Context, name string, args ...any) (rows int64, err error) {
	err = t.alone(func() error {
		tag, err := t.tx.Exec(ctx, t.store.queries[name], args...)
		rows = tag.RowsAffected()
		return err
	})
	return rows, err
}

func (t *Tx) queryRow(ctx context.Context, name string, args []any, into ...any) (found bool, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	err = t.tx.QueryRow(ctx, t.store.queries[name], args...).Scan(into...)
	if errors.Is(err, pgx.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}

// ReadOwnWrites makes all later reads see the tables as this transaction has built them.
func (t *Tx) ReadOwnWrites(ctx context.Context) error {
	t.readers.close(ctx) // other connections cannot see them
	t.readers.open.Store(0)
	t.emptied = nil
	t.Built = new(t.Settings) // reads unpack by its seed, and without it take the tables for empty
	return t.Flush()
}

// differ notes the rows that an audit would have written.
func (t *Tx) differ(table Table, rows int) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if rows > 0 {
		t.differences[table] += int64(rows)
	}
	return nil
}

// Analyze renews the planner's statistics, so that queries right after a build get good plans.
func (t *Tx) Analyze(ctx context.Context) error {
	if t.distributed { // Citus refuses it in a transaction that has touched the keys
		t.analyzeLater = true
		return nil
	}
	_, err := t.exec(ctx, "analyze")
	return err
}

// Clear deletes everything but the settings. TRUNCATE would be faster, but would show empty tables
// to readers whose snapshots are older.
func (t *Tx) Clear(ctx context.Context) error {
	if _, err := t.exec(ctx, "clear_queue"); err != nil {
		return err
	}
	if err := t.ClearCrowds(ctx, true); err != nil {
		return err
	}
	t.RestartClock(false)
	return t.SaveSettings(ctx)
}

// Empty deletes all rows of some packed tables. Later reads find none.
func (t *Tx) Empty(tables ...Table) error {
	var batch pgx.Batch
	for _, table := range tables {
		batch.Queue(t.tableQuery("delete_all_rows", table))
		t.emptied = append(t.emptied, table)
	}
	return t.writeBatch(0, &batch)
}
