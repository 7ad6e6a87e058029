package store

import (
	"context"
	"iter"
	"strings"

	"github.com/jackc/pgx/v5"
)

// Infallible yields values where the writes take rows that may fail.
func Infallible[T any](values iter.Seq[T]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		values(func(value T) bool { return yield(value, nil) })
	}
}

// copyInto adds a row for each value to a table of the schema. Its caller holds the connection.
func copyInto[T any](ctx context.Context, t *Tx, table, columns string, values iter.Seq[T], row func(T) []any) error {
	return copyFrom(ctx, t.tx, pgx.Identifier{t.store.schema, table}, strings.Fields(columns), Infallible(values), row)
}
