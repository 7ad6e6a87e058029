package store

import (
	"context"
	"iter"

	"github.com/jackc/pgx/v5"
)

// EnqueueKeys queues one kind of change that names only a key, for all of the keys or none.
func (s *Store) EnqueueKeys(ctx context.Context, op Op, keys iter.Seq2[string, error]) error {
	return s.explain(copyFrom(ctx, s.db, pgx.Identifier{s.schema, "delta"}, []string{"op", "source"}, keys,
		func(key string) []any { return []any{string(op), key} }))
}
