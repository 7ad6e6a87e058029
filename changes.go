package rrwd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/rrwd/rrwd/internal/fault"
	"github.com/rrwd/rrwd/store"
)

// A Tie is the level and support of one vertex in the cluster of another. The zero value means that it is
// not a member.
type Tie struct {
	Level   int `json:"level"`
	Support int `json:"support"`
}

// IsMember reports whether the one vertex is in the cluster of the other.
func (t Tie) IsMember() bool { return t.Support > 0 }

// A ClusterChange says that a member joined or left a cluster, or changed its level.
type ClusterChange struct {
	UpdateID int64     `json:"update_id"`
	At       time.Time `json:"at"`
	Vertex   string    `json:"vertex"`
	Member   string    `json:"member"`
	Old      Tie       `json:"old,omitzero"`
	New      Tie       `json:"new,omitzero"`
}

// A TrendPoint is how a pair stood from some time on.
type TrendPoint struct {
	At  time.Time `json:"at"`
	Tie Tie       `json:"tie,omitzero"`
}

// ErrStaleCursor means that the feed does not have every change after a cursor, because the cursor is
// older than the setting keep_changes or than a rebuild. Start again with [Session.CopyClusters].
var ErrStaleCursor = errors.New("stale cursor")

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
	type row struct {
		UpdateID int64 // only in the row with the empty vertex
		Membership
	}
	for r, err := range streamRows[row](ctx, s, queries.CopyClusters) {
		if err != nil {
			return 0, err
		}
		if r.Vertex == "" {
			cursor = r.UpdateID
		} else if err := use(r.Membership); err != nil {
			return 0, err
		}
	}
	return cursor, nil
}

// ChangesAfter yields the feed in order, from a cursor to the last update so far. It holds a
// connection while it runs, and ends after an error such as [ErrStaleCursor] or [ErrFeedOff].
func (s *Session) ChangesAfter(ctx context.Context, cursor int64) iter.Seq2[ChangePage, error] {
	const updatesPerQuery = 100 // the server gathers a query's rows before it sends any
	return func(yield func(ChangePage, error) bool) {
		newest, err := s.newestUpdate(ctx)
		if err != nil {
			yield(ChangePage{}, err)
			return
		}
		for after := cursor; after != newest; {
			until := min(after+updatesPerQuery, newest)
			if !paginate(store.Stream(ctx, s.db, scanChange, queries.ChangesAfter, after, until), until, yield) {
				return
			}
			after = until
		}
	}
}

// newestUpdate returns the feed's last cursor, or ErrFeedOff.
func (s *Session) newestUpdate(ctx context.Context) (id int64, err error) {
	var isOn bool
	if _, err = store.Scan(ctx, s.db, queries.NewestUpdate, nil, &id, &isOn); err == nil && !isOn {
		err = ErrFeedOff
	}
	return id, err
}

func scanChange(row pgx.CollectableRow) (c ClusterChange, err error) {
	var n [4]zeronull.Int4
	err = row.Scan(&c.UpdateID, &c.At, &c.Vertex, &c.Member, &n[0], &n[1], &n[2], &n[3])
	c.Old, c.New = Tie{int(n[0]), int(n[1])}, Tie{int(n[2]), int(n[3])}
	return c, err
}

// paginate yields the changes up to an update as pages, and reports whether to go on.
func paginate(changes iter.Seq2[ClusterChange, error], until int64, yield func(ChangePage, error) bool) bool {
	var page []ClusterChange
	for change, err := range changes {
		if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.Code == "RRC01" { // as changes_after raises it
			err = fmt.Errorf("%w: %s", ErrStaleCursor, failure.Message)
		} else if store.SQLState(err) == store.NotInPrerequisiteState { // as require_feed raises it
			err = ErrFeedOff
		}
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
			if err := awaitChange(ctx, s.newestUpdate, after, interval); err != nil {
				yield(ChangePage{}, err)
				return
			}
		}
	}
}

// awaitChange returns once the last id of a feed differs from seen. It polls, since LISTEN does not
// work behind a pooler.
func awaitChange(ctx context.Context, last func(context.Context) (int64, error), seen int64, interval time.Duration) error {
	if interval < 0 {
		return fault.Invalid("the interval %s is negative", interval)
	}
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(cmp.Or(interval, time.Second)):
		}
		if newest, err := last(ctx); err != nil || newest != seen {
			return err
		}
	}
}

// Trend returns how a pair stood at the start of the feed, after each change of its level, and at
// the last update. It is empty if keep_changes has left no update. A key that is neither a vertex
// nor in the feed gives [ErrUnknownVertex].
func (c *Client) Trend(ctx context.Context, vertex, member string) ([]TrendPoint, error) {
	if err := fault.First(validateKey("vertex", vertex), validateKey("member", member)); err != nil {
		return nil, err
	}
	if vertex == member {
		return nil, fault.Invalid("a trend is of two vertices, not of %q alone", vertex)
	}
	if _, err := c.newestUpdate(ctx); err != nil {
		return nil, err
	}
	for _, key := range [...]string{vertex, member} {
		if known, err := store.Scan(ctx, c.db, queries.LoggedVertex, []any{key}, new(int64)); err != nil {
			return nil, err
		} else if !known {
			return nil, fault.UnknownVertex(key)
		}
	}
	changes, err := store.All(ctx, c.db, scanChange, queries.Trend, vertex, member)
	if err != nil {
		return nil, err
	}
	points := mapSlice(changes, func(c ClusterChange) TrendPoint { return TrendPoint{c.At, c.New} })
	if len(changes) > 1 { // the pair began as it stood before its first change
		points[0].Tie = changes[1].Old
	}
	return points, nil
}
