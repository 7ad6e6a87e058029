package store

import (
	"cmp"
	"context"
	"encoding/binary"
	"iter"
	"math"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
)

// An Op is a kind of change, as the queue names it.
type Op string

// The kinds of change.
const (
	SetEdge       Op = "set_edge"
	IncrementEdge Op = "increment_edge"
	RemoveEdge    Op = "remove_edge"
	AddVertex     Op = "add_vertex"
	RemoveVertex  Op = "remove_vertex"
	AddBasket     Op = "add_basket"
	RemoveBasket  Op = "remove_basket"
)

// A Change is a row of the queue. A change of a vertex has only a Source.
type Change struct {
	Op             Op
	Source, Target string
	Weight         float64
	Items          []string  // of a basket, whose id is Source
	At             time.Time // zero for the time of the update
	QueuedAt       time.Time
	// Origin marks the changes that rrwd itself has queued: it is [FromHashtags], or for a row of a
	// queued import the rule for repeats, a space, and a name of that import.
	Origin string
}

// FromHashtags is the origin of a basket that was made of a message's hashtags.
const FromHashtags = "hashtags"

// Enqueue queues a change through the public function for its kind, which takes args.
func (s *Store) Enqueue(ctx context.Context, op Op, args ...any) error {
	_, err := s.db.Exec(ctx, s.queries[string(op)], args...)
	return s.explain(err)
}

// EnqueueEdges queues one kind of change for many edges, all of them or none.
func (s *Store) EnqueueEdges(ctx context.Context, op Op, edges iter.Seq2[Edge, error]) error {
	return s.explain(copyFrom(ctx, s.db, pgx.Identifier{s.schema, "delta"}, []string{"op", "source", "target", "weight"}, edges,
		func(e Edge) []any { return []any{string(op), e.Source, e.Target, e.Weight} }))
}

// EnqueueKeys queues one kind of change that names only a key, for all of the keys or none.
func (s *Store) EnqueueKeys(ctx context.Context, op Op, keys iter.Seq2[string, error]) error {
	return s.explain(copyFrom(ctx, s.db, pgx.Identifier{s.schema, "delta"}, []string{"op", "source"}, keys,
		func(key string) []any { return []any{string(op), key} }))
}

// TakeQueue removes the changes that are committed by now, and calls use with each in queue order.
func (t *Tx) TakeQueue(ctx context.Context, use func(Change)) error {
	if _, err := t.exec(ctx, "savepoint"); err != nil {
		return err
	}
	var failed error
	types := t.tx.Conn().TypeMap()
	err := t.each(ctx, ownWrites, t.store.queries["take_queue"], nil, func(row [][]byte) {
		c := Change{Op: Op(row[0]), Source: string(row[1]), Target: string(row[2]), Weight: math.Float64frombits(binary.BigEndian.Uint64(row[3]))}
		if c.Origin = string(row[7]); c.Op == AddBasket {
			var items []string
			var at, queuedAt pgtype.Timestamptz
			failed = cmp.Or(failed,
				types.Scan(pgtype.TextArrayOID, pgx.BinaryFormatCode, row[4], &items),
				types.Scan(pgtype.TimestamptzOID, pgx.BinaryFormatCode, row[5], &at),
				types.Scan(pgtype.TimestamptzOID, pgx.BinaryFormatCode, row[6], &queuedAt))
			c.Items, c.At, c.QueuedAt = items, at.Time, queuedAt.Time
		}
		use(c)
	})
	return cmp.Or(err, failed)
}

// Reject undoes everything since [Tx.TakeQueue], and then moves the queued changes that are of one
// of the kinds, or name one of the keys, to the rejected table. It returns their number.
func (t *Tx) Reject(ctx context.Context, ops []Op, keys []string, reason string) (int64, error) {
	if _, err := t.exec(ctx, "put_queue_back"); err != nil {
		return 0, err
	}
	return t.exec(ctx, "reject", opNames(ops), keys, reason)
}

// VacuumQueue frees the rows of a long queue that an update has taken. Until then, each update has
// to step over them.
func (s *Store) VacuumQueue(ctx context.Context) error {
	_, err := s.pool.Exec(ctx, s.queries["vacuum_queue"])
	return err
}
