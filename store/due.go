package store

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	// restFactor is how many times as long as an idle query took a lookout rests from it.
	restFactor  = 300
	longestRest = 10 * time.Minute
	// cloggedCost is the time of a look at empty queues from which an update with nothing to do is a burden too.
	cloggedCost = 25 * time.Millisecond
)

// A Lookout tells an updater when there is work.
//
// To look, it must read the queues, and an old snapshot can keep millions of dead rows in those. So after a
// look that finds nothing, it rests in proportion to the cost, and meanwhile only watches for writers.
type Lookout struct {
	DB *DB

	state, queues pace
	lastBeat      time.Time // when it last called for an update because of the last one's age

	tickets int64    // how many numbers the queues' sequences had given
	holders []string // the transactions that had drawn some and not ended
}

// A pace spaces out a query that keeps finding nothing.
type pace struct {
	restUntil time.Time
	// cost is the lesser of the last two times, since one slow answer says little about the tables.
	cost, lastTime time.Duration
}

func (p *pace) resting() bool { return time.Now().Before(p.restUntil) }

// ask runs a query that says whether work is due, and whether some waits for its time. If neither, it begins a rest.
func (p *pace) ask(longest time.Duration, query func(due, waiting *bool) (bool, error)) (due bool, _ error) {
	p.restUntil = time.Time{}
	started, waiting := time.Now(), false
	if _, err := query(&due, &waiting); err != nil || due || waiting {
		return due, err
	}
	took := time.Since(started)
	p.cost, p.lastTime = min(took, p.lastTime), took
	p.restUntil = started.Add(min(restFactor*p.cost, longest))
	return false, nil
}

// UpdateIsDue reports whether there is work for an update, or the last one is older than maxAge. A queued
// change is seen at once, and any other work, such as a changed setting, within a third of maxAge.
//
// While the queues are clogged with dead rows, it calls for fewer updates of the second kind, and in
// between only renews the time of the last. Otherwise it takes no lock and writes nothing.
func (l *Lookout) UpdateIsDue(ctx context.Context, maxAge time.Duration) (due bool, err error) {
	var old bool
	if !l.state.resting() {
		due, err = l.state.ask(maxAge/3, func(due, waiting *bool) (bool, error) {
			return Scan(ctx, l.DB, queries.StateIsDue, []any{maxAge}, due, waiting, &old)
		})
	}
	if err == nil && !due {
		due, err = l.queuesHaveWork(ctx)
	}
	if err != nil || due {
		l.state.restUntil = time.Time{} // The update may leave work that waits for its time.
		return due, err
	}
	if !old {
		return false, nil
	}
	if l.queues.cost < cloggedCost || time.Since(l.lastBeat) > min(2*restFactor*l.queues.cost, longestRest) {
		l.lastBeat = time.Now()
		return true, nil
	}
	return false, l.DB.Update(ctx, NoWait, func(tx *Tx, _ State) error { return Exec(ctx, tx, queries.Beat) })
}

func (l *Lookout) queuesHaveWork(ctx context.Context) (bool, error) {
	if l.queues.resting() {
		if stirred, err := l.Stirred(ctx); err != nil || !stirred {
			return false, err
		}
	}
	return l.queues.ask(longestRest, func(due, waiting *bool) (bool, error) {
		return Scan(ctx, l.DB, queries.QueuesHaveWork, nil, due, waiting)
	})
}

// Stirred reports whether a row may have become visible in a queue since the last call that returned true.
// Such a row has either drawn its number since then, or belongs to a transaction that was open then.
func (l *Lookout) Stirred(ctx context.Context) (bool, error) {
	var tickets int64
	var sequences []int64
	_, err := Scan(ctx, l.DB, queries.TicketsDrawn, nil, &tickets, &sequences)
	if err != nil || tickets == l.tickets && len(l.holders) == 0 {
		return false, err
	}
	holders, err := One(ctx, l.DB, pgx.RowTo[[]string], queries.TicketHolders, sequences)
	if err != nil {
		return false, err
	}
	stirred := tickets != l.tickets || !slices.Equal(holders, l.holders)
	l.tickets, l.holders = tickets, holders
	return stirred, nil
}
