package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// A StepCount says how often some walks go from one vertex straight to another.
type StepCount struct {
	From  string `json:"from"`
	To    string `json:"to"`
	Walks int    `json:"walks"`
}

// SearchVertices reads up to n keys that hold a text.
func (s *Store) SearchVertices(ctx context.Context, text string, n int) ([]string, error) {
	rows, _ := s.db.Query(ctx, s.queries["search_vertices"], text, n)
	keys, err := pgx.CollectRows(rows, pgx.RowTo[string])
	return keys, s.explain(err)
}

// StepsAmong counts the steps between some vertices, in the walks that start at them.
func (s *Store) StepsAmong(ctx context.Context, keys []string) ([]StepCount, error) {
	rows, _ := s.db.Query(ctx, s.queries["steps_among"], keys)
	steps, err := pgx.CollectRows(rows, pgx.RowToStructByPos[StepCount])
	return steps, s.explain(err)
}

// A LoggedUpdate is a row of the updates view.
type LoggedUpdate struct {
	ID      int64     `json:"update_id"`
	At      time.Time `json:"at"` // by the schema's clock
	Rebuild bool      `json:"rebuild"`
	Changes int64     `json:"changes"`
	Walks   int64     `json:"walks"`
}

// RecentUpdates reads the last n rows of the updates view.
func (s *Store) RecentUpdates(ctx context.Context, n int) ([]LoggedUpdate, error) {
	rows, _ := s.db.Query(ctx, s.queries["recent_updates"], n)
	updates, err := pgx.CollectRows(rows, pgx.RowToStructByPos[LoggedUpdate])
	return updates, s.explain(err)
}
