package rrwd

import (
	"context"
	"time"

	"github.com/rrwd/rrwd/settings"
)

// Status is the size of the graph and the queue, and the settings.
type Status struct {
	Vertices       int64      `json:"vertices"`
	Edges          int64      `json:"edges"` // an undirected edge counts once
	Queued         int64      `json:"queued"`
	Rejected       int64      `json:"rejected"`
	LastUpdateAt   *time.Time `json:"last_update_at"`   // nil before the first update
	OldestQueuedAt *time.Time `json:"oldest_queued_at"` // nil if nothing is queued
	Settings       Settings   `json:"settings"`
	Baskets        int64      `json:"baskets"`
	FedBy          InputKind  `json:"fed_by"`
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
	// Followed is nil if the graph follows no table.
	Followed *Followed `json:"followed"`
}

// Followed is all that a graph follows. Tables have their present names, and columns those that they were followed by.
type Followed struct {
	Graph    *FollowedTable    `json:"graph,omitempty"`    // the table of baskets or edges, or nil
	Parents  []string          `json:"parents,omitempty"`  // the other tables that Graph and Messages read, which have triggers too
	Labels   *FollowedLabels   `json:"labels,omitempty"`   // or nil
	Messages *FollowedMessages `json:"messages,omitempty"` // or nil
}

// An InputKind is the kind of data that a graph is made from: "edges" or "baskets", or "" until
// there has been some.
type InputKind string

// Status returns the size of the graph and the queue, and the settings.
func (s *Session) Status(ctx context.Context) (Status, error) {
	return oneRow[Status](ctx, s, queries.Status, settings.Default().JSON())
}

// A LoggedUpdate is a row of the updates view.
type LoggedUpdate struct {
	ID      int64     `json:"update_id"`
	At      time.Time `json:"at"` // by the schema's clock
	Rebuild bool      `json:"rebuild"`
	Changes int64     `json:"changes"`
	Walks   int64     `json:"walks"`
}

// RecentUpdates returns the last n updates that changed something, newest first.
func (s *Session) RecentUpdates(ctx context.Context, n int) ([]LoggedUpdate, error) {
	if err := validateQuestion(n); err != nil {
		return nil, err
	}
	log, err := s.UpdateLog(ctx, Window{Limit: max(n, 1)})
	return log.Items[:min(n, len(log.Items))], err
}

// UpdateLog returns some of the updates that changed something, newest first.
func (s *Session) UpdateLog(ctx context.Context, window Window) (List[LoggedUpdate], error) {
	columns := func(u *LoggedUpdate) []any { return []any{&u.ID, &u.At, &u.Rebuild, &u.Changes, &u.Walks} }
	return listRows(ctx, s, columns, queries.UpdateLog, window)
}
