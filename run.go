package rrwd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/store"
)

// Defaults of [RunOptions].
const (
	DefaultInterval  = 100 * time.Millisecond
	DefaultHeartbeat = 10 * time.Second
)

// RunOptions configure [Client.Run]. The zero value is ready to use.
type RunOptions struct {
	// Interval is how often the queue is looked at, and so the least time from the start of one
	// update to that of the next. The default is [DefaultInterval].
	Interval time.Duration
	// Heartbeat is how old the last update, by any process, may get before one runs with an empty
	// queue. That expires baskets and takes snapshots of crowds on the wall clock, and keeps
	// [Status.LastUpdateAt] recent for as long as an updater lives. The default is [DefaultHeartbeat].
	// While an old snapshot makes such updates costly, they are up to ten minutes apart, and the
	// heartbeats between only renew LastUpdateAt.
	Heartbeat time.Duration
	// Updated, if set, is given the outcome of each update, and each failure to look at the queue or to
	// pass over the communities.
	Updated func(Report, error)
	// Others, if set, makes the loop keep every other graph of the role fresh too, as [Client.UpdateAll]
	// would, including those that are created later. It is to them what Updated is to this graph, and
	// may be called concurrently.
	Others func(schema string, report Report, err error)
}

// Run applies changes as they arrive, until ctx ends, and then returns nil. After a failure, such
// as a restart of the database, it tries again at growing intervals of up to a few seconds. It is
// safe beside any other updater. A pass over the communities of a large graph runs beside the updates.
//
// It polls, since NOTIFY would make writers' commits take turns and is lost behind a pooler.
func (c *Client) Run(ctx context.Context, options RunOptions) error {
	return c.NewUpdater().Run(ctx, options)
}

// ErrStopped means that an [Updater] has stopped. What it has not applied stays queued.
var ErrStopped = errors.New("the updater has stopped")

// An Updater is the loop of [Client.Run], for a program that also asks for updates.
type Updater struct {
	client  *Client
	asked   chan chan<- outcome
	stopped chan struct{}
}

type outcome struct {
	report Report
	err    error
}

// NewUpdater returns an updater that does nothing until [Updater.Run] is called.
func (c *Client) NewUpdater() *Updater {
	return &Updater{client: c, asked: make(chan chan<- outcome), stopped: make(chan struct{})}
}

// Update waits for an update that starts after the call. Unlike with [Client.Update], those who
// wait hold no connection and share one update, which goes on if their ctx ends.
func (u *Updater) Update(ctx context.Context) (Report, error) {
	answer := make(chan outcome, 1)
	for ask := u.asked; ; {
		select {
		case ask <- answer:
			ask = nil
		case done := <-answer:
			return done.report, done.err
		case <-u.stopped:
			return Report{}, ErrStopped
		case <-ctx.Done():
			return Report{}, ctx.Err()
		}
	}
}

// Run is [Client.Run], and also answers [Updater.Update]. It may be called once.
func (u *Updater) Run(ctx context.Context, options RunOptions) error {
	defer close(u.stopped)
	const longestPause = 3 * time.Second
	interval, heartbeat := cmp.Or(options.Interval, DefaultInterval), cmp.Or(options.Heartbeat, DefaultHeartbeat)
	if interval < 0 || heartbeat < 0 {
		return fault.Invalid("the interval and the heartbeat must not be negative")
	}
	options.Interval = interval
	var background sync.WaitGroup
	defer background.Wait()
	passes := &passRunner{client: u.client, background: &background}
	if options.Others != nil {
		graphs := newFleet(u.client, graphsAtOnce)
		var err error
		if passes.client, err = graphs.client(u.client.Schema()); err != nil {
			return err
		}
		background.Go(func() { graphs.runOthers(ctx, options) })
	}
	lookout := &store.Lookout{DB: u.client.db}
	var askers []chan<- outcome
	for pause := interval; ctx.Err() == nil; {
		next := time.After(interval)
		if err := passes.collect(); err != nil && options.Updated != nil {
			options.Updated(Report{}, fmt.Errorf("the pass over communities: %w", err))
		}
		done, ran := outcome{}, true
		if len(askers) > 0 {
			done.report, done.err = u.client.whenFree(ctx, passes.update)
		} else {
			done.report, ran, done.err = updateIfDue(ctx, lookout, heartbeat, passes.update)
		}
		if ctx.Err() != nil {
			break
		}
		if done.err != nil {
			pause = max(interval, min(2*pause, longestPause))
			next = time.After(pause)
		} else {
			pause = interval
		}
		elsewhere := len(askers) == 0 && errors.Is(done.err, ErrBusy) // another updater is doing the work
		if (ran || done.err != nil) && !elsewhere && options.Updated != nil {
			options.Updated(done.report, done.err)
		}
		for _, asker := range askers {
			asker <- done
		}
		askers = u.awaitAskers(ctx, next)
	}
	return nil
}

// awaitAskers waits for a call of [Updater.Update], for next or for the end of ctx. It returns the
// channels of all callers that are waiting by then.
func (u *Updater) awaitAskers(ctx context.Context, next <-chan time.Time) (askers []chan<- outcome) {
	select {
	case asker := <-u.asked:
		askers = append(askers, asker)
	case <-next:
	case <-ctx.Done():
	}
	for {
		select {
		case asker := <-u.asked:
			askers = append(askers, asker)
		default:
			return askers
		}
	}
}

func updateIfDue(ctx context.Context, lookout *store.Lookout, heartbeat time.Duration, update func(context.Context) (Report, error),
) (report Report, ran bool, err error) {
	// After a failover the old server may never answer, and TCP takes minutes to give up.
	look, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	due, err := lookout.UpdateIsDue(look, heartbeat)
	if err != nil || !due {
		return Report{}, false, err
	}
	report, err = update(ctx)
	return report, err == nil, err
}
