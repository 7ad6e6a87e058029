package store

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/internal/clock"
	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/settings"
)

// State is the one row that describes a schema. Each transaction gets a copy, and only package
// engine stores a changed one.
type State struct {
	Settings settings.Settings
	Built    *settings.Settings // as of the last update; nil before the first
	Size
	Input    InputKind
	UpdateID int64 // the id that this update gets if it changes anything
	Events   clock.Events
	WallTime time.Time // the server's
	// HasHashtags says that messages have added to the graph, and HasOtherInput that anything else has.
	HasHashtags, HasOtherInput bool
	// NeedsRanking says that a migration has left it to the next update to rank the baskets.
	NeedsRanking bool
	// Attempt is the number of the last update that committed. Those that failed have numbers too.
	Attempt int64

	apiHash  string // of the views and functions
	hasCitus bool   // the database has the extension
}

// Size counts what a graph holds. An undirected edge counts once.
type Size struct{ Vertices, Edges, Baskets int64 }

// An InputKind is the kind of data that a graph is made from. It is "" until there has been some.
type InputKind string

// The kinds of input.
const (
	EdgeInput   InputKind = "edges"
	BasketInput InputKind = "baskets"
)

// Accept returns an error if a graph that is made from this kind of input refuses the other kind.
func (k InputKind) Accept(other InputKind) error {
	return fault.Require(k == "" || k == other, "the graph is fed by %s, so it refuses %s; replace it, or use another schema", k, other)
}

// NeedsBuild reports whether the stored walks and clusters do not follow the settings.
func (s *State) NeedsBuild() bool { return s.Built == nil || !settings.SameWalks(*s.Built, s.Settings) }

// Clock returns the schema's clock.
func (s *State) Clock() *clock.Clock {
	return &clock.Clock{Events: s.Events, Wall: s.WallTime, Setting: s.Settings.Clock, Auto: s.Settings.AutoClock}
}

// SetClock copies a clock's events and setting into the state.
func (s *State) SetClock(c *clock.Clock) { s.Events, s.Settings.Clock = c.Events, c.Setting }

// ReadState reads the state as it is stored.
func ReadState(ctx context.Context, r Runner) (s State, err error) {
	var createdAs string
	_, err = Scan(ctx, r, queries.State, nil, &s.Settings, &s.Built, &s.Vertices, &s.Edges, &s.Baskets, &s.Input, &s.UpdateID,
		&s.Events.Newest, &s.Events.Historical, &s.Events.Held, &s.WallTime, &s.HasHashtags, &s.HasOtherInput, &s.NeedsRanking, &s.Attempt,
		&s.apiHash, &createdAs, &s.hasCitus)
	if err == nil && createdAs != r.Schema() {
		return s, fmt.Errorf("schema %q was created as %q, and works only under that name: rename it back", r.Schema(), createdAs)
	}
	return s, err
}

// SaveSettings stores settings for the next update to apply.
func SaveSettings(ctx context.Context, tx *Tx, s settings.Settings) error {
	return Exec(ctx, tx, queries.SetSettings, s.JSON())
}

// NextAttempt returns a number for this update, which no other gets even if this one fails.
func NextAttempt(ctx context.Context, tx *Tx) (int64, error) {
	return One(ctx, tx, pgx.RowTo[int64], queries.NextAttempt, tx.quoted+".update_attempts")
}

// ReturnAttempt lets the next update have this one's number after all.
func ReturnAttempt(ctx context.Context, tx *Tx, attempt int64) error {
	return Exec(ctx, tx, queries.ReturnAttempt, tx.quoted+".update_attempts", attempt)
}

// FinishUpdate stores the state after an update, and adds to the counts of events that came too late.
func FinishUpdate(tx *Tx, s State, lateBaskets, lateMessages int64) error {
	return tx.WriteQuery(0, queries.FinishUpdate, s.Settings.JSON(), s.Vertices, s.Edges, s.Baskets,
		s.Events.Newest, s.Events.Historical, s.Events.Held, s.HasHashtags, s.HasOtherInput, s.Attempt, lateBaskets, lateMessages)
}
