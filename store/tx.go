package store

import (
	"context"
	"sync"

	"github.com/jackc/pgx/v5"
)

// State is the one row that says what the schema holds.
type State struct {
	Settings Settings
	Built    *Settings // what the stored walks follow; nil before the first update
	Vertices int64
	Edges    int64
}

// A Tx is the one transaction of an update or a check. Many goroutines may use it, and they take
// turns on its connection.
type Tx struct {
	State
	// WriteBehind is the bytes that may wait to be written.
	WriteBehind int

	store   *Store
	ctx     context.Context // of the whole transaction, for the writes in the background
	audit   bool
	writes  writeQueue
	readers readers

	mu          sync.Mutex
	tx          pgx.Tx
	differences map[Table]int64
}

// Update calls work with the schema's lock held, and commits if it succeeds. Unless it may wait
// for the lock, it returns [ErrBusy] while another holds it.
func (s *Store) Update(ctx context.Context, wait bool, work func(*Tx) error) error {
	lock := "try_lock"
	if wait {
		lock = "lock"
	}
	// Each statement must see what the last holder of the lock committed, whatever the default is.
	return s.transact(ctx, &Tx{}, "BEGIN ISOLATION LEVEL READ COMMITTED;", lock, work)
}

// Audit calls work on a snapshot, without the lock. Nothing is written: it returns, for each
// table, the number of rows that work would have changed.
func (s *Store) Audit(ctx context.Context, work func(*Tx) error) (map[Table]int64, error) {
	tx := &Tx{audit: true, differences: make(map[Table]int64)}
	err := s.transact(ctx, tx, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;", "version", work)
	return tx.differences, err
}

func (s *Store) transact(ctx context.Context, t *Tx, begin, versionQuery string, work func(*Tx) error) error {
	options := pgx.TxOptions{BeginQuery: begin + "\n" + s.queries["tune"]}
	return pgx.BeginTxFunc(ctx, s.pool, options, func(tx pgx.Tx) error {
		t.store, t.ctx, t.tx, t.writes.changed.L = s, ctx, tx, &t.writes.mu
		var version int
		if err := tx.QueryRow(ctx, s.queries[versionQuery]).Scan(&version); sqlState(err) == lockNotAvailable {
			return ErrBusy
		} else if err != nil {
			return s.explain(err)
		}
		if err := s.checkVersion(version); err != nil {
			return err
		}
		if err := tx.QueryRow(ctx, s.queries["state"]).Scan(&t.Settings, &t.Built, &t.Vertices, &t.Edges); err != nil {
			return err
		}
		defer t.readers.close(ctx)
		return t.writes.finish(work(t))
	})
}

func (t *Tx) exec(ctx context.Context, name string, args ...any) (rows int64, err error) {
	if err := t.Flush(); err != nil {
		return 0, err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	tag, err := t.tx.Exec(ctx, t.store.queries[name], args...)
	return tag.RowsAffected(), err
}

// Finish records that the tables now follow the settings, and the counts in the [State].
func (t *Tx) Finish(ctx context.Context) error {
	_, err := t.exec(ctx, "finish_update", t.Vertices, t.Edges)
	return err
}

// Analyze renews the planner's statistics, so that queries right after a build get good plans.
func (t *Tx) Analyze(ctx context.Context) error {
	_, err := t.exec(ctx, "analyze")
	return err
}

// SaveSettings stores the settings in the [State].
func (t *Tx) SaveSettings(ctx context.Context) error {
	_, err := t.exec(ctx, "set_settings", t.Settings)
	return err
}

// Clear deletes everything but the settings. TRUNCATE would be faster, but would show empty tables
// to readers whose snapshots are older.
func (t *Tx) Clear(ctx context.Context) error {
	_, err := t.exec(ctx, "clear")
	return err
}
