package store

import (
	"context"
	dbsql "database/sql"
	"encoding/json"
	"iter"
	"time"

	"github.com/jackc/pgx/v5/pgtype/zeronull"
)

// An Op is a kind of change, as the queue names it. Each feature declares its own, and the SQL
// function change_kind says which feature's update takes it.
type Op string

// A Change is a row of the queue. Its op says what the other fields mean.
type Change struct {
	Op     Op        `json:"op"`
	Source string    `json:"source"`
	Target string    `json:"target,omitzero"`
	Weight float64   `json:"weight"`
	Items  []string  `json:"items,omitzero"`
	Body   string    `json:"body,omitzero"`
	At     time.Time `json:"at,omitzero"`
	// Live says that a change without a time is dated when it is queued. Otherwise such a change gets the
	// schema's time at the update.
	Live bool `json:"live,omitzero"`
}

// A Queue takes changes. It uses only the public table, so it works on a later release's schema.
type Queue interface {
	Add(ctx context.Context, change Change) error
	// AddAll adds all of the changes, or after an error none.
	AddAll(ctx context.Context, changes iter.Seq2[Change, error]) error
}

// QueueOf returns the queue as a pool or a transaction of pgx reaches it.
func QueueOf(r Runner) Queue { return pgxQueue{r} }

type pgxQueue struct{ Runner }

func (c Change) values() []any {
	return []any{string(c.Op), c.Source, zeronull.Text(c.Target), c.Weight, c.Items, zeronull.Text(c.Body), zeronull.Timestamptz(c.At)}
}

func (q pgxQueue) Add(ctx context.Context, change Change) error {
	return Exec(ctx, q, queries.Enqueue, append(change.values(), change.Live)...)
}

func (q pgxQueue) AddAll(ctx context.Context, changes iter.Seq2[Change, error]) error {
	return Copy(ctx, q, "delta", "op source target weight items body at", changes, func(c Change) []any {
		if c.Live && c.At.IsZero() {
			c.At = time.Now() // COPY cannot call the server's now()
		}
		return c.values()
	})
}

// An Execer is a transaction of database/sql, or whatever else runs its statements.
type Execer interface {
	ExecContext(ctx context.Context, query string, args ...any) (dbsql.Result, error)
}

// QueueThrough returns the queue as database/sql reaches it.
func QueueThrough(db *DB, tx Execer) Queue { return sqlQueue{db.schema, tx} }

// An sqlQueue sends changes as one value of JSON, since database/sql has neither arrays nor COPY.
type sqlQueue struct {
	schema
	tx Execer
}

func (q sqlQueue) Add(ctx context.Context, change Change) error {
	return q.AddAll(ctx, func(yield func(Change, error) bool) { yield(change, nil) })
}

func (q sqlQueue) AddAll(ctx context.Context, changes iter.Seq2[Change, error]) error {
	all := []Change{}
	for change, err := range changes {
		if err != nil {
			return err
		}
		change.At = change.At.UTC().Truncate(time.Microsecond) // as pgx would; the server would round
		all = append(all, change)
	}
	data, err := json.Marshal(all)
	if err != nil {
		return err
	}
	_, err = q.tx.ExecContext(ctx, q.SQL(queries.EnqueueJSON), data)
	return explain(q.name, err)
}

// ClearQueue deletes all changes that wait or were set aside.
func ClearQueue(ctx context.Context, tx *Tx) error { return Exec(ctx, tx, queries.ClearQueue) }

// VacuumQueue frees the rows of a long queue that an update has taken. Until then, each update has
// to step over them.
func VacuumQueue(ctx context.Context, db *DB) error {
	_, err := db.pool.Exec(ctx, db.SQL(queries.VacuumQueue)) // VACUUM cannot run in the transaction that Use may begin
	return err
}
