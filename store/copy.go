package store

import (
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
