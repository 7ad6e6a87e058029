package store

import (
	"context"
	"time"
)

// UpdateIsDue reports whether there is work for an update, or the last one is older than maxAge. It
// takes no lock and writes nothing.
func (s *Store) UpdateIsDue(ctx context.Context, maxAge time.Duration) (due bool, err error) {
	err = s.db.QueryRow(ctx, s.queries["update_is_due"], maxAge).Scan(&due)
	return due, s.explain(err)
}
