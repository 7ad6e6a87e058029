package store

import "context"

// ClearLabels deletes every label.
func ClearLabels(ctx context.Context, tx *Tx) error { return Exec(ctx, tx, queries.ClearLabels) }
