package rrwd

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/store"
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

// CrowdsAfter returns the first n crowds, living or ended, whose ids are greater than id.
func (s *Session) CrowdsAfter(ctx context.Context, id int64, n int) ([]CrowdSummary, error) {
	if err := validateQuestion(n); err != nil {
		return nil, err
	}
	return allRows[CrowdSummary](ctx, s, queries.CrowdsAfter, id, n)
}

// A CrowdEvent is the beginning or the end of a crowd.
type CrowdEvent struct {
	At    time.Time `json:"at"`
	Crowd int64     `json:"crowd"`
	Event string    `json:"event"`          // born, split, merged or ended
	Other int64     `json:"other,omitzero"` // that it split from or merged into
}

// CrowdEventsAfter returns the first n events that follow after, by time and then crowd. The zero event
// comes before all.
func (s *Session) CrowdEventsAfter(ctx context.Context, after CrowdEvent, n int) ([]CrowdEvent, error) {
	if err := validateQuestion(n); err != nil {
		return nil, err
	}
	return allRows[CrowdEvent](ctx, s, queries.CrowdEventsAfter, after.At, after.Crowd, n)
}

// A CrowdLife is a row of the crowds view, and all that the snapshots say of that crowd.
type CrowdLife struct {
	CrowdSummary
	Stages   []CrowdStage   `json:"snapshots"`
	Events   []CrowdEvent   `json:"events"`   // its own, and those that name it as the other
	Messages []CrowdMessage `json:"messages"` // that represent it
}

// A CrowdStage is a crowd at one snapshot.
type CrowdStage struct {
	At      time.Time     `json:"at"`
	Terms   []string      `json:"terms"`
	Members []CrowdMember `json:"members"` // nil in an outline
	Size    int           `json:"size"`
}

// ErrUnknownCrowd means that no snapshot that is kept has a crowd with the id.
var ErrUnknownCrowd = errors.New("unknown crowd")

// CrowdLife returns the snapshots and events of one crowd, or [ErrUnknownCrowd].
func (s *Session) CrowdLife(ctx context.Context, id int64) (CrowdLife, error) {
	return s.crowdLife(ctx, id, true)
}

// CrowdOutline is [Session.CrowdLife] without the members.
func (s *Session) CrowdOutline(ctx context.Context, id int64) (CrowdLife, error) {
	return s.crowdLife(ctx, id, false)
}

func (s *Session) crowdLife(ctx context.Context, id int64, withMembers bool) (CrowdLife, error) {
	life, err := oneRow[CrowdLife](ctx, s, queries.CrowdLife, id, withMembers)
	if errors.Is(err, pgx.ErrNoRows) {
		return life, fmt.Errorf("%w %d", ErrUnknownCrowd, id)
	}
	return life, err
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

// CrowdTimeline returns the n largest crowds of a period. That ends at the last snapshot up to
// until, or at the last of all if until is zero.
func (s *Session) CrowdTimeline(ctx context.Context, until time.Time, period time.Duration, n int) (CrowdTimeline, error) {
	if period <= 0 || n < 0 {
		return CrowdTimeline{}, fault.Invalid("the period must be positive, and n not negative")
	}
	return oneRow[CrowdTimeline](ctx, s, queries.CrowdTimeline, zeronull.Timestamptz(until), period, n)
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

// CrowdStats returns the distributions of size and lifespan over all crowds that are kept.
func (s *Session) CrowdStats(ctx context.Context) (CrowdStats, error) {
	stats := CrowdStats{[]CrowdBand{}, []CrowdBand{}}
	var bySize bool
	var band CrowdBand
	err := store.ForEach(ctx, s.db, queries.CrowdStats, nil, []any{&bySize, &band.From, &band.Crowds, (*int64)(&band.MeanLifespan)}, func() error {
		band.To = max(2*band.From, 1)
		if bySize {
			stats.BySize = append(stats.BySize, band)
		} else {
			stats.ByLifespan = append(stats.ByLifespan, band)
		}
		return nil
	})
	return stats, err
}
