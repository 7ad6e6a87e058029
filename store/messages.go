package store

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/rrwd/rrwd/crowd"
	"github.com/rrwd/rrwd/internal/seq"
)

// The kinds of change that feed crowd discovery.
const (
	AddMessage   Op = "add_message"
	RemoveAuthor Op = "remove_author"
)

// A Message is something that an author said.
type Message struct {
	Author string
	Text   string
	At     time.Time // zero for the time of the update
	ID     string
}

// EnqueueMessages queues many messages, all of them or none.
func (s *Store) EnqueueMessages(ctx context.Context, messages iter.Seq2[Message, error]) error {
	return s.explain(copyFrom(ctx, s.db, pgx.Identifier{s.schema, "delta"}, []string{"op", "source", "target", "at", "body"}, messages,
		func(m Message) []any {
			return []any{string(AddMessage), m.Author, zeronull.Text(m.ID), zeronull.Timestamptz(m.At), m.Text}
		}))
}

// EnqueueMessages queues messages inside the transaction.
func (t *Tx) EnqueueMessages(ctx context.Context, messages iter.Seq2[Message, error]) error {
	return t.store.In(t.tx).EnqueueMessages(ctx, messages)
}

// CrowdState is where crowd discovery stands, and what [Tx.TakeMessages] has added to its inbox.
type CrowdState struct {
	Taken, Removals int64      // the second are among the first
	FirstTaken      int64      // a position in the inbox
	Newest, Live    *time.Time // the newest among the messages taken that are not live, and that are
	Waiting         bool       // the inbox held something before
	PreviewedAt     *time.Time // by the server's clock
	Head            crowd.Head
}

// TakeMessages moves the messages and removals of authors that are committed by now from the queue
// to the inbox.
func (t *Tx) TakeMessages(ctx context.Context) (s CrowdState, err error) {
	err = t.alone(func() error {
		return t.tx.QueryRow(ctx, t.store.queries["take_messages"], t.Now(), crowd.MaxTextBytes, liveWithin).Scan(
			&s.Taken, &s.Removals, &s.FirstTaken, &s.Newest, &s.Live, &s.Waiting, &s.PreviewedAt,
			&s.Head.Clock, &s.Head.LastCrowd, &s.Head.Shape, &s.Head.Idle, &s.Head.Data)
	})
	return s, err
}

// An InboxItem is a message, or the removal of its author.
type InboxItem struct {
	Message
	Removal bool
}

// Inbox yields the items of the inbox from a position on. The connection is free in between.
func (t *Tx) Inbox(ctx context.Context, from int64) iter.Seq2[InboxItem, error] {
	const pageItems = 500
	return func(yield func(InboxItem, error) bool) {
		for {
			var page []InboxItem
			err := t.alone(func() (err error) {
				rows, _ := t.tx.Query(ctx, t.store.queries["read_inbox"], from, pageItems)
				page, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (i InboxItem, err error) {
					err = row.Scan(&from, &i.Removal, &i.Author, &i.ID, &i.At, &i.Text)
					return i, err
				})
				return err
			})
			if err != nil {
				yield(InboxItem{}, err)
				return
			}
			for _, item := range page {
				if !yield(item, nil) {
					return
				}
			}
			if from++; len(page) < pageItems {
				return
			}
		}
	}
}

// EmptyInbox deletes the items of the inbox.
func (t *Tx) EmptyInbox(ctx context.Context) error {
	_, err := t.exec(ctx, "empty_inbox")
	return err
}

// EnqueueHashtags queues baskets in the background.
func (t *Tx) EnqueueHashtags(baskets []Change) error {
	const basketBytes = 200
	return t.write(len(baskets)*basketBytes, func(ctx context.Context) error {
		return t.EnqueueBaskets(ctx, seq.Infallible(slices.Values(baskets)))
	})
}
