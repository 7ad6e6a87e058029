package store

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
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
// it gets them, and never waits for one. It may be called once.
func (t *Tx) OpenReaders(n int) {
	if t.audit { // they would not share its snapshot
		return
	}
	ctx, cancel := context.WithCancel(t.ctx)
	r := &t.readers
	r.idle, r.cancel = make(chan pgx.Tx, n), cancel
	begin := "BEGIN ISOLATION LEVEL READ COMMITTED READ ONLY;\n" + t.store.queries["tune"]
	for _, table := range packedTables {
		begin += "\n" + t.tableQuery("lock_for_reading", table)
	}
	// Half of the pool stays with the application.
	for range min(n, t.store.Connections()/2-1) {
		r.opening.Go(func() {
			tx, err := t.store.pool.BeginTx(ctx, pgx.TxOptions{BeginQuery: begin})
			if err != nil {
				return
			}
			if t.distributed && t.store.tuneShards(ctx, tx) != nil {
				_ = tx.Rollback(t.ctx)
				return
			}
			r.idle <- tx
			r.open.Add(1)
		})
	}
}

func (r *readers) close(ctx context.Context) {
	if r.cancel == nil {
		return
	}
	r.cancel()
	r.opening.Wait()
	for range r.open.Load() {
		_ = (<-r.idle).Rollback(ctx)
	}
}

// A freshness says whether a read must see the transaction's own writes.
type freshness bool

const (
	unwritten freshness = false
	ownWrites freshness = true
)

// each calls use with the raw values of each result row, which are valid until it returns.
func (t *Tx) each(ctx context.Context, fresh freshness, query string, args []any, use func(values [][]byte)) error {
	tx := t.tx
	if fresh == ownWrites || t.readers.open.Load() == 0 {
		t.mu.Lock()
		defer t.mu.Unlock()
	} else {
		tx = <-t.readers.idle
		defer func() { t.readers.idle <- tx }()
	}
	// The mode is set so that values are binary even if the caller's pool prefers text.
	mode := pgx.QueryExecModeCacheDescribe
	if t.store.prepares {
		mode = pgx.QueryExecModeCacheStatement
	}
	rows, _ := tx.Query(ctx, query, append([]any{mode}, args...)...)
	defer rows.Close()
	for rows.Next() {
		use(rows.RawValues())
	}
	return rows.Err()
}
