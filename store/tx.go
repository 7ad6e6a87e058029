package store

import (
	"context"
	"sync"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/sql"
)

// A Tx is the one transaction of an update or of a long read. Many goroutines may use it, and each
// method gives its caller a turn on the connection.
type Tx struct {
	schema
	// ReadOnly says that the work must not write.
	ReadOnly bool
	// WriteBehind is the most bytes of queued writes before [Tx.Write] makes its caller wait.
	WriteBehind int

	db                             *DB
	ctx                            context.Context // of the whole transaction, for the writes in the background
	locks, supersedes, distributed bool
	analyzeAfterCommit             sql.Query
	writes                         writeQueue
	readers                        readers

	mu sync.Mutex // guards the connection
	tx pgx.Tx
}

// Use gives work the connection to itself, after all writes so far.
func (t *Tx) Use(_ context.Context, work func(Conn) error) error {
	if err := t.Flush(); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	return work(t.tx)
}

// Analyze runs a query that renews the planner's statistics, so that reads right after a build get
// good plans. Citus refuses that in a transaction that has touched the keys, so there it runs afterwards.
func (t *Tx) Analyze(ctx context.Context, query sql.Query) error {
	if t.distributed {
		t.analyzeAfterCommit = query
		return nil
	}
	return Exec(ctx, t, query)
}

// Retune restores the planner's settings, after work that has changed them.
func (t *Tx) Retune(ctx context.Context) error {
	if err := Exec(ctx, t, sql.Query(tuning)); err != nil || !t.distributed {
		return err
	}
	return Exec(ctx, t, queries.TuneCoordinator)
}
