package store

import (
	"cmp"
	"context"
	"encoding/binary"
	"iter"
	"math"

	"github.com/jackc/pgx/v5"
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
)

// A Change is a row of the queue. A change of a vertex has only a Source.
type Change struct {
	Op             Op
	Source, Target string
	Weight         float64
}

// Enqueue queues a change through the public function for its kind, which takes args.
func (s *Store) Enqueue(ctx context.Context, op Op, args ...any) error {
	_, err := s.db.Exec(ctx, s.queries[string(op)], args...)
	return s.explain(err)
}

// EnqueueEdges queues one kind of change for many edges, all of them or none.
func (s *Store) EnqueueEdges(ctx context.Context, op Op, edges iter.Seq2[Edge, error]) error {
	return s.explain(copyEdges(ctx, s.db, pgx.Identifier{s.schema, "delta"}, "op", edges, func() any { return string(op) }))
}

// copyEdges copies edges into a table, with the value of one more column.
func copyEdges(ctx context.Context, db querier, table pgx.Identifier, column string, edges iter.Seq2[Edge, error], value func() any) error {
	next, stop := iter.Pull2(edges)
	defer stop()
	var failed error // pgx passes on only its text
	_, err := db.CopyFrom(ctx, table, []string{"source", "target", "weight", column}, pgx.CopyFromFunc(func() ([]any, error) {
		edge, err, more := next()
		if failed = err; !more || err != nil {
			return nil, err
		}
		return []any{edge.Source, edge.Target, edge.Weight, value()}, nil
	}))
	return cmp.Or(failed, err)
}

// ImportCounts says what became of the rows of an import. Each is in one of the last four counts.
type ImportCounts struct {
	Rows       int64 `json:"rows"`
	Edges      int64 `json:"edges"`      // distinct pairs with a weight
	Repeats    int64 `json:"repeats"`    // further rows for a pair
	SelfLoops  int64 `json:"self_loops"` // which add only their vertex
	Weightless int64 `json:"weightless"` // distinct pairs with weight 0, which means no edge
}

// EnqueueTotals queues one change for each distinct edge, whose weight is the sum, the max or the
// last of its rows.
func (t *Tx) EnqueueTotals(ctx context.Context, op Op, repeats string, edges iter.Seq2[Edge, error]) (c ImportCounts, err error) {
	if _, err := t.exec(ctx, "create_import_rows"); err != nil {
		return c, err
	}
	err = copyEdges(ctx, t.tx, pgx.Identifier{"pg_temp", "import_rows"}, "position", edges, func() any {
		c.Rows++
		return c.Rows
	})
	if err != nil {
		return c, err
	}
	err = t.tx.QueryRow(ctx, t.store.queries["enqueue_totals"], string(op), repeats, t.Settings.Directed).
		Scan(&c.Edges, &c.Repeats, &c.SelfLoops, &c.Weightless)
	return c, err
}

// TakeQueue removes the changes that are committed by now, and calls use with each in queue order.
func (t *Tx) TakeQueue(ctx context.Context, use func(Change)) error {
	if _, err := t.exec(ctx, "savepoint"); err != nil {
		return err
	}
	return t.each(ctx, ownWrites, t.store.queries["take_queue"], nil, func(row [][]byte) {
		use(Change{Op(row[0]), string(row[1]), string(row[2]), math.Float64frombits(binary.BigEndian.Uint64(row[3]))})
	})
}

// RejectKeys undoes everything since [Tx.TakeQueue], and then moves the queued changes that name
// one of the keys to the rejected table. It returns their number.
func (t *Tx) RejectKeys(ctx context.Context, keys []string, reason string) (int64, error) {
	if _, err := t.exec(ctx, "put_queue_back"); err != nil {
		return 0, err
	}
	return t.exec(ctx, "reject", keys, reason)
}

// VacuumQueue frees the rows of a long queue that an update has taken. Until then, each update has
// to step over them.
func (s *Store) VacuumQueue(ctx context.Context) error {
	_, err := s.pool.Exec(ctx, s.queries["vacuum_queue"])
	return err
}
