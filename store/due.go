package store

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
)

// IdleRest is how many times as long as some idle work took its updater rests from it.
const IdleRest = 200

// A Lookout tells an updater when there is work. It takes no lock on a graph and writes nothing.
//
// To look, it must read the queues, and an old snapshot can keep millions of dead rows in those. So after a
// look that finds nothing, it rests in proportion to the cost, and meanwhile only watches for writers.
type Lookout struct {
	DB *DB

	restUntil time.Time
	lastCost  time.Duration

	tickets int64    // how many numbers the queues' sequences had given
	holders []string // the transactions that had drawn some and not ended; nil if that is not known
}

// UpdateIsDue reports whether there is work for an update, or the last one is older than maxAge. A queued
// change is seen at once, and any other work, such as a changed setting, within a third of maxAge.
func (l *Lookout) UpdateIsDue(ctx context.Context, maxAge time.Duration) (due bool, err error) {
	if time.Now().Before(l.restUntil) {
		if stirred, err := l.Stirred(ctx); err != nil || !stirred {
			return false, err
		}
	}
	l.restUntil = time.Time{}
	started, waiting := time.Now(), false
	if _, err = Scan(ctx, l.DB, queries.UpdateIsDue, []any{maxAge}, &due, &waiting); err != nil || due || waiting {
		return due, err
	}
	// One slow answer, as on a new connection, says little about the tables.
	cost := time.Since(started)
	l.restUntil, l.lastCost = started.Add(min(IdleRest*min(cost, l.lastCost), maxAge/3)), cost
	return false, nil
}

// Stirred reports whether a row may have become visible in a queue since the last call that returned true.
// Such a row has either drawn its number since then, or belongs to a transaction that was open then.
func (l *Lookout) Stirred(ctx context.Context) (bool, error) {
	var tickets int64
	var sequences []int64
	if _, err := Scan(ctx, l.DB, queries.TicketsDrawn, nil, &tickets, &sequences); err != nil {
		return false, err
	}
	switch {
	case tickets != l.tickets: // Reading the server's locks can wait until the writers pause.
		l.tickets, l.holders = tickets, nil
		return true, nil
	case l.holders != nil && len(l.holders) == 0:
		return false, nil
	}
	holders, err := One(ctx, l.DB, pgx.RowTo[[]string], queries.TicketHolders, sequences)
	if err != nil {
		return false, err
	}
	stirred := l.holders == nil || !slices.Equal(holders, l.holders)
	l.holders = append([]string{}, holders...)
	return stirred, nil
}
