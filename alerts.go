package rrwd

import (
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/store"
)

// An AlertKind is what an alert reports.
type AlertKind string

// The kinds of alert.
const (
	NewCrowd     AlertKind = "new_crowd"
	GrowingCrowd AlertKind = "growing_crowd"
	RisingTag    AlertKind = "rising_tag"
	NewTie       AlertKind = "new_tie" // two tags have come together
)

// AlertChannel is the channel of the NOTIFY that an update sends when it has added alerts. The
// payload is a JSON object with the schema and the last alert_id.
const AlertChannel = "rrwd_alerts"

// An Alert is something that a person should be told.
type Alert struct {
	ID       int64     `json:"alert_id"`
	At       time.Time `json:"at"`        // by the schema's clock
	RaisedAt time.Time `json:"raised_at"` // by the server's
	Kind     AlertKind `json:"kind"`
	Terms    []string  `json:"terms"` // of the crowd, or the tag, or the two tags
	// Size is the number of authors, or in a graph of baskets the number of those.
	Size int `json:"size"`
	// Baseline is the size of a crowd without its recent newcomers, or the size that a tag or a tie
	// would have at its earlier share.
	Baseline int `json:"baseline"`
	// Total is what Size is a part of: the active authors, or the recent ones who used any tag.
	Total int `json:"total"`
	// Crowd is 0 for tags and ties, and until a snapshot has named the crowd.
	Crowd      int64    `json:"crowd,omitzero"`
	MessageIDs []string `json:"message_ids"` // up to five of the messages, if they have ids
}

// MaxPageAlerts is the most alerts in an [AlertPage].
const MaxPageAlerts = 1000

// An AlertPage is some alerts, oldest first.
type AlertPage struct {
	Alerts []Alert `json:"alerts"`
	// Cursor is where to resume.
	Cursor int64 `json:"cursor"`
	// Missed counts the alerts up to Cursor that had expired or been cleared before they were read.
	Missed int64 `json:"missed"`
}

// LastAlert returns the id of the last alert, or 0. As a cursor it gives only later alerts.
func (s *Session) LastAlert(ctx context.Context) (int64, error) {
	return store.One(ctx, s.db, pgx.RowTo[int64], queries.LastAlert)
}

// AlertsAfter returns the next alerts after a cursor: 0, or the id of an alert. A cursor that is
// ahead of the feed belongs to another schema, and gives [ErrStaleCursor].
func (s *Session) AlertsAfter(ctx context.Context, cursor int64, limit int) (AlertPage, error) {
	if cursor < 0 || limit < 1 || limit > MaxPageAlerts {
		return AlertPage{}, fault.Invalid("the cursor must not be negative, and the limit must be from 1 to %d", MaxPageAlerts)
	}
	last, err := s.LastAlert(ctx)
	if err != nil {
		return AlertPage{}, err
	} else if cursor > last {
		return AlertPage{}, fmt.Errorf("%w: %d is ahead of the last alert, which is %d", ErrStaleCursor, cursor, last)
	}
	alerts, err := allRows[Alert](ctx, s, queries.AlertsBetween, cursor, last, limit)
	if err != nil {
		return AlertPage{}, err
	}
	for i, a := range alerts {
		alerts[i].At, alerts[i].RaisedAt = a.At.UTC(), a.RaisedAt.UTC()
	}
	if len(alerts) == limit {
		last = alerts[limit-1].ID
	}
	return AlertPage{alerts, last, last - cursor - int64(len(alerts))}, nil
}

// LatestAlerts returns some of the alerts up to a time by the schema's clock, newest first. The zero time means all.
func (s *Session) LatestAlerts(ctx context.Context, until time.Time, window Window) (List[Alert], error) {
	columns := func(a *Alert) []any {
		return []any{&a.ID, &a.At, &a.RaisedAt, &a.Kind, &a.Terms, &a.Size, &a.Baseline, &a.Total, &a.Crowd, &a.MessageIDs}
	}
	return listRows(ctx, s, columns, queries.LatestAlerts, window, zeronull.Timestamptz(until))
}

// FollowAlerts yields the pages after a cursor, and then looks for more at an interval (0 means a
// second) until there is an error, such as that of ctx. It holds no connection while it waits.
func (s *Session) FollowAlerts(ctx context.Context, cursor int64, interval time.Duration) iter.Seq2[AlertPage, error] {
	return func(yield func(AlertPage, error) bool) {
		for after := cursor; ; {
			page, err := s.AlertsAfter(ctx, after, MaxPageAlerts)
			if (err != nil || page.Cursor != after) && !yield(page, err) || err != nil {
				return
			}
			after = page.Cursor
			if err := awaitChange(ctx, s.LastAlert, after, interval); err != nil {
				yield(AlertPage{}, err)
				return
			}
		}
	}
}

// SubscribeToAlerts returns the cursor that is stored under a name. A new name starts at the last alert.
func (s *Session) SubscribeToAlerts(ctx context.Context, name string) (cursor int64, err error) {
	if err := validateKey("subscriber", name); err != nil {
		return 0, err
	}
	return store.One(ctx, s.db, pgx.RowTo[int64], queries.SubscribeToAlerts, name)
}

// AcknowledgeAlerts moves the cursor that is stored under a name forward.
func (s *Session) AcknowledgeAlerts(ctx context.Context, name string, cursor int64) error {
	if err := validateKey("subscriber", name); err != nil {
		return err
	}
	return store.Exec(ctx, s.db, queries.AcknowledgeAlerts, name, cursor)
}
