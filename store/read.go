package store

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/jackc/pgx/v5"
)

// ErrUnknownVertex means that a key is no vertex as of the last update.
var ErrUnknownVertex = errors.New("unknown vertex")

// An Edge is a row of the edges view.
type Edge struct {
	Source string  `json:"source"`
	Target string  `json:"target"`
	Weight float64 `json:"weight"`
}

// A Walk is a row of the walks view.
type Walk struct {
	Start  string   `json:"start"`
	Number int      `json:"number"`
	Path   []string `json:"path"` // begins with Start
}

// A Member is a vertex in the cluster of another.
type Member struct {
	Key     string `json:"member"`
	Level   int    `json:"level"`   // the highest level at which it is still a member
	Support int    `json:"support"` // the number of walks that make it one
}

// A Membership is a row of the clusters view.
type Membership struct {
	Vertex string `json:"vertex"`
	Member
}

// Status is the row of the status view.
type Status struct {
	Vertices       int64      `json:"vertices"`
	Edges          int64      `json:"edges"` // an undirected edge counts once
	Queued         int64      `json:"queued"`
	Rejected       int64      `json:"rejected"`
	LastUpdateAt   *time.Time `json:"last_update_at"`   // nil before the first update
	OldestQueuedAt *time.Time `json:"oldest_queued_at"` // nil if nothing is queued
	Settings       Settings   `json:"settings"`
	Baskets        int64      `json:"baskets"`
	FedBy          Feed       `json:"fed_by"`
	UpdateID       int64      `json:"update_id"`     // of the last update that changed something
	ChangesSince   int64      `json:"changes_since"` // the feed has every change after this update
	NewestEvent    *time.Time `json:"newest_event"`  // nil if there has been none
	Following      string     `json:"following"`     // the table, or ""
	UnusableRows   int64      `json:"unusable_rows"` // of that table
	// Applied is the settings as of the last update, which all results follow.
	Applied Settings `json:"applied_settings"`
	// ClockHeld says that live events have come, but the clock stays at the end of the imported
	// history, since that would expire. Setting the clock to wall goes live.
	ClockHeld bool `json:"clock_held"`
	// LateBaskets and LateMessages count those that came too late for max_age and active_for.
	LateBaskets  int64 `json:"late_baskets"`
	LateMessages int64 `json:"late_messages"`
}

// Status reads the status view.
func (s *Store) Status(ctx context.Context) (Status, error) {
	rows, _ := s.db.Query(ctx, s.queries["status"])
	status, err := pgx.CollectExactlyOneRow(rows, pgx.RowToStructByPos[Status])
	return status, s.explain(err)
}

// SameCluster reads the cluster of a vertex at a level; nil means the setting's.
func (s *Store) SameCluster(ctx context.Context, key string, minLevel *int) ([]Member, error) {
	rows, _ := s.db.Query(ctx, s.queries["same_cluster"], key, minLevel)
	members, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (m Member, err error) {
		err = row.Scan(&m.Key, &m.Level, &m.Support)
		return m, err
	})
	switch {
	case err != nil:
		return nil, s.explain(err)
	case len(members) == 0:
		return nil, unknownVertex(key)
	case members[0].Key == "":
		return members[:0], nil
	}
	return members, nil
}

func unknownVertex(key string) error { return fmt.Errorf("%w %q", ErrUnknownVertex, key) }

// Vertices streams the vertices view.
func (s *Store) Vertices(ctx context.Context) iter.Seq2[string, error] {
	return stream(ctx, s, "vertices", pgx.RowTo[string])
}

// FirstVertices reads up to n keys that begin with a prefix.
func (s *Store) FirstVertices(ctx context.Context, prefix string, n int) ([]string, error) {
	rows, _ := s.db.Query(ctx, s.queries["first_vertices"], prefix, n)
	keys, err := pgx.CollectRows(rows, pgx.RowTo[string])
	return keys, s.explain(err)
}

// Edges streams the edges view.
func (s *Store) Edges(ctx context.Context) iter.Seq2[Edge, error] {
	return stream(ctx, s, "edges", pgx.RowToStructByPos[Edge])
}

// Walks streams the walks view.
func (s *Store) Walks(ctx context.Context) iter.Seq2[Walk, error] {
	return stream(ctx, s, "walks", pgx.RowToStructByPos[Walk])
}

// Clusters streams the clusters view.
func (s *Store) Clusters(ctx context.Context) iter.Seq2[Membership, error] {
	return stream(ctx, s, "clusters", pgx.RowToStructByPos[Membership])
}

func stream[T any](ctx context.Context, s *Store, name string, scan pgx.RowToFunc[T], args ...any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		rows, _ := s.db.Query(ctx, s.queries[name], args...)
		defer rows.Close()
		for rows.Next() {
			if value, err := scan(rows); !yield(value, err) || err != nil {
				return
			}
		}
		if err := rows.Err(); err != nil {
			var none T
			yield(none, s.explain(err))
		}
	}
}
