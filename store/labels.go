package store

import (
	"context"
	"iter"
)

// ClearLabels deletes every label.
func ClearLabels(ctx context.Context, tx *Tx) error { return Exec(ctx, tx, queries.ClearLabels) }

// CopyLabels sets labels in order. Each row is a key and its label.
func CopyLabels(ctx context.Context, tx *Tx, rows iter.Seq2[[]any, error]) error {
	return Copy(ctx, tx, "label_writes", "vertex label", rows, func(row []any) []any { return row })
}
