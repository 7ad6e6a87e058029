package rrwd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"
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
	Heartbeat time.Duration
	// Updated, if set, is given the outcome of each update, and each failure to look at the queue.
	Updated func(Report, error)
}

// Run applies changes as they arrive, until ctx ends, and then returns nil. After a failure, such
// as a restart of the database, it tries again at growing intervals of up to a few seconds. It is
// safe beside any other updater.
//
// It polls, since NOTIFY would make writers' commits take turns and is lost behind a pooler.
func (c *Client) Run(ctx context.Context, options RunOptions) error {
	const longestPause = 3 * time.Second
	interval, heartbeat := cmp.Or(options.Interval, DefaultInterval), cmp.Or(options.Heartbeat, DefaultHeartbeat)
	if interval < 0 || heartbeat < 0 {
		return fmt.Errorf("%w: the interval and the heartbeat must not be negative", ErrInvalid)
	}
	for pause := interval; ; {
		next := time.After(interval)
		report, ran, err := c.updateIfDue(ctx, heartbeat)
		if err != nil {
			pause = max(interval, min(2*pause, longestPause))
			next = time.After(pause)
		} else {
			pause = interval
		}
		if (ran || err != nil) && ctx.Err() == nil && options.Updated != nil {
			options.Updated(report, err)
		}
		select {
		case <-next:
		case <-ctx.Done():
			return nil
		}
	}
}

func (c *Client) updateIfDue(ctx context.Context, heartbeat time.Duration) (report Report, ran bool, err error) {
	// After a failover the old server may never answer, and TCP takes minutes to give up.
	look, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	due, err := c.store.UpdateIsDue(look, heartbeat)
	if err != nil || !due {
		return Report{}, false, err
	}
	report, err = c.Update(ctx)
	if errors.Is(err, ErrBusy) {
		return Report{}, false, nil
	}
	return report, err == nil, err
}
