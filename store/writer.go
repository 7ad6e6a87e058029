package store

import (
	"cmp"
	"context"
	"sync"

	"github.com/jackc/pgx/v5"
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

// write queues a write of so many bytes, and waits while the queue is over its limit. It returns
// the error of any earlier write.
func (t *Tx) write(bytes int, run func(context.Context) error) error {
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
		return run(t.ctx)
	}})
	if len(q.pending) == 1 {
		go q.drain()
	}
	return nil
}

func (t *Tx) writeBatch(bytes int, batch *pgx.Batch) error {
	if batch.Len() == 0 {
		return nil
	}
	return t.write(bytes, func(ctx context.Context) error { return t.tx.SendBatch(ctx, batch).Close() })
}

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

// finish waits for the queued writes. With a cause, those that have not begun are dropped.
func (q *writeQueue) finish(cause error) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	// Once a write has failed the server refuses every read, which tells nothing new.
	if cause != nil && sqlState(cause) != failedTransaction {
		q.err = cause
	}
	for len(q.pending) > 0 {
		q.changed.Wait()
	}
	return cmp.Or(q.err, cause)
}

// Flush waits until later reads will see all writes so far.
func (t *Tx) Flush() error { return t.writes.finish(nil) }
