// Package crowdstore reads and writes the tables of crowd discovery during an update.
//
// Messages go from the queue to the inbox, where they wait until a snapshot or a preview needs them.
package crowdstore

import (
	"context"
	"iter"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/rrwd/rrwd/crowd"
	"github.com/rrwd/rrwd/internal/clock"
	"github.com/rrwd/rrwd/store"
)

// The changes that feed crowd discovery. Their source is the author, and a message's target is its id.
const (
	AddMessage    store.Op = "add_message"
	RemoveMessage store.Op = "remove_message"
	RemoveAuthor  store.Op = "remove_author"
	MuteAuthor    store.Op = "mute_author"
	UnmuteAuthor  store.Op = "unmute_author"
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
	Taken      int64
	Urgent     int64 // those of them that are removals or mutes, which wait for no preview
	FirstTaken int64 // a position in the inbox
	// Among the messages taken, NewestLive is the time of the newest live one, and NewestPast that of the
	// newest other one. Each is nil if there is no such message.
	NewestPast, NewestLive *time.Time
	Waiting                bool          // the inbox held something before
	PreviewedAt            *time.Time    // by the server's clock
	PreviewPause           time.Duration // from then until new messages get a preview
	Head                   crowd.Head
}

// TakeMessages moves the changes that are committed by now from the queue
// to the inbox. Those without a time get the given one.
func TakeMessages(ctx context.Context, tx *store.Tx, now time.Time) (s State, err error) {
	_, err = store.Scan(ctx, tx, queries.TakeMessages, []any{now, crowd.MaxTextBytes, clock.LiveWithin},
		&s.Taken, &s.Urgent, &s.FirstTaken, &s.NewestPast, &s.NewestLive, &s.Waiting, &s.PreviewedAt, &s.PreviewPause,
		(*zeronull.Timestamptz)(&s.Head.Clock), &s.Head.LastCrowd, &s.Head.Shape, &s.Head.Idle)
	return s, err
}

// An InboxItem is a change. Only a new message has a time and a text.
type InboxItem struct {
	Message
	Op store.Op
}

// Inbox yields the items of the inbox from a position on. The connection is free in between.
func Inbox(ctx context.Context, tx *store.Tx, from int64) iter.Seq2[InboxItem, error] {
	const pageItems = 500
	return func(yield func(InboxItem, error) bool) {
		for next := from; ; next++ {
			page, err := store.All(ctx, tx, func(row pgx.CollectableRow) (i InboxItem, err error) {
				err = row.Scan(&next, &i.Op, &i.Author, &i.ID, &i.At, &i.Text)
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

// Clear deletes the queued messages, and all that came of others but their baskets.
func Clear(ctx context.Context, tx *store.Tx) error { return store.Exec(ctx, tx, queries.ClearCrowds) }
