package store

import (
	"cmp"
	"context"
	"sync"

	"github.com/rrwd/rrwd/sql"
)

// A writeQueue runs the writes of a transaction in the background and in order, so that the server
// has work while rrwd computes, and the other way round.
type writeQueue struct {
	mu      sync.Mutex
	changed sync.Cond
	pending []queuedWrite // the first is running
	bytes   int
	err     error
}

type queuedWrite struct {
	bytes int
	run   func() error
}

// Write queues a write that holds so many bytes, and waits while the queue is over its limit. It
// returns the error of any earlier write. The write must use the runner that it is given.
func (t *Tx) Write(bytes int, run func(context.Context, Runner) error) error {
	q := &t.writes
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.bytes > t.WriteBehind {
		q.changed.Wait()
	}
	if q.err != nil {
		return q.err
	}
	q.bytes += bytes
	q.pending = append(q.pending, queuedWrite{bytes, func() error {
		t.mu.Lock()
		defer t.mu.Unlock()
		return run(t.ctx, heldConn{t.schema, t.tx})
	}})
	if len(q.pending) == 1 {
		go q.drain()
	}
	return nil
}

// WriteQuery is [Tx.Write] for one query.
func (t *Tx) WriteQuery(bytes int, query sql.Query, args ...any) error {
	return t.Write(bytes, func(ctx context.Context, r Runner) error { return Exec(ctx, r, query, args...) })
}

// A heldConn is the connection of a transaction while a write has its turn.
type heldConn struct {
	schema
	conn Conn
}

func (h heldConn) Use(_ context.Context, work func(Conn) error) error { return work(h.conn) }

func (q *writeQueue) drain() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.pending) > 0 {
		next := q.pending[0]
		if q.err == nil {
			q.mu.Unlock()
			err := next.run()
			q.mu.Lock()
			q.err = cmp.Or(q.err, err)
		}
		q.pending[0] = queuedWrite{}
		q.pending, q.bytes = q.pending[1:], q.bytes-next.bytes
		q.changed.Broadcast()
	}
}

// finish waits for the queued writes, and returns the error that ends the transaction, if any. If cause is
// not nil, the writes that have not begun are dropped.
func (q *writeQueue) finish(cause error) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	// Once a write has failed the server refuses every read, which tells nothing new.
	if cause != nil && SQLState(cause) != failedTransaction {
		q.err = cause
	}
	for len(q.pending) > 0 {
		q.changed.Wait()
	}
	return cmp.Or(q.err, cause)
}

// Flush waits until later reads will see all writes so far.
func (t *Tx) Flush() error { return t.writes.finish(nil) }
