package store

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype/zeronull"
)

// ErrStaleCursor means that the feed does not have every change after a cursor.
var ErrStaleCursor = errors.New("stale cursor")

// staleCursor is the SQLSTATE that changes_after raises.
const staleCursor = "RRC01"

// A Tie is how one vertex stands in the cluster of another. The zero value is no member.
type Tie struct {
	Level   int `json:"level"`
	Support int `json:"support"`
}

// IsMember reports whether the one vertex is in the cluster of the other.
func (t Tie) IsMember() bool { return t.Support > 0 }

// A ClusterChange is a row of the cluster_changes view.
type ClusterChange struct {
	UpdateID int64     `json:"update_id"`
	At       time.Time `json:"at"`
	Vertex   string    `json:"vertex"`
	Member   string    `json:"member"`
	Old      Tie       `json:"old,omitzero"`
	New      Tie       `json:"new,omitzero"`
}

// scanChange reads some columns, and then the old and the new level and support.
func scanChange(row pgx.CollectableRow, c *ClusterChange, first ...any) error {
	var n [4]zeronull.Int4
	err := row.Scan(append(first, &n[0], &n[1], &n[2], &n[3])...)
	c.Old, c.New = Tie{int(n[0]), int(n[1])}, Tie{int(n[2]), int(n[3])}
	return err
}

// NewestUpdate reads the id of the last update that changed something.
func (s *Store) NewestUpdate(ctx context.Context) (id int64, err error) {
	err = s.db.QueryRow(ctx, s.queries["newest_update"]).Scan(&id)
	return id, s.explain(err)
}

// ChangesAfter streams the changes after one update and up to another, in order.
func (s *Store) ChangesAfter(ctx context.Context, after, until int64) iter.Seq2[ClusterChange, error] {
	changes := stream(ctx, s, "changes_after", func(row pgx.CollectableRow) (c ClusterChange, err error) {
		err = scanChange(row, &c, &c.UpdateID, &c.At, &c.Vertex, &c.Member)
		return c, err
	}, after, until)
	return func(yield func(ClusterChange, error) bool) {
		changes(func(c ClusterChange, err error) bool {
			if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok && pgErr.Code == staleCursor {
				err = fmt.Errorf("%w: %s", ErrStaleCursor, pgErr.Message)
			}
			return yield(c, err)
		})
	}
}

// CopyClusters calls use with each row of the clusters view, and returns the update that they are as of.
func (s *Store) CopyClusters(ctx context.Context, use func(Membership) error) (cursor int64, err error) {
	var m Membership
	var id int64
	rows, _ := s.db.Query(ctx, s.queries["copy_clusters"])
	_, err = pgx.ForEachRow(rows, []any{&id, &m.Vertex, &m.Key, &m.Level, &m.Support}, func() error {
		if m.Vertex == "" {
			cursor = id
			return nil
		}
		return use(m)
	})
	if err != nil && errors.Is(err, rows.Err()) { // and not an error of the caller's own queries
		err = s.explain(err)
	}
	return cursor, err
}

// A TrendPoint is how a pair stood from some time on.
type TrendPoint struct {
	At  time.Time `json:"at"`
	Tie Tie       `json:"tie,omitzero"`
}

// Trend reads how a pair stood at the start of the feed, after each change, and at the last update.
func (s *Store) Trend(ctx context.Context, vertex, member string) ([]TrendPoint, error) {
	rows, _ := s.db.Query(ctx, s.queries["trend"], vertex, member)
	changes, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (c ClusterChange, err error) {
		err = scanChange(row, &c, &c.At)
		return c, err
	})
	if err != nil {
		return nil, s.explain(err)
	}
	points := make([]TrendPoint, len(changes))
	for i, c := range changes {
		points[i] = TrendPoint{c.At, c.New}
	}
	if len(changes) > 1 {
		points[0].Tie = changes[1].Old
	}
	return points, nil
}
