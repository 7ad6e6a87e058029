package rrwd

import (
	"context"
	"fmt"
	"time"

	"github.com/rrwd/rrwd/store"
)

type (
	// A CrowdSummary is a row of the crowds view.
	CrowdSummary = store.CrowdSummary
	// A CrowdTimeline is the sizes of the largest crowds over some time.
	CrowdTimeline = store.CrowdTimeline
	// A CrowdTrack is one crowd of a [CrowdTimeline].
	CrowdTrack = store.CrowdTrack
)

// CrowdsAfter returns the first n crowds whose ids are above one, living or ended.
func (s *Session) CrowdsAfter(ctx context.Context, id int64, n int) ([]CrowdSummary, error) {
	if err := validateQuestion(n); err != nil {
		return nil, err
	}
	return s.store.CrowdsAfter(ctx, id, n)
}

// CrowdEventsAfter returns the first n events after one, by time and then crowd. The zero event
// comes before all.
func (s *Session) CrowdEventsAfter(ctx context.Context, after CrowdEvent, n int) ([]CrowdEvent, error) {
	if err := validateQuestion(n); err != nil {
		return nil, err
	}
	return s.store.CrowdEventsAfter(ctx, after, n)
}

// CrowdTimeline returns the n largest crowds of a period. That ends at the last snapshot up to
// until, or at the last of all if until is zero.
func (s *Session) CrowdTimeline(ctx context.Context, until time.Time, period time.Duration, n int) (CrowdTimeline, error) {
	if period <= 0 || n < 0 {
		return CrowdTimeline{}, fmt.Errorf("%w: the period must be positive, and n not negative", ErrInvalid)
	}
	return s.store.CrowdTimeline(ctx, until, period, n)
}
