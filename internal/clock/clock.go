// Package clock is the rule by which a schema knows the time, which docs/clusters.md gives for users.
package clock

import (
	"time"

	"github.com/rrwd/rrwd/settings"
)

const (
	// LiveWithin is how long before its arrival a live event may be dated. A write without a time
	// is dated by the server or the client, whose clocks differ a little.
	LiveWithin = time.Minute
	// HistoryAfter is the age from which an event is history.
	HistoryAfter = 24 * time.Hour
)

// Events is what a schema remembers of the events that it has applied.
type Events struct {
	Newest *time.Time // nil if there has been none
	// Historical says that the newest event was over a day old when it was applied.
	Historical bool
	// Held says that live events have come but have not moved the clock, because stored history would then
	// have expired.
	Held bool
}

// A Clock is the time of one transaction. An update calls [Clock.Observe] with each event that it applies.
type Clock struct {
	Events
	Wall time.Time // the server's
	// Setting is the value of the setting clock. Auto says that the user has not set it, so these methods may
	// change it.
	Setting string
	Auto    bool

	guardsHistory bool
}

// Now returns the time by the schema's clock, which is never later than the server's.
func (c *Clock) Now() time.Time {
	if c.Setting == settings.EventClock && c.Newest != nil && c.Newest.Before(c.Wall) {
		return *c.Newest
	}
	return c.Wall
}

// InHistory reports whether the clock stands at the end of some imported history.
func (c *Clock) InHistory() bool { return c.Setting == settings.EventClock && c.Historical }

// AwaitsHistory reports whether the schema is on the events clock but has applied no event yet, as
// after an import that was only queued.
func (c *Clock) AwaitsHistory() bool { return c.Setting == settings.EventClock && c.Newest == nil }

// Guard tells the clock whether the schema has history that would expire at the server's time. If it has,
// the clock does not jump to the present.
func (c *Clock) Guard(wouldExpire bool) {
	c.guardsHistory = wouldExpire
	c.Held = c.Held && wouldExpire
}

// Observe lets an event move the clock, given when it was queued or imported.
func (c *Clock) Observe(at, arrived time.Time) {
	live := at.After(arrived.Add(-LiveWithin))
	// A writer that lags by minutes is not live, but it would make the clock jump just as far.
	jumpsToToday := c.Wall.Sub(at) <= HistoryAfter && (c.Newest == nil || at.Sub(*c.Newest) > HistoryAfter)
	if c.guardsHistory && (live && (c.Historical || c.Newest == nil) || jumpsToToday) {
		c.Held = true
		return
	}
	if live {
		c.Choose(settings.WallClock)
	}
	c.Reach(at)
}

// Reach moves the events clock forward to a time, or to the server's if that is earlier.
func (c *Clock) Reach(at time.Time) {
	if at.After(c.Wall) {
		at = c.Wall
	}
	if c.Newest == nil || at.After(*c.Newest) {
		c.Newest, c.Historical = new(at), c.Wall.Sub(at) > HistoryAfter
	}
}

// Choose changes the setting, unless the user has set it.
func (c *Clock) Choose(setting string) {
	if c.Auto {
		c.Setting = setting
	}
}

// Restart forgets all events, and unless keepSetting is true chooses the wall clock. It is for a schema
// that no longer holds any basket or message.
func (c *Clock) Restart(keepSetting bool) {
	c.Events, c.guardsHistory = Events{}, false
	if !keepSetting {
		c.Choose(settings.WallClock)
	}
}

// ForImport returns a function that is given the time of each imported row. If the import may
// choose and the schema has seen no event, the first time puts it on the events clock, so that a
// later update cannot expire the history that is being studied.
func (c *Clock) ForImport(mayChoose bool) func(at time.Time) {
	undecided := mayChoose && c.Newest == nil
	return func(at time.Time) {
		if undecided && !at.IsZero() {
			c.Choose(settings.EventClock)
			undecided = false
		}
	}
}
