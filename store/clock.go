package store

import (
	"context"
	"time"
)

// The methods of this file are the whole rule of the clock, which docs/clusters.md gives for users.
const (
	// liveWithin is how long before its arrival a live event may be dated. A write without a time
	// is dated by the server or the client, whose clocks differ a little.
	liveWithin = time.Minute
	// historyAfter is the age from which an event is history.
	historyAfter = 24 * time.Hour
)

// ClockState is what a schema keeps in order to know the time.
type ClockState struct {
	NewestEvent *time.Time // nil if there has been none
	// Historical says that the newest event was history already when it was applied.
	Historical bool
	// ClockHeld says that live events have come, and that following them would have expired history.
	ClockHeld bool
	WallTime  time.Time // the server's

	// guardsHistory keeps live events from moving the clock in this update.
	guardsHistory bool
}

// Now returns the time by the schema's clock, which is never later than the server's.
func (s *State) Now() time.Time {
	if s.Settings.Clock == EventClock && s.NewestEvent != nil && s.NewestEvent.Before(s.WallTime) {
		return *s.NewestEvent
	}
	return s.WallTime
}

// Cutoff returns the time before which things are older than an age. If that is off, none are.
func (s *State) Cutoff(age Duration) time.Time { return age.before(s.Now()) }

func (d Duration) before(now time.Time) time.Time {
	if d == 0 {
		return time.Date(-4712, 1, 1, 0, 0, 0, 0, time.UTC) // about where PostgreSQL's times begin
	}
	return now.Add(-time.Duration(d))
}

// Observe lets an event move the clock, given when it was queued or imported.
func (s *State) Observe(at, arrived time.Time) {
	if IsLive(at, arrived) {
		if s.guardsHistory {
			s.ClockHeld = true
			return
		}
		if s.Settings.AutoClock {
			s.Settings.Clock = WallClock
		}
	}
	s.Reach(at)
}

// IsLive reports whether an event is dated no earlier than about the time when it arrived.
func IsLive(at, arrived time.Time) bool { return at.After(arrived.Add(-liveWithin)) }

// Reach moves the events clock forward to a time, or to the server's if that is earlier.
func (s *State) Reach(at time.Time) {
	if at.After(s.WallTime) {
		at = s.WallTime
	}
	if s.NewestEvent == nil || at.After(*s.NewestEvent) {
		s.NewestEvent, s.Historical = new(at), s.WallTime.Sub(at) > historyAfter
	}
}

// ChooseEventClock puts the schema on the events clock, unless the user has set the clock.
func (s *State) ChooseEventClock() {
	if s.Settings.AutoClock {
		s.Settings.Clock = EventClock
	}
}

// RestartClock forgets all events, for a schema that has dropped all data with a time.
func (s *State) RestartClock(keepSetting bool) {
	s.ClockState = ClockState{WallTime: s.WallTime}
	if s.Settings.AutoClock && !keepSetting {
		s.Settings.Clock = WallClock
	}
}

// GuardHistory decides, before an update observes events, whether live ones may move the clock.
// They may not while the schema holds history that would expire at the server's time.
func (t *Tx) GuardHistory(ctx context.Context) (err error) {
	if s := t.Settings; s.Clock == EventClock && t.Historical && s.MaxAge+s.KeepSnapshots > 0 {
		_, err = t.queryRow(ctx, "would_expire", []any{s.MaxAge.before(t.WallTime).UnixMicro(), s.KeepSnapshots.before(t.WallTime)}, &t.guardsHistory)
	}
	t.ClockHeld = t.ClockHeld && t.guardsHistory
	return err
}
