package rrwd

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"time"

	"github.com/rrwd/rrwd/store"
)

type (
	// A Tie is how one vertex stands in the cluster of another. The zero value is no member.
	Tie = store.Tie
	// A ClusterChange says that a member joined or left a cluster, or changed its level.
	ClusterChange = store.ClusterChange
	// A TrendPoint is how a pair stood from some time on.
	TrendPoint = store.TrendPoint
)

// ErrStaleCursor means that the feed does not have every change after a cursor: that is older than
// the setting keep_changes or than a rebuild. Start again with [Session.CopyClusters].
var ErrStaleCursor = store.ErrStaleCursor

// MaxPageChanges is the most changes in a [ChangePage].
const MaxPageChanges = 1000

// A ChangePage is some changes of one update. Each pair has two, one from each end.
type ChangePage struct {
	// Changes is empty if the page only moves the cursor.
	Changes []ClusterChange `json:"changes"`
	// Cursor is where to resume: all changes up to this update have been yielded. It moves with
	// the last page of an update, so resuming before that repeats the update's earlier pages.
	Cursor int64 `json:"cursor"`
}

// CopyClusters calls use with each row of [Session.Clusters], and returns the cursor from which
// the feed keeps that copy up to date.
func (s *Session) CopyClusters(ctx context.Context, use func(Membership) error) (cursor int64, err error) {
	return s.store.CopyClusters(ctx, use)
}

// ChangesAfter yields the feed in order, from a cursor to the last update so far. It holds a
// connection while it runs, and ends after an error such as [ErrStaleCursor].
func (s *Session) ChangesAfter(ctx context.Context, cursor int64) iter.Seq2[ChangePage, error] {
	const updatesPerQuery = 100 // the server gathers a query's rows before it sends any
	return func(yield func(ChangePage, error) bool) {
		newest, err := s.store.NewestUpdate(ctx)
		if err != nil {
			yield(ChangePage{}, err)
			return
		}
		for after := cursor; after != newest; {
			until := min(after+updatesPerQuery, newest)
			if !paginate(s.store.ChangesAfter(ctx, after, until), until, yield) {
				return
			}
			after = until
		}
	}
}

// paginate yields the changes up to an update as pages, and reports whether to go on.
func paginate(changes iter.Seq2[ClusterChange, error], until int64, yield func(ChangePage, error) bool) bool {
	var page []ClusterChange
	for change, err := range changes {
		if err != nil {
			yield(ChangePage{}, err)
			return false
		}
		if len(page) == MaxPageChanges || len(page) > 0 && page[0].UpdateID != change.UpdateID {
			if !yield(ChangePage{page, change.UpdateID - 1}, nil) {
				return false
			}
			page = nil
		}
		page = append(page, change)
	}
	return yield(ChangePage{page, until}, nil)
}

// FollowChanges is [Session.ChangesAfter], but then looks for further updates at an interval (0
// means a second) until there is an error, such as that of ctx. It holds no connection while it waits.
func (s *Session) FollowChanges(ctx context.Context, cursor int64, interval time.Duration) iter.Seq2[ChangePage, error] {
	return func(yield func(ChangePage, error) bool) {
		for after := cursor; ; {
			for page, err := range s.ChangesAfter(ctx, after) {
				if !yield(page, err) || err != nil {
					return
				}
				after = page.Cursor
			}
			if err := s.awaitUpdate(ctx, after, interval); err != nil {
				yield(ChangePage{}, err)
				return
			}
		}
	}
}

// awaitUpdate returns once the last update is another than the one seen. It polls, since LISTEN
// hears nothing behind a pooler.
func (s *Session) awaitUpdate(ctx context.Context, seen int64, interval time.Duration) error {
	if interval < 0 {
		return fmt.Errorf("%w: the interval %s is negative", ErrInvalid, interval)
	}
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(cmp.Or(interval, time.Second)):
		}
		if newest, err := s.store.NewestUpdate(ctx); err != nil || newest != seen {
			return err
		}
	}
}

// Trend returns how a pair stood at the start of the feed, after each change of its level, and at
// the last update. It is empty if keep_changes has left no update. A key that is neither a vertex
// nor in the feed gives [ErrUnknownVertex].
func (c *Client) Trend(ctx context.Context, vertex, member string) ([]TrendPoint, error) {
	if err := cmp.Or(validateKey("vertex", vertex), validateKey("member", member)); err != nil {
		return nil, err
	}
	if vertex == member {
		return nil, fmt.Errorf("%w: a trend is of two vertices, not of %q alone", ErrInvalid, vertex)
	}
	err := c.store.Read(ctx, func(tx *store.Tx) error {
		_, err := tx.LoggedVertex(ctx, vertex)
		if err == nil {
			_, err = tx.LoggedVertex(ctx, member)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return c.store.Trend(ctx, vertex, member)
}
