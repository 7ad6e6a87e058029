// Package crowdstore reads and writes the tables of crowd discovery during an update.
//
// Messages go from the queue to the inbox, where they wait until a snapshot or a preview needs them.
package crowdstore

import (
	"context"
	"iter"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/rrwd/rrwd/crowd"
	"github.com/rrwd/rrwd/internal/clock"
	"github.com/rrwd/rrwd/store"
)

// The changes that feed crowd discovery. Their source is the author, and a message's target is its id.
const (
	AddMessage   store.Op = "add_message"
	RemoveAuthor store.Op = "remove_author"
)

// A Message is something that an author said.
type Message struct {
	Author string
	Text   string
	At     time.Time // zero if it has none
	ID     string
}

// Change returns the message as a row of the queue.
func (m Message) Change() store.Change {
	return store.Change{Op: AddMessage, Source: m.Author, Target: m.ID, Body: m.Text, At: m.At}
}

// State is where crowd discovery stands, and what [TakeMessages] has added to the inbox.
type State struct {
	Taken      int64 // messages, and removals of authors
	Removals   int64
	FirstTaken int64 // a position in the inbox
	// Among the messages taken, NewestLive is the time of the newest live one, and NewestPast that of the
	// newest other one. Each is nil if there is no such message.
	NewestPast, NewestLive *time.Time
	Waiting                bool          // the inbox held something before
	PreviewedAt            *time.Time    // by the server's clock
	PreviewPause           time.Duration // from then until new messages get a preview
	Head                   crowd.Head
}

// TakeMessages moves the messages and removals of authors that are committed by now from the queue
// to the inbox. Those without a time get the given one.
func TakeMessages(ctx context.Context, tx *store.Tx, now time.Time) (s State, err error) {
	_, err = store.Scan(ctx, tx, queries.TakeMessages, []any{now, crowd.MaxTextBytes, clock.LiveWithin},
		&s.Taken, &s.Removals, &s.FirstTaken, &s.NewestPast, &s.NewestLive, &s.Waiting, &s.PreviewedAt, &s.PreviewPause,
		&s.Head.Clock, &s.Head.LastCrowd, &s.Head.Shape, &s.Head.Idle, &s.Head.Data)
	return s, err
}

// An InboxItem is a message, or the removal of its author.
type InboxItem struct {
	Message
	Removal bool
}

// Inbox yields the items of the inbox from a position on. The connection is free in between.
func Inbox(ctx context.Context, tx *store.Tx, from int64) iter.Seq2[InboxItem, error] {
	const pageItems = 500
	return func(yield func(InboxItem, error) bool) {
		for next := from; ; next++ {
			page, err := store.All(ctx, tx, func(row pgx.CollectableRow) (i InboxItem, err error) {
				err = row.Scan(&next, &i.Removal, &i.Author, &i.ID, &i.At, &i.Text)
				return i, err
			}, queries.ReadInbox, next, pageItems)
			if err != nil {
				yield(InboxItem{}, err)
				return
			}
			for _, item := range page {
				if !yield(item, nil) {
					return
				}
			}
			if len(page) < pageItems {
				return
			}
		}
	}
}

// EmptyInbox deletes the items of the inbox.
func EmptyInbox(ctx context.Context, tx *store.Tx) error {
	return store.Exec(ctx, tx, queries.EmptyInbox)
}

// Clear deletes all that came of messages, and the queued ones.
func Clear(ctx context.Context, tx *store.Tx) error { return store.Exec(ctx, tx, queries.ClearCrowds) }
