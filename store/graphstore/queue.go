package graphstore

import (
	"context"
	"encoding/binary"
	"math"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/store"
)

// These are the changes of the graph. A change of a vertex has no target. For a basket, the source is its
// id.
const (
	SetEdge       store.Op = "set_edge"
	IncrementEdge store.Op = "increment_edge"
	RemoveEdge    store.Op = "remove_edge"
	AddVertex     store.Op = "add_vertex"
	RemoveVertex  store.Op = "remove_vertex"
	AddBasket     store.Op = "add_basket"
	RemoveBasket  store.Op = "remove_basket"
)

// FromHashtags is the body of a queued basket that was made of a message's hashtags.
const FromHashtags = "hashtags"

// Refused lists the changes that a graph with some kind of input does not take.
func Refused(input store.InputKind) []store.Op {
	switch input {
	case store.EdgeInput:
		return []store.Op{AddBasket, RemoveBasket}
	case store.BasketInput:
		return []store.Op{SetEdge, IncrementEdge, RemoveEdge}
	}
	return nil
}

func opNames(ops []store.Op) []string {
	names := make([]string, len(ops))
	for i, op := range ops {
		names[i] = string(op)
	}
	return names
}

// SetInput fixes what the graph is made from. From the commit on, the queue refuses the other kind.
func SetInput(tx *store.Tx, input store.InputKind) error {
	return tx.WriteQuery(0, queries.SetInputKind, string(input), opNames(Refused(input)))
}

// TakeQueue removes the graph's changes that are committed by now, and calls use with each in queue order.
// queuedAt is zero unless the change adds a basket.
func TakeQueue(ctx context.Context, tx *store.Tx, use func(change store.Change, queuedAt time.Time)) error {
	if err := store.Exec(ctx, tx, queries.Savepoint); err != nil {
		return err
	}
	var types *pgtype.Map
	var scanErr error
	err := tx.EachRaw(ctx, store.OwnWrites, queries.TakeQueue, nil, func(row [][]byte) {
		weight := math.Float64frombits(binary.BigEndian.Uint64(row[3]))
		change := store.Change{Op: store.Op(row[0]), Source: string(row[1]), Target: string(row[2]), Weight: weight, Body: string(row[7])}
		if change.Op != AddBasket {
			use(change, time.Time{})
			return
		}
		if types == nil {
			types = pgtype.NewMap()
		}
		var items []string
		var at, queuedAt pgtype.Timestamptz
		scanErr = fault.First(scanErr,
			types.Scan(pgtype.TextArrayOID, pgx.BinaryFormatCode, row[4], &items),
			types.Scan(pgtype.TimestamptzOID, pgx.BinaryFormatCode, row[5], &at),
			types.Scan(pgtype.TimestamptzOID, pgx.BinaryFormatCode, row[6], &queuedAt))
		change.Items, change.At = items, at.Time
		use(change, queuedAt.Time)
	})
	return fault.First(err, scanErr)
}

// DropQueue removes the graph's changes that are committed by now, without reading them.
func DropQueue(ctx context.Context, tx *store.Tx) error {
	return store.Exec(ctx, tx, queries.DropQueue)
}

// Reject undoes everything since [TakeQueue], and then moves the queued changes that are of one of
// the kinds, or name one of the keys, to the rejected table. It returns their number.
func Reject(ctx context.Context, tx *store.Tx, ops []store.Op, keys []string, reason string) (int64, error) {
	if err := store.Exec(ctx, tx, queries.PutQueueBack); err != nil {
		return 0, err
	}
	return store.One(ctx, tx, pgx.RowTo[int64], queries.Reject, opNames(ops), keys, reason)
}

// CountQueuedImport counts the queued rows whose body marks them as those of one import: the edges
// with a weight, their repeats, the self-loops, and the edges without a weight.
func CountQueuedImport(ctx context.Context, tx *store.Tx, body string, lastDecides, directed bool) (edges, repeats, selfLoops, weightless int64, err error) {
	_, err = store.Scan(ctx, tx, queries.CountQueuedImport, []any{body, lastDecides, directed}, &edges, &repeats, &selfLoops, &weightless)
	return edges, repeats, selfLoops, weightless, err
}
