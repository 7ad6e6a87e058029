package store

import (
	"cmp"
	"context"
	"iter"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/internal/seq"
)

// copyInto adds a row for each value to a table of the schema. Its caller holds the connection.
func copyInto[T any](ctx context.Context, t *Tx, table, columns string, values iter.Seq[T], row func(T) []any) error {
	return copyFrom(ctx, t.tx, pgx.Identifier{t.store.schema, table}, strings.Fields(columns), seq.Infallible(values), row)
}

// copyFrom copies a row for each of the values into a table.
func copyFrom[T any](ctx context.Context, db querier, table pgx.Identifier, columns []string,
	values iter.Seq2[T, error], row func(T) []any,
) error {
	next, stop := iter.Pull2(values)
	defer stop()
	var failed error // pgx passes on only its text
	_, err := db.CopyFrom(ctx, table, columns, pgx.CopyFromFunc(func() ([]any, error) {
		value, err, more := next()
		if failed = err; !more || err != nil {
			return nil, err
		}
		return row(value), nil
	}))
	return cmp.Or(failed, err)
}

// copyRows is copyInto for the bulk of a build, without a coroutine switch and a slice for each row.
func (t *Tx) copyRows(ctx context.Context, table Table, rows columns) error {
	values := make([]any, 3)
	_, err := t.tx.CopyFrom(ctx, pgx.Identifier{t.store.schema, string(table)}, []string{"vertex", "part", "data"},
		pgx.CopyFromSlice(len(rows.parts), func(i int) ([]any, error) {
			values[0], values[1], values[2] = rows.vertices[i], rows.parts[i], rows.data[i]
			return values, nil
		}))
	return err
}
