package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"
)

// A CrowdSummary is a row of the crowds view.
type CrowdSummary struct {
	ID        int64     `json:"crowd"`
	FirstSeen time.Time `json:"first_seen"`
	LastSeen  time.Time `json:"last_seen"`
	Size      int       `json:"size"` // when last seen, like Terms
	PeakSize  int       `json:"peak_size"`
	Terms     []string  `json:"terms"`
}

// CrowdsAfter reads the first n rows of the crowds view after an id.
func (s *Store) CrowdsAfter(ctx context.Context, id int64, n int) ([]CrowdSummary, error) {
	rows, _ := s.db.Query(ctx, s.queries["crowds_after"], id, n)
	crowds, err := pgx.CollectRows(rows, pgx.RowToStructByPos[CrowdSummary])
	return crowds, s.explain(err)
}

// CrowdEventsAfter reads the first n rows of the crowd_events view after one.
func (s *Store) CrowdEventsAfter(ctx context.Context, after CrowdEvent, n int) ([]CrowdEvent, error) {
	rows, _ := s.db.Query(ctx, s.queries["crowd_events_after"], after.At, after.Crowd, n)
	events, err := pgx.CollectRows(rows, pgx.RowToStructByPos[CrowdEvent])
	return events, s.explain(err)
}

// A CrowdTimeline is the sizes of the largest crowds over some time.
type CrowdTimeline struct {
	Snapshots []time.Time  `json:"snapshots"`
	Crowds    []CrowdTrack `json:"crowds"`          // by the sum of their sizes, descending
	Total     int          `json:"total"`           // of crowds in that time
	First     *time.Time   `json:"first,omitempty"` // of all snapshots, like Last; nil if there are none
	Last      *time.Time   `json:"last,omitempty"`
}

// A CrowdTrack is one crowd of a [CrowdTimeline].
type CrowdTrack struct {
	ID    int64    `json:"crowd"`
	Terms []string `json:"terms"` // when it was largest
	Sizes []int    `json:"sizes"` // at each of the snapshots; 0 where it was not seen
}

// CrowdTimeline reads the n largest crowds of a period that ends at the last snapshot up to a time.
func (s *Store) CrowdTimeline(ctx context.Context, until time.Time, period time.Duration, n int) (CrowdTimeline, error) {
	rows, _ := s.db.Query(ctx, s.queries["crowd_timeline"], zeronull.Timestamptz(until), period, n)
	timeline, err := pgx.CollectExactlyOneRow(rows, pgx.RowToStructByPos[CrowdTimeline])
	return timeline, s.explain(err)
}
