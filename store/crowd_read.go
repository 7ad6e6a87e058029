package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/rrwd/rrwd/crowd"
)

// ErrUnknownCrowd means that no snapshot that is kept has a crowd with the id.
var ErrUnknownCrowd = errors.New("unknown crowd")

// A CrowdSnapshot is the crowds at one time.
type CrowdSnapshot struct {
	At      time.Time     `json:"at,omitzero"` // zero if there is no such snapshot
	Preview bool          `json:"preview"`
	Active  int           `json:"active"`           // authors, in a crowd or not
	Waiting int64         `json:"waiting,omitzero"` // messages that the next preview will add
	Crowds  []crowd.Crowd `json:"crowds"`           // the largest first
}

// Crowds reads the last snapshot up to a time, or with the zero time the preview.
func (s *Store) Crowds(ctx context.Context, at time.Time) (CrowdSnapshot, error) {
	snapshot := CrowdSnapshot{Preview: at.IsZero(), Crowds: []crowd.Crowd{}}
	query, args := "crowds_at", []any{at}
	if snapshot.Preview {
		query, args = "current_crowds", nil
	}
	var id zeronull.Int8
	var terms, authors, messageIDs []string
	rows, _ := s.db.Query(ctx, s.queries[query], args...)
	_, err := pgx.ForEachRow(rows, []any{&snapshot.At, &snapshot.Active, &snapshot.Waiting, &id, &terms, &authors, &messageIDs}, func() error {
		members := make([]crowd.Member, len(authors))
		for i, author := range authors {
			members[i] = crowd.Member{Author: author, MessageID: messageIDs[i]}
		}
		slices.SortFunc(members, func(a, b crowd.Member) int { return cmp.Compare(a.Author, b.Author) })
		if len(members) > 0 {
			snapshot.Crowds = append(snapshot.Crowds, crowd.Crowd{ID: int64(id), Terms: terms, Members: members})
		}
		return nil
	})
	snapshot.At = snapshot.At.UTC()
	return snapshot, s.explain(err)
}

// LastCrowdWith returns the time of the last snapshot with a crowd that has one of the terms (nil
// for any) and the author ("" for any), or else the zero time.
func (s *Store) LastCrowdWith(ctx context.Context, terms []string, author string) (at time.Time, err error) {
	err = s.db.QueryRow(ctx, s.queries["last_crowd_with"], terms, author).Scan(&at)
	if errors.Is(err, pgx.ErrNoRows) {
		return time.Time{}, nil
	}
	return at.UTC(), s.explain(err)
}

// A CrowdLife is a row of the crowds view, and all that the snapshots say of that crowd.
type CrowdLife struct {
	CrowdSummary
	Stages []CrowdStage `json:"snapshots"`
	Events []CrowdEvent `json:"events"` // its own, and those that name it as the other
}

// A CrowdStage is a crowd at one snapshot.
type CrowdStage struct {
	At      time.Time      `json:"at"`
	Terms   []string       `json:"terms"`
	Members []crowd.Member `json:"members"`
}

// A CrowdEvent is a row of the crowd_events view.
type CrowdEvent struct {
	At    time.Time `json:"at"`
	Crowd int64     `json:"crowd"`
	Event string    `json:"event"`          // born, split, merged or ended
	Other int64     `json:"other,omitzero"` // that it split from or merged into
}

// CrowdLife reads the life of one crowd.
func (s *Store) CrowdLife(ctx context.Context, id int64) (CrowdLife, error) {
	rows, _ := s.db.Query(ctx, s.queries["crowd_life"], id)
	life, err := pgx.CollectExactlyOneRow(rows, pgx.RowToStructByPos[CrowdLife])
	if errors.Is(err, pgx.ErrNoRows) {
		return life, fmt.Errorf("%w %d", ErrUnknownCrowd, id)
	}
	return life, s.explain(err)
}

// CrowdStats are the distributions of all crowds that are kept. A lifespan runs from the first
// snapshot of a crowd to its last.
type CrowdStats struct {
	BySize     []CrowdBand `json:"by_peak_size"`
	ByLifespan []CrowdBand `json:"by_lifespan_hours"`
}

// A CrowdBand counts the crowds with a value of at least From and under To.
type CrowdBand struct {
	From         int64         `json:"from"`
	To           int64         `json:"to"`
	Crowds       int64         `json:"crowds"`
	MeanLifespan time.Duration `json:"mean_lifespan_ns"`
}

// CrowdStats reads the distributions.
func (s *Store) CrowdStats(ctx context.Context) (CrowdStats, error) {
	stats := CrowdStats{[]CrowdBand{}, []CrowdBand{}}
	var bySize bool
	var band CrowdBand
	rows, _ := s.db.Query(ctx, s.queries["crowd_stats"])
	_, err := pgx.ForEachRow(rows, []any{&bySize, &band.From, &band.Crowds, (*int64)(&band.MeanLifespan)}, func() error {
		if band.To = max(2*band.From, 1); bySize {
			stats.BySize = append(stats.BySize, band)
		} else {
			stats.ByLifespan = append(stats.ByLifespan, band)
		}
		return nil
	})
	return stats, s.explain(err)
}
