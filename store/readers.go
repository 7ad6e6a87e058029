package store

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/sql"
)

// readers are further connections of an update. They read rows that it has not written yet, which
// its lock keeps as they are, so that its own connection can spend its time on writes.
type readers struct {
	idle    chan pgx.Tx
	open    atomic.Int32
	opening sync.WaitGroup
	cancel  context.CancelFunc
}

// OpenReaders asks the pool for n more connections. The update uses those that it gets, from when
// it gets them, and never waits for one. They read only the given tables. It may be called once.
func (t *Tx) OpenReaders(n int, tables []string) {
	if t.ReadOnly { // they would not share its snapshot
		return
	}
	if t.db.crowded {
		return
	}
	ctx, cancel := context.WithCancel(t.ctx)
	r := &t.readers
	r.idle, r.cancel = make(chan pgx.Tx, n), cancel
	begin := "BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY;\n" + tuning
	for _, table := range tables {
		begin += "\n" + t.SQL(queries.LockForReading.On(table))
	}
	// Half of the pool stays with the application.
	for range min(n, int(t.db.pool.Stat().MaxConns())/2-1) {
		r.opening.Go(func() {
			tx, err := t.db.pool.BeginTx(ctx, pgx.TxOptions{BeginQuery: begin})
			if err != nil {
				return
			}
			if t.distributed && tuneShards(ctx, tx) != nil {
				_ = tx.Rollback(t.ctx)
				return
			}
			r.idle <- tx
			r.open.Add(1)
		})
	}
}

// CloseReaders gives the connections back, so that all later reads see this transaction's writes.
func (t *Tx) CloseReaders(ctx context.Context) {
	r := &t.readers
	if r.cancel == nil {
		return
	}
	r.cancel()
	r.opening.Wait()
	for range r.open.Swap(0) {
		_ = (<-r.idle).Rollback(ctx)
	}
}

// A Freshness says whether a read must see the transaction's own writes.
type Freshness bool

// The kinds of read.
const (
	Unwritten Freshness = false // its rows are ones that this transaction has not written
	OwnWrites Freshness = true  // it sees all that was written before the last [Tx.Flush]
)

// EachRaw calls use with the binary values of each result row, which are valid until it returns.
// Unlike the other ways to read, it does not wait for the writes in the background.
func (t *Tx) EachRaw(ctx context.Context, fresh Freshness, query sql.Query, args []any, use func(values [][]byte)) error {
	tx := t.tx
	if fresh == OwnWrites || t.readers.open.Load() == 0 {
		t.mu.Lock()
		defer t.mu.Unlock()
	} else {
		tx = <-t.readers.idle
		defer func() { t.readers.idle <- tx }()
	}
	// The mode is set so that values are binary even if the caller's pool prefers text.
	mode := pgx.QueryExecModeCacheDescribe
	if t.db.prepares {
		mode = pgx.QueryExecModeCacheStatement
	}
	rows, _ := tx.Query(ctx, t.SQL(query), append([]any{mode}, args...)...)
	defer rows.Close()
	for rows.Next() {
		use(rows.RawValues())
	}
	return rows.Err()
}
